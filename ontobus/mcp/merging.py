"""Carries a memory file into the graph: all of it, or what another program has changed."""

from typing import Any

from ontobus.bus.session.protocol import Session
from ontobus.graph.model import OBSERVATIONS
from ontobus.mcp.memory_file import MemoryFile
from ontobus.mcp.plain_file import Key
from ontobus.support.jsontext import Json

_BATCH = 5_000


def load(session: Session, file: MemoryFile) -> None:
    """Put a whole file into an empty graph, where no name needs looking up."""
    creations: list[Json] = []
    links: list[Json] = []
    for key, item in file.items.items():
        if isinstance(key, str):
            properties = properties_of(item)
            creations.append(
                {"op": "create", "id": key, "type": item["entityType"], "properties": properties}
            )
        else:
            links.append({"op": "relate", "from": key[0], "to": key[1], "rel": key[2], "dangling": True})
    plan = creations + links
    for start in range(0, len(plan), _BATCH):
        session.commit(plan[start : start + _BATCH])


def properties_of(entity: Json) -> Json:
    """The properties with which a file's entity is loaded. Its name is its id too."""
    return {"name": entity["name"], OBSERVATIONS: entity["observations"]}


def merge_changes(session: Session, base: MemoryFile, edited: MemoryFile) -> int:
    """Apply an edit of the file, and return how many entities it removed. Safe to do twice."""
    # In a file that was cut short or mistyped, what is missing was not deleted on purpose.
    is_damaged = bool(edited.garbled - base.garbled)
    gone = {} if is_damaged else {key: item for key, item in base.items.items() if key not in edited.items}
    changed = {key: item for key, item in edited.items.items() if item != base.items.get(key)}
    names = [key for key in gone | changed if isinstance(key, str)]
    edits = [{"before": base.items.get(name), "after": changed.get(name)} for name in names]
    _write(session, "delete_relations", _relations(gone))
    _write(session, "merge_entities", edits)
    _write(session, "create_relations", _relations(changed))
    return sum(name in gone for name in names)


def _relations(items: dict[Key, Json]) -> list[Json]:
    return [item for key, item in items.items() if not isinstance(key, str)]


def _write(session: Session, action: str, items: list[Any]) -> None:
    for start in range(0, len(items), _BATCH):
        session.memory_write(action, items[start : start + _BATCH])
