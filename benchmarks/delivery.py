"""Draining a backlog, and the time from a commit in one process to its consumer in another."""

import multiprocessing
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path

import ontobus
from benchmarks import data, peers
from benchmarks.harness import ONTOBUS, command_ms, in_turn, seconds, show, skipped

_BACKLOG = 10_000
_PINGS = 200
_IDLE_SECONDS = 10
_CONSUMER = """---
name: consumer
description: Turns commitments into tasks.
ontology:
  reads: [Commitment]
  writes: [Task]
  subscribes: [{type: Commitment, handler: "handler.py:handle"}]
---
"""
_HANDLER = """def handle(event, tx):
    tx.create("Task", {**event.entity.properties, "status": "open"})
"""


def _workspace(root: Path) -> Path:
    data.write(root, "skills/consumer/SKILL.md", _CONSUMER)
    data.write(root, "skills/consumer/handler.py", _HANDLER)
    return data.workspace(root)


def _commitment(number: int) -> dict[str, object]:
    return data.task_properties(number) | {"status": "pending"}


def draining(scratch: Path) -> None:
    folders = (scratch / str(number) for number in count())

    def ours() -> float:
        root = _workspace(next(folders))
        with ontobus.connect("worker", workspace=root) as skill, skill.transaction() as tx:
            for number in range(_BACKLOG):
                tx.create("Commitment", _commitment(number))
        rate = 1000 * _BACKLOG / command_ms([ONTOBUS, "watch", "--once"], root)
        with ontobus.connect(workspace=root) as graph:
            assert len(graph.query("Task")) == _BACKLOG
        return rate

    def persist_queue() -> float:
        queue = peers.queue(next(folders))
        for number in range(_BACKLOG // 5):
            queue.put(_commitment(number))
        return queue.size / seconds(lambda: [queue.ack(queue.get()) for _ in range(queue.size)])

    def eventsourcing() -> float:
        source, follower = (peers.event_store(kind, next(folders)) for kind in (peers.Source, peers.Follower))
        source.save(*(peers.Stored(_commitment(number)) for number in range(_BACKLOG // 5)))
        follower.follow(source.name, source.notification_log)
        return _BACKLOG // 5 / seconds(lambda: follower.pull_and_process(source.name))

    medians = in_turn(3, ours=ours, **{"persist-queue": persist_queue, "eventsourcing": eventsourcing})
    rate = medians.pop("ours")
    for peer in medians.items():
        show("draining a backlog", rate, "/s", peer, at_least=1)


def _our_arrivals(root: Path) -> Iterator[None]:
    with ontobus.connect("consumer", workspace=root) as skill:
        for event in skill.listen():
            yield
            skill.ack(event)


def _redis_arrivals(socket: str) -> Iterator[None]:
    client = peers.redis_client(socket)
    client.xgroup_create("tasks", "consumers", id="0", mkstream=True)
    while True:
        [(_, [(entry, _)])] = client.xreadgroup("consumers", "one", {"tasks": ">"}, count=1, block=0)
        yield
        client.xack("tasks", "consumers", entry)


def _listen(arrivals: Callable[[], Iterator[None]], pipe: Connection) -> None:
    for _ in arrivals():
        pipe.send((time.perf_counter(), time.process_time()))


class _Listener:
    def __init__(
        self, stack: ExitStack, arrivals: Callable[[], Iterator[None]], commit: Callable[[], object]
    ) -> None:
        self._commit = commit
        self._pipe, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(target=_listen, args=(arrivals, theirs))
        process.start()
        stack.callback(process.kill)

    def latency_ms(self) -> float:
        """From before the commit starts. The pause lets the consumer acknowledge and fall idle."""
        delays = []
        for _ in range(_PINGS):
            time.sleep(0.005)
            started = time.perf_counter()
            delays.append(self._ping()[0] - started)
        return 1000 * statistics.median(delays)

    def idle_percent(self) -> float:
        before = self._ping()[1]
        time.sleep(_IDLE_SECONDS)
        return 100 * (self._ping()[1] - before) / _IDLE_SECONDS

    def _ping(self) -> tuple[float, float]:
        self._commit()
        assert self._pipe.poll(30), "the event never arrived"
        return self._pipe.recv()


def latency(scratch: Path) -> None:
    if not peers.has_redis():
        skipped("commit to `listen()`", "redis-server is not installed")
        return
    root = _workspace(scratch / "ours")
    with ExitStack() as stack:
        skill = stack.enter_context(ontobus.connect("worker", workspace=root))
        socket = stack.enter_context(peers.redis_server(scratch))
        client = peers.redis_client(socket)
        ours = _Listener(
            stack, partial(_our_arrivals, root), lambda: skill.create("Commitment", _commitment(0))
        )
        redis = _Listener(
            stack, partial(_redis_arrivals, socket), lambda: client.xadd("tasks", _commitment(0))
        )
        medians = in_turn(5, ours=ours.latency_ms, redis=redis.latency_ms)
        show(
            "commit to `listen()` in another process, p50",
            medians["ours"],
            "ms",
            ("Redis", medians["redis"]),
            at_most=2,
        )
        show("an idle `listen()`", ours.idle_percent(), "% of a core", at_most=1)
