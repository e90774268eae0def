"""The session of a process inside a sandbox."""

import os
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from ontobus.bus.sealing import CHANNEL_PATH, refuse_inside
from ontobus.bus.session.channel import SEALED_MESSAGE_BYTES, Channel
from ontobus.bus.session.protocol import Session, Streamable
from ontobus.bus.session.remote import Remote
from ontobus.support.errors import StoreUnavailable
from ontobus.support.workspace import Workspace

if TYPE_CHECKING:
    from ontobus.bus.inbox.inbox import InboxPage
    from ontobus.graph.schema import Schema


def sealed_session(identity: str | None, workspace: Workspace | str | os.PathLike[str] | None) -> Session:
    return _introduced(identity, workspace)


def sealed_schema(identity: str | None, workspace: str | None) -> tuple[str, "Schema"]:
    """The sealed skill's name, and the schema in force for it."""
    from ontobus.graph.schema import Schema
    from ontobus.graph.schema.layers import layered

    with closing(_introduced(identity, workspace)) as client:
        skill, base, own = client.call("schema_definitions")
    return skill, layered(Schema(base), list(map(Schema, own)))


def _introduced(identity: str | None, workspace: Workspace | str | os.PathLike[str] | None) -> Remote:
    """A connection to the sandbox's server. Raises ContractViolation for another identity or workspace."""
    if isinstance(workspace, Workspace) and not workspace.has_usual_log:
        refuse_inside("another log")
    named = workspace.root if isinstance(workspace, Workspace) else workspace
    named = named or os.environ.get("ONTOBUS_WORKSPACE")
    client = _Client()
    try:
        root = os.path.realpath(os.path.expanduser(named)) if named else None
        client.call("introduce", identity, os.path.realpath("/proc/self/cwd"), root)
    except BaseException:
        client.close()
        raise
    return client


class _Client(Remote):
    """A sealed skill's end of the channel.

    It connects again after a fork or an interrupted call, since replies would go to the wrong caller.
    """

    def __init__(self) -> None:
        super().__init__(_connect())
        self._process = os.getpid()

    def inbox(
        self,
        type: str | None = None,
        limit: int | None = None,
        wait: float = 0,
        skip: Collection[str] = (),
        count: bool = False,
    ) -> "InboxPage":
        started = time.monotonic()
        while True:
            page: InboxPage = self.call("inbox", type, limit, wait, list(skip), count)
            left = started + wait - time.monotonic()
            if page["events"] or page["more"] or left <= 0:
                return page
            # On a connection of its own, so that other threads' calls go on meanwhile.
            with closing(Remote(_connect())) as waiter:
                waiter.call("wait", type, left, list(skip))

    @contextmanager
    def streamed(self, call: Streamable, *arguments: Any) -> Iterator[list[Iterator[Any]]]:
        # On a connection of its own, whose end frees what the server holds.
        with closing(Remote(_connect())) as stream:
            parts = stream.call("begin_stream", call, *arguments)
            yield [_items(stream, part) for part in range(parts)]

    def call(self, name: str, /, *args: Any, **options: Any) -> Any:
        if self._process != os.getpid():
            self.close()
            _Client.__init__(self)
        return super().call(name, *args, **options)

    def _reconnect(self) -> Channel:
        self.close()
        return _connect()


def _items(stream: Remote, part: int) -> Iterator[Any]:
    while page := stream.call("next_page", part):
        yield from page


def _connect() -> Channel:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(CHANNEL_PATH)
    except OSError as error:
        connection.close()
        raise StoreUnavailable(
            f"can't reach the ontobus process that started this one: {error.strerror}"
        ) from None
    return Channel(connection, limit=None, far_limit=SEALED_MESSAGE_BYTES)
