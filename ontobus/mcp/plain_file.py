"""Reads a memory file quickly, if it is just as the memory server writes one."""

import json

from ontobus.bus.memory.shapes import type_name
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json
from ontobus.support.secrets import find_secret

Key = str | tuple[str, str, str]
"""An entity's name, or a relation's ends and type."""

_ENTITY_KEYS = ["name", "entityType", "observations"]
_RELATION_KEYS = ["from", "to", "relationType"]
_parse = json.JSONDecoder().raw_decode


def plain_items(content: bytes, longest_line: int) -> dict[Key, Json] | None:
    """The file's items. None if anything in it needs a closer look, as `MemoryFile` takes."""
    try:
        lines = [line for line in content.split(b"\n") if line.strip()]
        if max(map(len, lines), default=0) > longest_line:
            return None
        items = dict(map(_keyed_item, lines))
        return items if len(items) == len(lines) and _are_fit(items) else None
    except (ValueError, TypeError, RecursionError, InvalidInput):
        return None


def _keyed_item(line: bytes) -> tuple[Key, Json]:
    text = line.decode().removesuffix("\r")
    row, end = _parse(text)
    if end == len(text) and isinstance(row, dict):
        kind, keys = row.pop("type", None), list(row)
        if kind == "entity" and keys == _ENTITY_KEYS and isinstance(row["observations"], list):
            return row["name"], row
        if kind == "relation" and keys == _RELATION_KEYS:
            return (row["from"], row["to"], row["relationType"]), row
    raise ValueError


def _are_fit(items: dict[Key, Json]) -> bool:
    """Whether the graph takes every value as it stands. Raises TypeError for one that is not text."""
    entities = [item for item in items.values() if "name" in item]
    names = {part for key in items for part in (key if isinstance(key, tuple) else [key])}
    types = {entity["entityType"] for entity in entities}
    observations = "\n".join([text for entity in entities for text in entity["observations"]])
    return (
        all(map(str.strip, names))
        and all(type_name(name, "the type") == name for name in types)
        and not find_secret([*names, *types, observations])
    )
