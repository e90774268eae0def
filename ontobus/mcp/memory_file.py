"""The memory server's file format: one entity or relation a line."""

import io
import json
from collections.abc import Iterator
from typing import Any

from ontobus.bus.memory.shapes import ENTITY, RELATION
from ontobus.bus.session import Session
from ontobus.graph.log.file import as_utf8
from ontobus.graph.log.lines import pieces
from ontobus.graph.secrets import find_secret
from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, compact

Key = str | tuple[str, str, str]
"""An entity's name, or a relation's ends and type."""

_LARGEST_ITEM = limits.RECORD_BYTES - 4096
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def memory_lines(session: Session) -> Iterator[str]:
    """All that the caller may see, as lines without their ends. In ASCII, so any output can carry them."""
    return (compact(_row(item)) for item in memory_items(session).values())


def memory_items(session: Session) -> dict[Key, Json]:
    graph = session.memory_read()
    return {_key(item): item for item in (*graph["entities"], *graph["relations"])}


class MemoryFile:
    """What a file holds. Whatever can't go into the graph is in `kept`, to be written back as it was."""

    def __init__(self, content: bytes) -> None:
        self.items: dict[Key, Json] = {}
        self.extras: dict[Key, Json] = {}
        """The keys that other programs have added to an item's line."""
        self.kept: list[bytes] = []
        self.problems: list[tuple[int, str]] = []
        self.broken: set[bytes] = set()
        """The kept lines that have a problem, and so may stand for an item that is missing."""
        file = as_utf8(io.BytesIO(content)) or io.BytesIO(content)
        data = file.getvalue()
        found = list(pieces(file, 0, len(data), 1, limit=len(data)))
        self._has_secret = bool(find_secret([piece.values for piece in found]))
        for piece in found:
            problems = [piece.fault, *(self._add(row) for value in piece.values for row in _rows(value))]
            problem = next(filter(None, problems), None)
            if problem or not piece.values:
                line = data[piece.start : piece.end].removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")
                if problem:
                    self.problems.append((piece.line, problem))
                    self.broken.add(line)
                if problem or line.strip() not in (b"", b"[", b"]"):
                    self.kept.append(line)

    def rewritten(self, items: dict[Key, Json]) -> bytes:
        rows = (_row(item) | self.extras.get(key, {}) for key, item in items.items())
        # A lone surrogate has no UTF-8 form, and its Python escape is also its JSON one.
        lines = [_encode(row).encode(errors="backslashreplace") for row in rows]
        written = set(lines) if self.kept else ()
        return b"\n".join([*lines, *(line for line in self.kept if line not in written), b""])

    def _add(self, row: Any) -> str | None:
        """Why the row is left out, if it is."""
        kind = row.get("type", "entity" if "entityType" in row else "relation") if type(row) is dict else None
        if kind not in ("entity", "relation"):
            return "it is neither an entity nor a relation"
        try:
            if kind == "entity":
                item = ENTITY(row | {"observations": row.get("observations") or []}, kind)
            else:
                item = RELATION(row, kind)
        except InvalidInput as error:
            return error.message
        if self._has_secret and (secret := find_secret(item)):
            return f"it holds a secret ({secret})"
        if len(compact([item, item.get("name")])) > _LARGEST_ITEM:
            return "it is over the record size limit"
        key = _key(item)
        first = self.items.setdefault(key, item)
        if first is not item and kind == "entity":
            if first["entityType"] != item["entityType"]:
                return "an entity of another type has its name"
            first["observations"] += [
                text for text in item["observations"] if text not in first["observations"]
            ]
        if extras := {name: value for name, value in row.items() if name not in item and name != "type"}:
            self.extras[key] = extras | self.extras.get(key, {})
        return None


def _rows(value: Any) -> list[Any]:
    """A saved `read_graph` result, or a JSON list, holds many."""
    if isinstance(value, dict) and value and value.keys() <= {"entities", "relations"}:
        return [row for part in value.values() for row in (part if isinstance(part, list) else [part])]
    return value if isinstance(value, list) else [value]


def _row(item: Json) -> Json:
    return {"type": "entity" if "name" in item else "relation", **item}


def _key(item: Json) -> Key:
    return str(item["name"]) if "name" in item else (item["from"], item["to"], item["relationType"])
