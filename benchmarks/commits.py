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
"""Enough that each round pays for indexing, which is done for many commits at once."""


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
            hundreds=lambda: _A_ROUND * 3 / seconds(hundreds),
            **{name: partial(_rate, commit) for name, commit in others.items()},
        )
    against = ("floor", medians["floor"])
    show("single durable commits", medians["single"], "/s", against, at_least=0.55)
    for name in others:
        show(f"(the same by {name})", medians[name], "/s", against)
    show("transactions of 100 creates, in entities", medians["hundreds"], "/s", against, at_least=4)
