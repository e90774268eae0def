"""A workspace with 300 skills and 100,000 entities, for measuring the notice at the start of a turn."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ontobus
from benchmarks import data

SKILLS = 300
ENTITIES = 100_000
_SHARES = {
    "Task": 40,
    "Message": 25,
    "Note": 12,
    "Event": 8,
    "Person": 6,
    "Document": 5,
    "Project": 3,
    "Goal": 1,
}
_STATUSES = {"open": 30, "in_progress": 8, "blocked": 2, "done": 60}
_SUBSCRIPTIONS = [
    "{type: Task, where: {status: blocked}}",
    "{type: Task, events: [created, updated], where: {status: {$in: [open, in_progress]}}}",
    "{type: Task, events: [updated], where: {status: done}}",
    "{type: Task, handler: 'handle.py:on_task'}",
    "{type: Project, events: [related, unrelated]}",
    "{type: Message, start: 2029-06-01}",
    "{type: Person, events: [created, updated, deleted]}",
    "{type: Goal}",
]
_PULLERS = 6


def busy_workspace(root: Path) -> Path:
    """Its types and contracts are uneven, and most skills have never looked at their inbox.

    `data.task_id(0)` is a Task, and the skill `worker` may read and write Tasks.
    """
    data.workspace(root)
    chance = random.Random(1)
    with open(root / "memory/ontology/graph.jsonl", "w") as log:
        log.writelines(json.dumps(record | {"timestamp": data.STAMP}) + "\n" for record in _records(chance))
    for number in range(SKILLS - 1 - _PULLERS):
        _add_skill(root, f"skill-{number}", _contract(chance))
    for number in range(_PULLERS):
        name = f"brief-{number}"
        _add_skill(root, name, "{reads: [Task, Goal], subscribes: [{type: Task}, {type: Goal}]}")
        with ontobus.connect(name, workspace=root) as skill:
            skill.ack(*skill.inbox(limit=500 * (number + 1)))
    return root


def _add_skill(root: Path, name: str, contract: str | None) -> None:
    declared = f"ontology: {contract}\n" if contract else ""
    text = f"---\nname: {name}\ndescription: Handles one kind of request.\n{declared}---\n\n# {name}\n"
    data.write(root, f"skills/{name}/SKILL.md", text)
    if contract and "handler" in contract:
        data.write(root, f"skills/{name}/handle.py", "def on_task(event, tx):\n    pass\n")


def _contract(chance: random.Random) -> str | None:
    """A fifth have none, a quarter subscribe, a few read everything, and the rest have a default inbox."""
    luck = chance.random()
    if luck < 0.2:
        return None
    if luck < 0.23:
        return "{reads: ['*']}"
    writes = ", ".join(sorted(_types(chance, chance.randint(0, 2))))
    reads = _types(chance, chance.randint(1, 5))
    if luck < 0.75:
        return f"{{reads: [{', '.join(sorted(reads))}], writes: [{writes}]}}"
    subscriptions = ", ".join(chance.sample(_SUBSCRIPTIONS, chance.randint(1, 3)))
    reads |= {"Task"} | {name for name in _SHARES if f"type: {name}" in subscriptions}
    return f"{{reads: [{', '.join(sorted(reads))}], writes: [{writes}], subscribes: [{subscriptions}]}}"


def _types(chance: random.Random, draws: int) -> set[str]:
    return set(chance.choices(list(_SHARES), list(_SHARES.values()), k=draws))


def _records(chance: random.Random) -> Iterator[dict[str, Any]]:
    last_task = data.task_id(0)
    type_names = ["Task", *chance.choices(list(_SHARES), list(_SHARES.values()), k=ENTITIES - 1)]
    for number, type_name in enumerate(type_names):
        entity_id = data.task_id(number).replace("task", type_name.lower())
        entity = {"id": entity_id, "type": type_name, "properties": data.task_properties(number)}
        yield {"op": "create", "entity": entity | {"created": data.STAMP, "updated": data.STAMP}}
        if type_name == "Project":
            yield {"op": "relate", "from": entity_id, "rel": "has_task", "to": last_task, "properties": {}}
        if type_name == "Task":
            last_task = entity_id
            (status,) = chance.choices(list(_STATUSES), list(_STATUSES.values()))
            if status != "open":
                yield {"op": "update", "id": entity_id, "properties": {"status": status}}
