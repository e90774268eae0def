"""Three graphs that grow in different ways. Each has the Task `subject`, which the commands ask about."""

import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ontobus
from benchmarks import data
from ontobus.bus.api.opening import open_session

Step = dict[str, Any]

WIDE = "a wide graph"
HUB = "a hub"
UPDATED = "one much-updated entity"

_SCHEMA = """extends: builtin
relations:
  blocks: {acyclic: true}
types:
  Task: {unique: [url], properties: {url: string, parent: ref(Task)}}
"""
_EVERY_EVENT = "subscribes: [{type: Task, events: [created, updated, deleted, related, unrelated]}]"
_CONTRACTS = {
    "worker": "reads: [Task], writes: [Task], subscribes: []",
    "linker": """reads: [Task], writes: [Task], subscribes: [],
        postconditions: ["Each Task is linked to at least 1 Task"]""",
    "owner": f"reads: [Task], writes: [Task], read_where: {{Task: own}}, {_EVERY_EVENT}",
    "reader": f"reads: [Task], {_EVERY_EVENT}",
    "filtered": f"reads: [Task], read_where: {{Task: {{status: open}}}}, {_EVERY_EVENT}",
    "handler": "reads: [Goal], subscribes: [{type: Goal, handler: 'handle.py:on_goal'}]",
}


def url(name: str) -> str:
    """Long, and the same as every other up to its last part."""
    return f"https://calendar.example.com/organisations/pear-growers/calendars/main/events/{name}"


def build(root: Path, shape: str, size: int, store: str) -> Path:
    """A workspace in which the skill `owner` has written that shape."""
    data.write(root, "ontobus.yaml", f"store: {store}\n")
    data.write(root, "memory/ontology/schema.yaml", _SCHEMA)
    for name, contract in _CONTRACTS.items():
        text = f"---\nname: {name}\ndescription: Works on tasks.\nontology: {{{contract}}}\n---\n"
        data.write(root, f"skills/{name}/SKILL.md", text)
    data.write(root, "skills/handler/handle.py", "def on_goal(event, tx):\n    pass\n")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], cwd=root, check=True)
    session = open_session("owner", root)
    try:
        session.commit([_task("subject"), _task("neighbour"), _link("subject", "neighbour")])
        session.commit(list(SHAPES[shape](size)))
    finally:
        session.close()
    with ontobus.connect(workspace=root) as operator:
        operator.create("Goal", {"description": "Count every tree"})
    # A file is cached only once the file clock has moved on from its last change.
    time.sleep(0.05)
    return root


def _wide(size: int) -> Iterator[Step]:
    """Tasks with a ref and a relation each, in a tree."""
    for number in range(size):
        parent = f"t{(number - 1) // 2}" if number else "neighbour"
        yield _task(f"t{number}", parent=parent)
        yield _link(f"t{number}", parent)


def _hub(size: int) -> Iterator[Step]:
    """Tasks that are all linked to the subject, half each way, and were to a hub that is now deleted."""
    yield _task("former")
    for number in range(size):
        yield _task(f"t{number}")
        for hub in ("subject", "former"):
            ends = hub, f"t{number}"
            yield _link(*ends) if number % 2 else _link(*reversed(ends))
    yield {"op": "delete", "id": "former"}


def _updated(size: int) -> Iterator[Step]:
    for number in range(size):
        yield {"op": "update", "id": "subject", "properties": {"seen": number}}


SHAPES: dict[str, Callable[[int], Iterator[Step]]] = {WIDE: _wide, HUB: _hub, UPDATED: _updated}


def _task(name: str, **more: str) -> Step:
    properties = {"title": f"Row {name}", "status": "open", "source": "calendar-sync", "url": url(name)}
    number = int(name[1:]) if name[1:].isdigit() else -len(name)
    return {"op": "create", "id": name, "type": "Task", "properties": properties | {"ext": number} | more}


def _link(source: str, target: str) -> Step:
    return {"op": "relate", "from": source, "rel": "follows", "to": target}
