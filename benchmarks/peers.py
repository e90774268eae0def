"""Queues and event stores, each set up to sync every commit."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import redis
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from eventsourcing.system import ProcessApplication
from persistqueue import SQLiteAckQueue

_FULL_SYNC = 2


class Stored(Aggregate):
    @event("Created")
    def __init__(self, properties: dict[str, Any]) -> None:
        self.properties = properties


class Source(Application):
    pass


class Follower(ProcessApplication):
    def policy(self, domain_event: Any, processing_event: Any) -> None:
        processing_event.collect_events(Stored(domain_event.properties))


def event_store(kind: type[Application], file: Path) -> Any:
    application = kind(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(file)})
    with application.recorder.datastore.transaction(commit=False) as cursor:
        cursor.execute("PRAGMA synchronous")
        assert cursor.fetchone()[0] == _FULL_SYNC, "this SQLite does not sync by default"
    return application


def queue(folder: Path) -> SQLiteAckQueue:
    made = SQLiteAckQueue(str(folder), auto_commit=True)
    made._putter.execute("PRAGMA synchronous = FULL")
    return made


def has_redis() -> bool:
    return shutil.which("redis-server") is not None


@contextmanager
def redis_server(folder: Path) -> Iterator[str]:
    """The path of a private server's socket."""
    socket = folder / "redis.sock"
    options = ["--port", "0", "--unixsocket", str(socket), "--save", "", "--dir", str(folder)]
    durable = ["--appendonly", "yes", "--appendfsync", "always"]
    with subprocess.Popen(["redis-server", *options, *durable], stdout=subprocess.DEVNULL) as server:
        try:
            while not socket.exists() and server.poll() is None:
                time.sleep(0.01)
            yield str(socket)
        finally:
            server.terminate()


def redis_client(socket: str) -> redis.Redis:
    return redis.Redis(unix_socket_path=socket, socket_timeout=None)
