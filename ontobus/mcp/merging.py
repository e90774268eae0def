"""Carries a memory file into the graph: all of it, or what another program has changed."""

from typing import Any

from ontobus.bus.memory.observations import OBSERVATIONS
from ontobus.bus.session import Session
from ontobus.mcp.memory_file import MemoryFile

_BATCH = 5_000


def load(session: Session, file: MemoryFile) -> None:
    """Into an empty graph, where no name needs looking up."""
    plan = [
        {
            "op": "create",
            "id": key,
            "type": item["entityType"],
            "properties": {"name": key, OBSERVATIONS: item["observations"]},
        }
        if isinstance(key, str)
        else {"op": "relate", "from": key[0], "to": key[1], "rel": key[2], "dangling": True}
        for key, item in sorted(file.items.items(), key=lambda entry: not isinstance(entry[0], str))
    ]
    for start in range(0, len(plan), _BATCH):
        session.commit(plan[start : start + _BATCH])


def merge_changes(session: Session, base: MemoryFile, edited: MemoryFile) -> None:
    """Doing it twice changes nothing more, so a crash halfway needs no repair."""
    # In a file that was cut short or mistyped, what is missing was not deleted on purpose.
    is_damaged = bool(edited.broken - base.broken)
    gone = {} if is_damaged else {key: item for key, item in base.items.items() if key not in edited.items}
    edits = [{"before": item, "after": None} for key, item in gone.items() if isinstance(key, str)]
    relations = []
    for key, item in edited.items.items():
        if isinstance(key, str):
            if item != base.items.get(key):
                edits.append({"before": base.items.get(key), "after": item})
        # A delete takes its relations with it, so those that the file still has are made again.
        elif key not in base.items or key[0] in gone or key[1] in gone:
            relations.append(item)
    _write(session, "delete_relations", [item for key, item in gone.items() if not isinstance(key, str)])
    _write(session, "merge_entities", edits)
    _write(session, "create_relations", relations)


def _write(session: Session, action: str, items: list[Any]) -> None:
    for start in range(0, len(items), _BATCH):
        session.memory_write(action, items[start : start + _BATCH])
