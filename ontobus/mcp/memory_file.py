"""The memory server's file format: one entity or relation a line."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from ontobus.bus.memory.shapes import ENTITY, RELATION
from ontobus.bus.session.protocol import Session
from ontobus.graph.log.file import as_utf8
from ontobus.graph.log.lines import Piece, pieces
from ontobus.mcp.plain_file import Key, plain_items
from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, compact
from ontobus.support.secrets import find_secret

_MOST_GROWTH = 12
"""A byte of the file may need a six-byte escape, and a name is stored twice."""
_TWIN = "a second entity of the same name, with another type"
_WITHHELD = "an observation that holds a secret or is not text"
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def memory_lines(session: Session) -> Iterator[str]:
    """Yield all that the caller may see, as lines without ends. In ASCII, so any output can carry them."""
    with session.streamed("memory_read") as parts:
        yield from (compact(_row(item)) for item in chain(*parts))


def memory_items(session: Session) -> dict[Key, Json]:
    graph = session.memory_read()
    return {_key(item): item for item in (*graph["entities"], *graph["relations"])}


def is_emptied(content: bytes) -> bool:
    """Whether a file holds nothing but white space, NULs or a byte order mark."""
    return not content.lstrip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe")


class MemoryFile:
    """What a file holds. Whatever can't go into the graph is set apart, to be written back."""

    def __init__(self, content: bytes) -> None:
        self.items: dict[Key, Json] = {}
        self.problems: list[tuple[int, str]] = []
        self.garbled: set[bytes] = set()
        """The lines that aren't JSON: the sign of a file that was cut short or mistyped."""
        self._extras: dict[Key, Json] = {}
        """The keys that other programs have added to an item's line."""
        self._withheld: dict[Key, list[Any]] = {}
        """An entity's observations that are secret, or not text."""
        self._kept: list[tuple[bytes, str | None]] = []
        """Each line, with the name whose deletion takes it along."""
        plain = plain_items(content, limits.RECORD_CONTENT_BYTES // _MOST_GROWTH)
        if plain is not None:
            self.items = plain
            return
        file = as_utf8(io.BytesIO(content)) or io.BytesIO(content)
        self._data = file.getvalue()
        found = list(pieces(file, 0, len(self._data), 1, limit=len(self._data)))
        self._has_secret = bool(find_secret([piece.values for piece in found]))
        for piece in found:
            self._read(piece)

    @property
    def is_plain(self) -> bool:
        """Whether the graph can hold all of it."""
        return not (self._extras or self._withheld or self._kept)

    def rewritten(self, items: dict[Key, Json]) -> bytes:
        lines = []
        for key, item in items.items():
            row = _row(item)
            if key in self._withheld:
                row["observations"] = item["observations"] + self._withheld[key]
            lines.append(_line(row | self._extras[key] if key in self._extras else row))
        lines += [line for line, name in self._kept if name is None or name in items]
        return b"\n".join([*lines, b""])

    def _read(self, piece: Piece) -> None:
        """Load one piece, keeping what can't be loaded. Nothing is both, or it would outlive its deletion."""
        rows = [row for value in piece.values for row in _rows(value)]
        left = [(row, problem) for row in rows if (problem := self._add(row, piece))]
        if piece.values and not left and not piece.fault:
            return
        line = self._data[piece.start : piece.end].removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")
        if piece.fault:
            self.problems.append((piece.line, piece.fault))
            if len(left) < len(rows):
                line = _after(line, len(piece.values))
            else:
                left = []
            self.garbled.add(line)
        for row, problem in left:
            self.problems.append((piece.line, problem))
            is_alone = len(rows) == 1 and not piece.fault
            self._kept.append((line if is_alone else _line(row), row["name"] if problem == _TWIN else None))
        if piece.fault or (not rows and line.strip() not in (b"", b"[", b"]")):
            self._kept.append((line, None))

    def _add(self, row: Any, piece: Piece) -> str | None:
        """Add a row to the items, or return why it is left out."""
        kind = row.get("type", "entity" if "entityType" in row else "relation") if type(row) is dict else None
        if kind not in ("entity", "relation"):
            return "something that is neither an entity nor a relation"
        try:
            item, withheld = self._entity(row) if kind == "entity" else (RELATION(row, kind), [])
        except InvalidInput as error:
            return error.message
        if self._has_secret and (secret := find_secret(item)):
            return f"a name or type that holds a secret ({secret})"
        may_be_large = (piece.end - piece.start) * _MOST_GROWTH > limits.RECORD_CONTENT_BYTES
        if may_be_large and len(compact([item, item.get("name")])) > limits.RECORD_CONTENT_BYTES:
            return "an item over the record size limit"
        key = _key(item)
        first = self.items.setdefault(key, item)
        if first is not item and kind == "entity":
            if first["entityType"] != item["entityType"]:
                return _TWIN
            first["observations"] += [
                text for text in item["observations"] if text not in first["observations"]
            ]
        if withheld:
            self._withheld.setdefault(key, []).extend(withheld)
            self.problems.append((piece.line, _WITHHELD))
        if extras := row.keys() - item.keys() - {"type"}:
            added = {name: row[name] for name in row if name in extras}
            self._extras[key] = added | self._extras.get(key, {})
        return None

    def _entity(self, row: Json) -> tuple[Json, list[Any]]:
        """Return an entity, and apart the observations that it can't hold, such as a pasted token."""
        observations = row.get("observations") or []
        if not isinstance(observations, list):
            raise InvalidInput("entity.observations must be a list")
        item = ENTITY(row | {"observations": []}, "entity")
        withheld: list[Any] = []
        for text in observations:
            is_fit = isinstance(text, str) and not (self._has_secret and find_secret(text))
            (item["observations"] if is_fit else withheld).append(text)
        return item, withheld


def _after(line: bytes, count: int) -> bytes:
    """What follows a line's first `count` JSON values. Latin-1 keeps each byte in its place."""
    text, scan = line.decode("latin-1"), json.JSONDecoder(strict=False).raw_decode
    with suppress(ValueError):
        for _ in range(count):
            text = text.lstrip(" \t\r\n,\x1a\xef\xbb\xbf")
            text = text[scan(text)[1] :]
    return text.encode("latin-1")


def _line(row: Any) -> bytes:
    # A lone surrogate has no UTF-8 form, and its Python escape is also its JSON one.
    return _encode(row).encode(errors="backslashreplace")


def _rows(value: Any) -> list[Any]:
    """Return the rows in a value. A saved `read_graph` result, or a JSON list, holds many."""
    if isinstance(value, dict) and value and value.keys() <= {"entities", "relations"}:
        return [row for part in value.values() for row in (part if isinstance(part, list) else [part])]
    return value if isinstance(value, list) else [value]


def _row(item: Json) -> Json:
    return {"type": "entity" if "name" in item else "relation", **item}


def _key(item: Json) -> Key:
    return str(item["name"]) if "name" in item else (item["from"], item["to"], item["relationType"])
