"""What a record does to its entity, also where a merge has put it after records that its writer never saw.

`ontology.py` can only follow whole values: a list of observations, or a whole entity to remove a property.
So a record carries those, and says in its `Edit` what it really changed. Only in a memory file's store,
which that script never reads, may it carry just the change to a long list.
"""

import zlib
from typing import Any, cast

from ontobus.graph.model import OBSERVATIONS, EntityData, RelationData, kind_of, stored_observations
from ontobus.graph.records import KEY, PARTIAL_VERSION, Edit, Record, provenance
from ontobus.support.jsontext import Json, key_sorted

_EDIT_SHAPES = {"new": bool, "whole": str, "was": dict, "same": list, "added": list, "removed": list}


def creation(entity: EntityData, *, fresh_id: bool) -> Record:
    """The record of a new entity. Unless its id was drawn at random, another branch may create it too."""
    record: Record = {"op": "create", "entity": entity}
    if not fresh_id:
        record[KEY] = {"edit": {"new": True}}
    return record


def alteration(old: EntityData, new: EntityData, sent: Json) -> Record:
    """The record of an update, which sets the properties in `sent` and removes those that `new` lacks."""
    before = old["properties"]
    removed = [name for name in before if name not in new["properties"]]
    edit = Edit(was={name: _fingerprint_of(before, name) for name in (*sent, *removed)})
    same = [name for name in sent if name in before and key_sorted(sent[name]) == key_sorted(before[name])]
    if same:
        edit["same"] = same
    if isinstance(sent.get(OBSERVATIONS), list):
        earlier = set(map(_fingerprint, stored_observations(before)))
        later = set(map(_fingerprint, sent[OBSERVATIONS]))
        edit["added"], edit["removed"] = sorted(later - earlier), sorted(earlier - later)
    if not removed:
        return {KEY: {"edit": edit}, "op": "update", "id": old["id"], "properties": sent}
    # `ontology.py` has no record that removes a property, but a repeated create replaces.
    edit["whole"] = _fingerprint(before)
    return {KEY: {"edit": edit}, "op": "create", "entity": new}


def partial_alteration(old: EntityData, new: EntityData) -> Record | None:
    """The record of an update that only removes and appends observations. None for any other update."""
    earlier, later = stored_observations(old["properties"]), stored_observations(new["properties"])
    if not all(isinstance(item, str) for item in (*earlier, *later)):
        return None
    edit = Edit(was={OBSERVATIONS: _fingerprint_of(old["properties"], OBSERVATIONS)}, partial=True)
    if removed := set(earlier).difference(later):
        edit["removed"] = sorted(map(_fingerprint, removed))
    appended = later[sum(item not in removed for item in earlier) :]
    record: Record = {
        KEY: {"v": PARTIAL_VERSION, "edit": edit},
        "op": "update",
        "id": old["id"],
        "properties": {OBSERVATIONS: appended},
    }
    # It may have moved some, or set another property, or two of them may share a checksum.
    return record if completed(old["properties"], record) == new["properties"] else None


def is_partial(record: Record) -> bool:
    """Whether the record carries only the observations that it appends."""
    if record["op"] != "update" or not isinstance(record["properties"].get(OBSERVATIONS), list):
        return False
    return bool((edit_of(record) or {}).get("partial"))


def completed(before: Json, record: Record) -> Json:
    """The properties that a partial record makes of these."""
    kept = stored_observations(before)
    if removed := set(map(str, record[KEY]["edit"].get("removed", ()))):
        kept = [item for item in kept if _fingerprint(item) not in removed]
    return before | {OBSERVATIONS: kept + record["properties"][OBSERVATIONS]}


def follows(before: EntityData, record: Record) -> bool:
    """Whether the writer of a partial record saw just these observations."""
    seen = record[KEY]["edit"].get("was", {}).get(OBSERVATIONS)
    return seen == _fingerprint_of(before["properties"], OBSERVATIONS)


def deletion(entity: EntityData) -> Record:
    return {KEY: {"edit": {"whole": _fingerprint(entity["properties"])}}, "op": "delete", "id": entity["id"]}


def linking(old: RelationData | None, new: RelationData) -> Record:
    """The record of a new relation, or of the properties that replace those of an old one."""
    record = cast(Record, {"op": "relate", **new})
    if old is not None:
        record[KEY] = {"edit": {"whole": _fingerprint(old["properties"])}}
    elif new["properties"]:
        record[KEY] = {"edit": {"new": True}}
    return record


def edit_of(record: Record) -> Edit | None:
    """What a record says that it changed. None if it doesn't say, as with those of other programs."""
    edit = provenance(record).get("edit")
    if not isinstance(edit, dict):
        return None
    for name, value in edit.items():
        if not isinstance(value, _EDIT_SHAPES.get(name, object)):
            return None
    return edit


def entity_after(before: EntityData | None, record: Record) -> EntityData | None:
    """What a create, an update or a delete leaves of its entity."""
    edit = edit_of(record)
    if edit is None or record["op"] == "delete" or "partial" in edit:
        return entity_as_written(before, record)
    if before is None:
        return entity_as_written(None, record) if edit.get("new") else None
    if _is_as_it_was(before, edit) or _is_of_another_type(before, record, edit):
        return entity_as_written(before, record)
    properties, written = dict(before["properties"]), written_values(record)
    for name in _touched(record, edit):
        if name not in written:
            properties.pop(name, None)
        elif _merges(name, record, edit):
            properties[name] = _merged_observations(before["properties"], written[name], edit)
        else:
            properties[name] = written[name]
    return {**before, "properties": properties, "updated": record.get("timestamp")}


def entity_as_written(before: EntityData | None, record: Record) -> EntityData | None:
    """What a record leaves of its entity if its values are taken whole, as `ontology.py` takes them.

    A partial record has no whole values, and is applied as it says.
    """
    if record["op"] == "create":
        entity = record["entity"]
        if "created" in entity and "updated" in entity:
            return entity
        created = entity.get("created", record.get("timestamp"))
        return {**entity, "created": created, "updated": entity.get("updated", created)}
    if before is None or record["op"] == "delete":
        return None
    if is_partial(record):
        properties = completed(before["properties"], record)
    else:
        properties = before["properties"] | record["properties"]
    return {**before, "properties": properties, "updated": record.get("timestamp")}


def written_values(record: Record) -> Json:
    """The properties that a record carries."""
    if record["op"] == "create":
        return record["entity"]["properties"]
    return record["properties"] if record["op"] in ("update", "relate") else {}


def overridden(before: EntityData, record: Record) -> list[str]:
    """The properties whose values the record replaces or deletes, though its writer had seen other ones."""
    edit, current = edit_of(record), before["properties"]
    if edit is None or provenance(record).get("purged") or _is_as_it_was(before, edit):
        return []
    if record["op"] == "delete" or _is_of_another_type(before, record, edit):
        return list(current)
    written, seen = written_values(record), edit.get("was", {})
    return [
        name
        for name in _touched(record, edit)
        if _fingerprint_of(current, name) not in (seen.get(name), _fingerprint_of(written, name))
        and not _merges(name, record, edit)
    ]


def overrides_link(before: Json | None, record: Record) -> bool:
    """Whether a relate replaces properties that its writer never saw, or restores a removed relation.

    `before` is the relation's properties, or None if there is no such relation.
    """
    edit, ours = edit_of(record) or {}, provenance(record)
    if record["op"] != "relate" or "level" not in ours or ours.get("purged"):
        return False
    if before is None:
        return "whole" in edit
    if not edit and record["properties"]:
        return False  # 0.1.0 didn't say what it had seen.
    return bool(before) and _fingerprint(before) not in (
        edit.get("whole"),
        _fingerprint(record["properties"]),
    )


def settled_link(before: Json | None, record: Record) -> Record:
    """A relate as if its writer had seen these properties on the relation."""
    edit = Edit(new=True) if before is None else Edit(whole=_fingerprint(before))
    return {**record, KEY: provenance(record) | {"edit": edit}}


def settled(before: EntityData | None, record: Record) -> Record:
    """The record as if it had been written just after `before`. Taken whole, it then has its true effect."""
    edit, after = edit_of(record), entity_after(before, record)
    if (
        edit is None
        or (before and is_partial(record))
        or (before is None and (after or record["op"] == "delete"))
    ):
        return record
    if before is None:
        entity_id = record["entity"]["id"] if record["op"] == "create" else record["id"]
        ours = provenance(record) | {"edit": {}}
        return {
            KEY: ours,
            "op": "update",
            "id": entity_id,
            "properties": {},
            "timestamp": record.get("timestamp"),
        }
    edit = edit | {"whole": _fingerprint(before["properties"])}
    result: Record = {**record, KEY: provenance(record) | {"edit": edit}}
    if after:
        edit["was"] = {name: _fingerprint_of(before["properties"], name) for name in _touched(record, edit)}
        if record["op"] == "create":
            result["entity"] = after
        else:
            kept = after["properties"]
            result["properties"] = {name: kept[name] for name in record["properties"] if name in kept}
    return result


def _is_as_it_was(before: EntityData, edit: Edit) -> bool:
    """Whether the writer is known to have seen the whole entity as it is now."""
    return "whole" in edit and edit["whole"] == _fingerprint(before["properties"])


def _is_of_another_type(before: EntityData, record: Record, edit: Edit) -> bool:
    """Whether the record creates an entity that can't be the same as the one that has its id."""
    is_new = record["op"] == "create" and edit.get("new", False)
    return is_new and kind_of(record["entity"]["type"]) != kind_of(before["type"])


def _touched(record: Record, edit: Edit) -> list[str]:
    """The names of the properties that the record sets or removes."""
    names = written_values(record)
    if record["op"] == "create" and "was" in edit:
        names = edit["was"]
    return [name for name in names if name not in edit.get("same", ())]


def _merges(name: str, record: Record, edit: Edit) -> bool:
    """Whether the record changes that property item by item."""
    is_itemised = "added" in edit or "partial" in edit or edit.get("new", False)
    return name == OBSERVATIONS and is_itemised and isinstance(written_values(record).get(name), list)


def _merged_observations(current: Json, written: list[Any], edit: Edit) -> list[Any]:
    if edit.get("was", {}).get(OBSERVATIONS) == _fingerprint_of(current, OBSERVATIONS):
        return written
    removed = set(map(str, edit.get("removed", ())))
    kept = [item for item in stored_observations(current) if _fingerprint(item) not in removed]
    missing = set(map(str, edit.get("added", map(_fingerprint, written)))) - set(map(_fingerprint, kept))
    return kept + [item for item in written if _fingerprint(item) in missing]


def _fingerprint_of(properties: Json, name: str) -> str | None:
    return _fingerprint(properties[name]) if name in properties else None


def _fingerprint(value: Any) -> str:
    """A checksum of a value. Logs hold it, so it can never change."""
    return f"{zlib.crc32(key_sorted(value).encode()):08x}"
