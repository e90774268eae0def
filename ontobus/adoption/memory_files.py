"""Importing a memory file into the workspace, and writing what changed there back to it."""

import io
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from ontobus.adoption.agenda import Agenda
from ontobus.adoption.graphs import import_from
from ontobus.adoption.journal import ImportedMemory, Journal
from ontobus.bus.memory.observations import label_of, observations_of
from ontobus.bus.session.local import LocalSession
from ontobus.bus.upkeep.importing import amounts
from ontobus.graph.model import (
    OBSERVATIONS,
    EntityData,
    RelationData,
    kind_of,
    new_entity_id,
    now,
    stored_observations,
)
from ontobus.mcp.memory_file import MemoryFile
from ontobus.mcp.plain_file import Key
from ontobus.registry.skills.skill import OPERATOR
from ontobus.rules.values import instant
from ontobus.support.files import replace_file
from ontobus.support.jsontext import Json, compact, digest
from ontobus.support.progress import Progress
from ontobus.support.wording import some
from ontobus.support.workspace import Workspace

Items = dict[Key, Json]


def import_memory(agenda: Agenda, journal: Journal, file: Path, progress: Progress) -> None:
    workspace = agenda.workspace
    memory = _read(file)
    entities, _ = _graph(workspace)
    labels = {label_of(entity) for entity in entities.values()}
    clashes = [name for name in _names(memory.items) if name in entities or name in labels]
    if clashes:
        message = (
            f"the workspace has these names too: {some(clashes, 50)}. One with the same id and type gains "
            "the observations; otherwise both entities are kept, and one shows as `NAME (ID)`"
        )
        agenda.warn("name-clash", file, message)
    for line, problem in memory.problems:
        agenda.warn("not-imported", file, f"line {line} stays only in this file: {problem}")
    named = len(_names(memory.items))
    counts = {"entities": named, "relations": len(memory.items) - named}
    agenda.add_reading("import-memory", file, f"import {amounts(counts)}; the file stays as it is")
    agenda.then(partial(_import, workspace, journal, file, progress))


def export_memories(agenda: Agenda, journal: Journal) -> None:
    workspace = agenda.workspace
    for imported in journal.memories:
        file = workspace.root / imported.file
        items = _read(file).items
        if _merged(workspace, imported, items) != items:
            agenda.add("export-memory", file, "write back what the memory tools have changed since")
        agenda.then(partial(_export, workspace, imported))


def _import(workspace: Workspace, journal: Journal, file: Path, progress: Progress) -> None:
    items = _read(file).items
    entities, _ = _graph(workspace)
    imported = ImportedMemory(workspace.shown(file), now())
    earlier = [one for one in journal.memories if one.file == imported.file]
    additions = []
    for name in _names(items):
        item, taken = items[name], entities.get(name)
        imported.ids[name] = name
        imported.observations[name] = list(map(digest, item["observations"]))
        if taken and kind_of(taken["type"]) == kind_of(item["entityType"]):
            additions.append(_with_more(taken, item["observations"]))
        elif taken:
            imported.ids[name] = _id_beside(entities, item)
    imported.relations = [key for key in items if not isinstance(key, str)]
    lines = "".join(f"{compact(record)}\n" for record in _records(items, imported))
    import_from(workspace, io.BytesIO(lines.encode()), progress, dry_run=False, revives=True)
    with closing(LocalSession(workspace, OPERATOR)) as session:
        if additions:
            session.commit(additions)
    if not earlier:
        journal.memories.append(imported)
        journal.save(workspace)


def _with_more(entity: EntityData, observations: list[str]) -> Json:
    """The update that gives an entity the observations that it lacks."""
    shown = observations_of(entity)
    stored = stored_observations(entity["properties"])
    merged = [*stored, *(text for text in observations if text not in shown)]
    return {"op": "update", "id": entity["id"], "properties": {OBSERVATIONS: merged}}


def _id_beside(entities: dict[str, EntityData], item: Json) -> str:
    """The id for an entity whose name is the id of one of another type: as at an earlier import, or new."""
    for entity in entities.values():
        if label_of(entity) == item["name"] and kind_of(entity["type"]) == kind_of(item["entityType"]):
            return entity["id"]
    return new_entity_id(item["entityType"])


def _records(items: Items, imported: ImportedMemory) -> Iterator[Json]:
    ids, times = imported.ids, {"created": imported.time, "updated": imported.time}
    for name in _names(items):
        properties = {"name": name, OBSERVATIONS: items[name]["observations"]}
        entity = {"id": ids[name], "type": items[name]["entityType"], "properties": properties, **times}
        yield {"op": "create", "entity": entity}
    for source, target, rel in imported.relations:
        yield {"op": "relate", "from": ids.get(source, source), "rel": rel, "to": ids.get(target, target)}


def _export(workspace: Workspace, imported: ImportedMemory) -> None:
    file = workspace.root / imported.file
    memory = _read(file)
    merged = _merged(workspace, imported, memory.items)
    if merged != memory.items:
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, memory.rewritten(merged))


def _merged(workspace: Workspace, imported: ImportedMemory, theirs: Items) -> Items:
    """Return the file's items with the workspace's changes. Other projects may have changed it meanwhile."""
    ours = _our_items(workspace, imported, theirs)
    relations = set(imported.relations)
    merged: Items = {}
    for key, item in (theirs | {key: ours[key] for key in ours if key not in theirs}).items():
        if not isinstance(key, str):
            if key not in relations or (key in ours and key in theirs):
                merged[key] = item
            continue
        base = set(imported.observations.get(key, ()))
        sides = [items[key]["observations"] for items in (theirs, ours) if key in items]
        added = [text for side in sides for text in side if digest(text) not in base]
        if len(sides) == 2:
            kept = [text for text in sides[0] if text in sides[1] or text in added]
            merged[key] = item | {"observations": kept + [text for text in added if text not in kept]}
        elif added or key not in imported.ids:
            merged[key] = item
    return merged


def _our_items(workspace: Workspace, imported: ImportedMemory, theirs: Items) -> Items:
    """The file's entities as the workspace has them now, and the later ones that belong with them.

    The file may serve other projects, so the rest of the workspace's graph stays out of it.
    """
    entities, relations = _graph(workspace)
    names = {entity_id: name for name, entity_id in imported.ids.items() if entity_id in entities}
    taken = set(names.values())
    kinds = {kind_of(theirs[name]["entityType"]) for name in _names(theirs)}
    start = instant(imported.time)
    items: Items = {}
    for entity_id, entity in entities.items():
        changed = instant(entity["updated"])
        is_later = bool(changed and start and changed > start)
        is_memory = OBSERVATIONS in entity["properties"] or kind_of(entity["type"]) in kinds
        if entity_id not in names and is_later and is_memory:
            label = label_of(entity)
            names[entity_id] = f"{label} ({entity_id})" if label in taken else label
            taken.add(names[entity_id])
        if entity_id in names:
            name = names[entity_id]
            items[name] = {
                "name": name,
                "entityType": entity["type"],
                "observations": observations_of(entity),
            }

    def name_of(end: str) -> str:
        return names.get(end) or (label_of(entities[end]) if end in entities else end)

    for relation in relations:
        source, target, rel = name_of(relation["from"]), name_of(relation["to"]), relation["rel"]
        if {relation["from"], relation["to"]} & names.keys() or (source, target, rel) in theirs:
            items[source, target, rel] = {"from": source, "to": target, "relationType": rel}
    return items


def _read(file: Path) -> MemoryFile:
    return MemoryFile(file.read_bytes() if file.exists() else b"")


def _graph(workspace: Workspace) -> tuple[dict[str, EntityData], list[RelationData]]:
    with closing(LocalSession(workspace, OPERATOR)) as session:
        entities, relations = session.export()
    return {entity["id"]: entity for entity in entities}, relations


def _names(items: Items) -> list[str]:
    return [key for key in items if isinstance(key, str)]
