"""How long a writer waits while another process makes a pass over the data."""

import subprocess
import time
from contextlib import closing, nullcontext
from pathlib import Path

import ontobus
from benchmarks import data
from benchmarks.harness import ONTOBUS, show
from benchmarks.waiting import stores
from ontobus.graph.migration import migrate
from ontobus.graph.stores import store_at
from ontobus.support.workspace import Workspace

_ENTITIES = 100_000
_PAUSE = 0.02
_SKILL = """---
name: {name}
description: Follows tasks.
ontology:
  reads: [Task]
  writes: [Note]
  subscribes: [{subscription}]
---
"""
_SUBSCRIPTIONS = {"follower": "{type: Task}", "reminder": "{type: Task, delay: 1d}"}
_BATCH = ["query", "--type", "Task", "--where", '{"batch": "b17"}', "--limit", "5"]
_FIRST_USES = {
    "query": ["--as", "operator", *_BATCH],
    "query by a skill": ["--as", "follower", *_BATCH],
    "search": ["--as", "operator", "search", "4242", "--limit", "5"],
    "inbox": ["--as", "follower", "inbox", "--limit", "5"],
    "inbox with a timer": ["--as", "reminder", "inbox", "--limit", "5"],
}


def first_uses(scratch: Path) -> None:
    for number, (where, new_store) in enumerate(stores("a writer during a first use")):
        root = _workspace(scratch / str(number), new_store())
        with ontobus.connect("worker", workspace=root) as writer:
            _write(writer, 0)
            for name, arguments in _FIRST_USES.items():
                longest, first = _longest_write(writer, [ONTOBUS, *arguments], root)
                _, second = _longest_write(writer, [ONTOBUS, *arguments], root)
                work = f"a writer's longest wait during the first {name}, {_ENTITIES:,}{where}"
                show(work, longest * 1000, "ms", ("the pass", (first - second) * 1000), at_most=0.1)


def behind_a_rebuild(root: Path, reader: list[str], writer: list[str]) -> float:
    """Run `writer` while `reader` builds the index. Shows how that went, and returns the build's seconds."""
    for file in root.glob("memory/ontology/.ontobus/*.index*"):
        file.unlink()
    started = time.perf_counter()
    with subprocess.Popen(reader, cwd=root, stdout=subprocess.DEVNULL) as rebuild:
        while not any(root.glob("memory/ontology/.ontobus/*.new")):
            assert rebuild.poll() is None
            time.sleep(0.01)
        written = subprocess.run(writer, cwd=root, capture_output=True, text=True)
    taken = time.perf_counter() - started
    work = f"a writer during a rebuild of {taken:.0f} s"
    show(f"{work}: gave up", int(written.returncode != 0), "times", at_most=0)
    show(f"{work}: said why it waits", written.stderr.count("rebuilding the index"), "times", at_least=1)
    return taken


def _workspace(root: Path, url: str) -> Path:
    data.workspace(root, _ENTITIES)
    for name, subscription in _SUBSCRIPTIONS.items():
        data.write(root, f"skills/{name}/SKILL.md", _SKILL.format(name=name, subscription=subscription))
    if url != "file":
        workspace = Workspace(root)
        with closing(store_at(workspace, "file")) as source, closing(store_at(workspace, url)) as target:
            migrate(source, target, lambda title, total: nullcontext(lambda done: None))
    data.write(root, "ontobus.yaml", f"store: {url}\n")
    return root


def _write(writer: ontobus.Connection, number: int) -> None:
    """Change an entity that the pass has probably taken already, so that it must take it again."""
    writer.update(data.task_id(number), {"title": f"Count again at {time.time()}"})


def _longest_write(writer: ontobus.Connection, command: list[str], root: Path) -> tuple[float, float]:
    """The seconds of the slowest write while a command runs, and of the command."""
    longest, number, started = 0.0, 0, time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        while running.poll() is None:
            before, number = time.perf_counter(), number + 1
            _write(writer, number)
            longest = max(longest, time.perf_counter() - before)
            time.sleep(_PAUSE)
    assert running.returncode == 0
    return longest, time.perf_counter() - started
