"""Whether `ontology.py`, which reads one JSON object a line and five ops, would get the same graph."""

import json
from typing import Any, BinaryIO, NamedTuple

from ontobus.graph.log.dialects import Unrecognised, normalise
from ontobus.graph.records import subject_of

_NEEDS = {
    "update": ("id",),
    "delete": ("id",),
    "relate": ("from", "rel", "to"),
    "unrelate": ("from", "rel", "to"),
}


class LegacyReading(NamedTuple):
    """Where `ontology.py` would go wrong in a log."""

    crashes: list[int]
    """The lines on which it would stop with an exception."""
    drops: list[int]
    """The lines that we read and it would pass over."""


def read_as_legacy(file: BinaryIO) -> LegacyReading:
    reading = LegacyReading([], [])
    for number, line in enumerate(file, 1):
        try:
            if line.strip() and _is_dropped(json.loads(line.decode())):
                reading.drops.append(number)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            reading.crashes.append(number)
    return reading


def _is_dropped(row: Any) -> bool:
    op = row.get("op")
    if op == "create":
        if not all(name in row["entity"] for name in ("id", "type")):
            raise LookupError
        if not isinstance(row["entity"]["properties"], dict):
            raise TypeError
        return False
    if isinstance(op, str) and op in _NEEDS:
        if not all(name in row for name in _NEEDS[op]):
            raise LookupError
        return op == "update" and not isinstance(row.get("properties"), dict)
    try:
        return any(subject_of(record) is not None for record in normalise(row))
    except Unrecognised:
        return False
