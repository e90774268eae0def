"""One `watch` with many consumers: its start, its memory at rest, and a commit that none of them wants."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import ontobus
from benchmarks import data
from benchmarks.harness import show
from benchmarks.waiting import stores, watching
from tests.helpers import wait_until
from tests.running import cpu_seconds, descendants_of

_FEW, _MANY = 5, 50
_REST_SECONDS = 30
_COMMITS, _SECONDS_APART = 1200, 0.05
"""They span a minute, in which every dispatcher looks once anyway. Fewer would catch all that or none."""
_HANDLER = """def handle(event, tx):
    tx.create("Note", {"content": event.entity.id})
"""
_UNWANTED: dict[str, Callable[[ontobus.Connection], object]] = {
    "of another type": lambda graph: graph.create("Person", {"name": "Ada"}),
    "that fails every filter": lambda graph: graph.create("Ticket", {"desk": "none"}),
}


class _Served(NamedTuple):
    """A running watcher that has delivered one event to each consumer."""

    graph: ontobus.Connection
    process: int
    start_seconds: float


@contextmanager
def _served(root: Path, store: str, consumers: int) -> Iterator[_Served]:
    for number in range(consumers):
        subscription = {"type": "Ticket", "where": {"desk": number}, "handler": "handler.py:handle"}
        contract = {"reads": ["Ticket"], "writes": ["Note"], "subscribes": [subscription]}
        frontmatter = f"name: desk-{number}\ndescription: Notes tickets.\nontology: {json.dumps(contract)}"
        data.write(root, f"skills/desk-{number}/SKILL.md", f"---\n{frontmatter}\n---\n")
        data.write(root, f"skills/desk-{number}/handler.py", _HANDLER)
    data.write(root, "ontobus.yaml", f"store: {store}\n")
    with ontobus.connect(workspace=data.workspace(root)) as graph:
        for number in range(consumers):
            graph.create("Ticket", {"desk": number})
        started = time.perf_counter()
        with watching(root) as process:
            wait_until(lambda: len(graph.query("Note")) == consumers, 120)
            yield _Served(graph, process, time.perf_counter() - started)


def _megabytes(processes: list[int], measure: str) -> float:
    lines = (line for one in processes for line in Path(f"/proc/{one}/smaps_rollup").read_text().split("\n"))
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{measure}:")) * 1024 / 1e6


def _cpu_ms_a_commit(watchers: list[_Served], commit: Callable[[ontobus.Connection], object]) -> list[float]:
    """For each watcher, over the same time. What it does anyway meanwhile is counted too."""
    before = [cpu_seconds(served.process) for served in watchers]
    for _ in range(_COMMITS):
        for served in watchers:
            commit(served.graph)
            time.sleep(_SECONDS_APART / len(watchers))
    after = [cpu_seconds(served.process) for served in watchers]
    return [1000 * (end - start) / _COMMITS for start, end in zip(before, after, strict=True)]


def many_consumers(scratch: Path) -> None:
    work = f"`watch` with {_MANY} consumers"
    for number, (where, new_store) in enumerate(stores(work)):
        with ExitStack() as stack:
            few = stack.enter_context(_served(scratch / f"few-{number}", new_store(), _FEW))
            many = stack.enter_context(_served(scratch / f"many-{number}", new_store(), _MANY))
            show(f"{work}, from its start to an event for each{where}", many.start_seconds, "s")
            time.sleep(_REST_SECONDS)
            processes = [many.process, *descendants_of(many.process)]
            at_rest = f"{work}, {_REST_SECONDS} s after their last event{where}"
            show(f"{at_rest}: processes", len(processes), "")
            show(f"{at_rest}: RSS", _megabytes(processes, "Rss"), "MB", at_most=100)
            show(f"{at_rest}: PSS", _megabytes(processes, "Pss"), "MB")
            for kind, commit in _UNWANTED.items():
                of_few, of_many = _cpu_ms_a_commit([few, many], commit)
                peer = f"with {_FEW}:", of_few
                show(f"{work}, CPU for a commit {kind}{where}", of_many, "ms", peer, at_most=1.5)
