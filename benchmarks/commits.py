"""Durable commits through the Python API, against a bare append and sync, and against the queues."""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import ontobus
from benchmarks import data, peers
from benchmarks.harness import in_turn, seconds, show

_A_ROUND = 2000
"""A round leaves the index trailing. The read after it, which catches the index up, is timed apart."""


def _rate(commit: Callable[[dict[str, object]], object]) -> float:
    return _A_ROUND / seconds(lambda: [commit(data.task_properties(number)) for number in range(_A_ROUND)])


def commits(scratch: Path) -> None:
    with ExitStack() as stack:
        skill = stack.enter_context(
            ontobus.connect("worker", workspace=data.workspace(scratch / "ours", 1000))
        )
        floor = stack.enter_context(open(scratch / "floor.jsonl", "ab", buffering=0))
        source = peers.event_store(peers.Source, scratch / "events.db")

        def append(properties: dict[str, object]) -> None:
            floor.write(json.dumps(properties).encode() + b"\n")
            os.fdatasync(floor.fileno())

        def hundreds() -> None:
            for start in range(0, _A_ROUND * 3, 100):
                with skill.transaction() as tx:
                    for number in range(start, start + 100):
                        tx.create("Task", data.task_properties(number))

        def indexing() -> float:
            return seconds(lambda: skill.get(data.task_id(0)))

        others = {
            "persist-queue": peers.queue(scratch / "queue").put,
            "eventsourcing": lambda properties: source.save(peers.Stored(properties)),
        }
        if peers.has_redis():
            client = peers.redis_client(stack.enter_context(peers.redis_server(scratch)))
            others["Redis"] = lambda properties: client.xadd("tasks", {"json": json.dumps(properties)})
        medians = in_turn(
            9,
            floor=partial(_rate, append),
            single=partial(_rate, partial(skill.create, "Task")),
            single_indexing=lambda: indexing() / _A_ROUND,
            hundreds=lambda: _A_ROUND * 3 / seconds(hundreds),
            hundreds_indexing=lambda: indexing() / (_A_ROUND * 3),
            **{name: partial(_rate, commit) for name, commit in others.items()},
        )
    against = ("floor", medians["floor"])
    for work, name, target in (
        ("single durable commits", "single", None),
        ("transactions of 100 creates, in entities", "hundreds", 3),
    ):
        show(f"{work}, in a burst", medians[name], "/s", against)
        sustained = 1 / (1 / medians[name] + medians[f"{name}_indexing"])
        show(f"{work}, with their indexing", sustained, "/s", against, at_least=target)
    for name in others:
        show(f"(single commits by {name})", medians[name], "/s", against)
