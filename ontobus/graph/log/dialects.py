"""Turns the many forms in which agents write records into the canonical ones.

A canonical record comes back as the same object. `upsert` is the one op that is left for the tables to
resolve, since its meaning depends on whether the entity exists.
"""

from typing import Any, TypeGuard, cast

from ontobus.graph.records import DELIVERY_OPS, KEY, LINK_OPS, PARTIAL_VERSION, Record, is_our_key
from ontobus.support.jsontext import Json

NEWER_FORMAT = "it was written by a newer ontobus"

_SYNONYMS = {
    **dict.fromkeys(("add", "create_entity", "add_entity"), "create"),
    **dict.fromkeys(("link", "create_relation", "add_relation"), "relate"),
    **dict.fromkeys(("unlink", "delete_relation", "remove_relation"), "unrelate"),
    **dict.fromkeys(("remove", "delete_entity"), "delete"),
    "update_entity": "update",
}
_CHANGE_NOTHING = ("init", "observe")
_CREATED = ("created", "created_at", "createdAt")
_UPDATED = ("updated", "updated_at", "updatedAt")
TIME_KEYS = ("timestamp", *_CREATED, *_UPDATED, "_savedAt")
_TYPE = ("entityType", "entity_type", "type")
_FROM = ("from", "from_id")
_TO = ("to", "to_id")
_REL = ("rel", "relationType", "relation_type", "relation", "type")
_PROPERTIES = ("properties", "props")
_ROW_LABELS = ("entity", "relation", "relationship")


class Unrecognised(Exception):
    """A value is no record. The message says why, and quotes nothing from it."""


def normalise(value: Any) -> list[Record]:
    """The canonical records that one JSON value stands for; none for a header or a remark."""
    if type(value) is not dict:
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            return [record for item in value for record in normalise(item)]
        raise Unrecognised("it is not a JSON object")
    is_ours = KEY in value and is_our_key(value[KEY])
    if is_ours and value[KEY]["v"] > PARTIAL_VERSION:
        raise Unrecognised(NEWER_FORMAT)
    if _is_canonical(value):
        return [value]
    op = value.get("op")
    if op is None and "id" not in value and isinstance(value.get("entities"), list):
        return normalise(value["entities"]) + normalise(value.get("relations", []))
    if op is not None and not isinstance(op, str):
        raise Unrecognised("its op is not text")
    op = (op or "create").lower()
    if op in _CHANGE_NOTHING:
        return []
    record = _translate(_SYNONYMS.get(op, op), value)
    return [cast(Record, {KEY: value[KEY], **record} if is_ours else record)]


def _is_canonical(row: Json) -> TypeGuard[Record]:
    op = row.get("op")
    if op == "create":
        entity = row.get("entity")
        return (
            type(entity) is dict
            and type(entity.get("id")) is str
            and type(entity.get("type")) is str
            and type(entity.get("properties")) is dict
        )
    if op == "relate" or op == "unrelate":
        named = type(row.get("from")) is str and type(row.get("rel")) is str and type(row.get("to")) is str
        return named and (op == "unrelate" or type(row.get("properties")) is dict)
    if op == "update" or op == "delete":
        return type(row.get("id")) is str and (op == "delete" or type(row.get("properties")) is dict)
    if op in DELIVERY_OPS:
        attempts = row.get("attempts", 0)
        counted = type(attempts) is int and 0 <= attempts < 1 << 31
        return counted and type(row.get("consumer")) is str and type(row.get("event")) is str
    return op == "commit" and is_our_key(row.get(KEY))


def _translate(op: str, row: Json) -> Json:
    """Return the canonical record for a row in another form. Raises Unrecognised if there is none."""
    outer = {name: row[name] for name in row if name not in ("op", KEY)}
    wrapper = next((name for name in ("entity", "relation", "edge") if isinstance(row.get(name), dict)), None)
    body = outer.pop(wrapper) if wrapper else outer
    # Whatever else stands beside a nested entity or relation stays in the record.
    beside = {name: value for name, value in outer.items() if wrapper and name not in _PROPERTIES}
    if wrapper and any(name in outer for name in _PROPERTIES):
        body = {name: body[name] for name in body if name != "props"} | {
            "properties": _properties(outer) | _properties(body)
        }
    if time := _first(row, TIME_KEYS) or _first(body, TIME_KEYS):
        beside["timestamp"] = time
    is_relation = wrapper in ("relation", "edge") or _is_relation(body)
    if op in LINK_OPS or (op in ("create", "upsert", "delete") and is_relation):
        return _followed_by(_relation(body, removed=op in ("unrelate", "delete")), beside)
    if op in ("create", "upsert") or (op == "update" and wrapper and _type_key(body)):
        entity = _entity(body, "op" in row and not wrapper)
        return _followed_by({"op": "create" if op == "create" else "upsert", "entity": entity}, beside)
    if op not in ("update", "delete"):
        raise Unrecognised("its op is unknown")
    entity_id = _name(_first(body, ("id", "entity_id", "entity")) or row.get("id"), "id")
    if op == "delete":
        return _followed_by({"op": op, "id": entity_id}, beside)
    if _first(body, _PROPERTIES) is None:
        raise Unrecognised("it is an update with no properties")
    return _followed_by({"op": op, "id": entity_id, "properties": _properties(body)}, beside)


def _followed_by(record: Json, beside: Json) -> Json:
    return record | {name: value for name, value in beside.items() if name not in record}


def _is_relation(row: Json) -> bool:
    if _first(row, _FROM) is None or _first(row, _TO) is None:
        return False
    # A flat Message or Trip has a from and a to as well, but also an id and a type of its own.
    is_typed_entity = "id" in row and _type_key(row) and str(row.get("type")).lower() not in _ROW_LABELS
    return not is_typed_entity or _first(row, _REL[:-1]) is not None


def _relation(row: Json, *, removed: bool) -> Json:
    rel = _first(row, _REL)
    if rel is row.get("type") and str(rel).lower() in _ROW_LABELS:
        rel = None
    ends = {
        "from": _name(_first(row, _FROM), "from"),
        "rel": _name(rel, "rel"),
        "to": _name(_first(row, _TO), "to"),
    }
    if removed:
        return {"op": "unrelate", **ends}
    used = {"id", "_type", *_PROPERTIES, *_FROM, *_TO, *_REL, *TIME_KEYS}
    loose = {name: value for name, value in row.items() if name not in used}
    return {"op": "relate", **ends, "properties": loose | _properties(row)}


def _entity(row: Json, has_op: bool) -> Json:
    type_key = _type_key(row)
    is_memory_row = "id" not in row and type_key == "entityType"
    if type_key is None or not ("id" in row or is_memory_row):
        raise Unrecognised("it is neither an entity nor a relation")
    used = {"id", "_type", *_PROPERTIES, type_key, *_CREATED, *_UPDATED}
    if str(row.get("type")).lower() in _ROW_LABELS:
        used.add("type")
    if has_op:
        used.add("timestamp")
    rest = {name: value for name, value in row.items() if name not in used}
    if is_memory_row:
        properties = {
            "name": _name(rest.pop("name", None), "name"),
            "observations": rest.pop("observations", []),
        }
        properties |= _properties(row)
    elif any(name in row for name in _PROPERTIES):
        properties = _properties(row)
    else:
        properties, rest = rest, {}
    entity = {
        "id": properties["name"] if is_memory_row else _name(row["id"], "id"),
        "type": _name(row[type_key], "type"),
        "properties": properties,
    }
    times = {"created": _first(row, _CREATED), "updated": _first(row, _UPDATED)}
    extras = {name: value for name, value in rest.items() if name not in entity}
    return entity | {name: time for name, time in times.items() if time} | extras


def _type_key(row: Json) -> str | None:
    return next((name for name in _TYPE if row.get(name) is not None), None)


def _properties(row: Json) -> Json:
    properties = _first(row, _PROPERTIES) or {}
    if not isinstance(properties, dict):
        raise Unrecognised("its properties are not a JSON object")
    return properties


def _first(row: Json, names: tuple[str, ...]) -> Any:
    return next((row[name] for name in names if row.get(name) is not None), None)


def _name(value: Any, what: str) -> str:
    value = value.get("id") if isinstance(value, dict) else value
    if type(value) not in (str, int):
        raise Unrecognised(f"it has no usable {what}")
    return str(value)
