"""Handlers that wait on something outside, many at once, and timers that wait for their time."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import ontobus
from benchmarks import data
from benchmarks.harness import ONTOBUS, command_ms, in_turn, show, skipped
from tests.graph.stores.server import Server, find_programs
from tests.helpers import wait_until
from tests.running import children_of, cpu_seconds

_EVENTS, _CONCURRENCY, _SECONDS = 200, 20, 0.5
_PLAN = json.dumps([{"op": "create", "type": "Note", "properties": {"content": "Done"}}])
_FILES = {
    "plain.py": f"""import time
def handle(event, tx):
    time.sleep({_SECONDS})
    tx.create("Note", {{"content": "Done"}})
""",
    "awaiting.py": f"""import asyncio
async def handle(event, tx):
    await asyncio.sleep({_SECONDS})
    tx.create("Note", {{"content": "Done"}})
""",
    "program.sh": f"read -r event; sleep {_SECONDS}; echo '{_PLAN}'\n",
    "program.py": f"""import json, sys, time
json.load(sys.stdin)
time.sleep({_SECONDS})
print({_PLAN!r})
""",
    "remind.py": """def handle(event, tx):
    tx.create("Note", {"content": event.entity.properties["due"]})
""",
}
_NEW_PYTHON = "`run:` of Python"
"""It has no target: the interpreter's start makes each event longer than the ideal assumes."""
_HANDLERS: dict[str, dict[str, object]] = {
    "plain": {"handler": "plain.py:handle"},
    "async": {"handler": "awaiting.py:handle"},
    "`run:`": {"run": ["sh", "program.sh"]},
    _NEW_PYTHON: {"run": [sys.executable, "program.py"]},
}
_TIMERS, _PROBES = 100_000, 20
_IDLE_SECONDS = 30

NewStore = Callable[[], str]
"""Gives what the policy says to name an empty store."""


def stores(work: str) -> Iterator[tuple[str, NewStore]]:
    """Each store, with the words that its rows end in."""
    yield "", lambda: "file"
    if find_programs() and find_spec("psycopg"):
        with Server(durable=True) as server:
            yield ", PostgreSQL", server.url
    else:
        skipped(f"{work}, PostgreSQL", "its server or psycopg is not installed")


def _workspace(root: Path, store: str, subscription: dict[str, object]) -> Path:
    contract = {"reads": ["Task"], "writes": ["Note"], "subscribes": [{"type": "Task", **subscription}]}
    frontmatter = f"name: consumer\ndescription: Notes tasks.\nontology: {json.dumps(contract)}"
    data.write(root, "skills/consumer/SKILL.md", f"---\n{frontmatter}\n---\n")
    for name, text in _FILES.items():
        data.write(root, f"skills/consumer/{name}", text)
    data.write(root, "ontobus.yaml", f"store: {store}\n")
    return data.workspace(root)


def slow_handlers(scratch: Path) -> None:
    folders = (scratch / str(number) for number in count())

    def drain(new_store: NewStore, handler: dict[str, object]) -> float:
        root = _workspace(next(folders), new_store(), handler | {"concurrency": _CONCURRENCY})
        with ontobus.connect(workspace=root) as graph:
            with graph.transaction() as tx:
                for number in range(_EVENTS):
                    tx.create("Task", data.task_properties(number))
            taken = command_ms([ONTOBUS, "watch", "--once"], root) / 1000
            assert len(graph.query("Note")) == _EVENTS
        return taken

    work = f"{_EVENTS} events of {_SECONDS} s, {_CONCURRENCY} at once"
    ideal = ("ideal", _EVENTS * _SECONDS / _CONCURRENCY)
    for where, new_store in stores(work):
        medians = in_turn(3, **{name: partial(drain, new_store, one) for name, one in _HANDLERS.items()})
        for name, taken in medians.items():
            show(f"{work}, {name}{where}", taken, "s", ideal, at_most=None if name == _NEW_PYTHON else 1.3)


def timers(scratch: Path) -> None:
    work = f"{_TIMERS:,} waiting timers"
    for number, (where, new_store) in enumerate(stores(work)):
        root = _workspace(scratch / str(number), new_store(), {"at": "due", "handler": "remind.py:handle"})
        with ontobus.connect(workspace=root) as graph:
            for start in range(0, _TIMERS, 1000):
                _set_timers(graph, [86_400 + second for second in range(start, start + 1000)])
            with watching(root) as watcher:
                # Once one has fired, the watcher has taken in all that come before it.
                _lateness(graph, [0])
                # A worker that ended later would take the time that it had used out of the sum.
                wait_until(lambda: not children_of(watcher), 60)
                time.sleep(2)
                before = cpu_seconds(watcher)
                time.sleep(_IDLE_SECONDS)
                idle = 100 * (cpu_seconds(watcher) - before) / _IDLE_SECONDS
                latest = max(_lateness(graph, [2 + 0.37 * probe for probe in range(_PROBES)]))
        show(f"an idle `watch`, {work}{where}", idle, "% of a core", at_most=1)
        show(
            f"from a timer's time to its write, worst of {_PROBES}{where}", 1000 * latest, "ms", at_most=1000
        )


@contextmanager
def watching(root: Path) -> Iterator[int]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen([ONTOBUS, "watch"], cwd=root, stdout=quiet, stderr=quiet) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def _set_timers(graph: ontobus.Connection, seconds_ahead: list[float]) -> None:
    now = datetime.now(UTC)
    with graph.transaction() as tx:
        for number, ahead in enumerate(seconds_ahead):
            due = now + timedelta(seconds=ahead)
            tx.create("Task", data.task_properties(number) | {"due": due.isoformat()})


def _lateness(graph: ontobus.Connection, seconds_ahead: list[float]) -> list[float]:
    """Set these timers, and give for each the seconds from its time to that of its handler's Note."""
    earlier = {note.id for note in graph.query("Note")}
    _set_timers(graph, seconds_ahead)
    time.sleep(max(seconds_ahead))
    wait_until(lambda: len(graph.query("Note")) == len(earlier) + len(seconds_ahead), 300)
    notes = (note for note in graph.query("Note") if note.id not in earlier)
    times = ((str(note.properties["content"]), str(note.created)) for note in notes)
    return [(datetime.fromisoformat(end) - datetime.fromisoformat(due)).total_seconds() for due, end in times]
