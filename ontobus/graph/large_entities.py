"""Keeps an entity within what one record can hold, and writes one that is larger already in several."""

from ontobus.graph.model import EntityData
from ontobus.graph.records import Record
from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import Json, compact


def refuse_overgrowth(old: EntityData, new: EntityData) -> None:
    """Raise if an update takes an entity over the limit, or further over it."""
    size = len(compact(new))
    if size > limits.RECORD_BYTES and len(compact(new["properties"])) > len(compact(old["properties"])):
        raise InvalidInput(
            f"{new['id']} would take {size:,} bytes, which is over the entity size limit of "
            f"{size_in_words(limits.RECORD_BYTES)}",
            fix="keep large content in a file and store its path",
        )


def in_parts(record: Record) -> list[Record]:
    """The record or, for a create too large for one line, a create and updates that add up to the same."""
    if record["op"] != "create" or len(compact(record)) <= limits.RECORD_CONTENT_BYTES:
        return [record]
    entity = record["entity"]
    parts: list[Json] = [{}]
    room = limits.RECORD_CONTENT_BYTES // 2
    for name, value in entity["properties"].items():
        size = len(compact({name: value}))
        if parts[-1] and size > room:
            parts.append({})
            room = limits.RECORD_CONTENT_BYTES // 2
        parts[-1][name] = value
        room -= size
    return [
        {**record, "entity": {**entity, "properties": parts[0]}},
        *(
            Record(op="update", id=entity["id"], properties=part, timestamp=entity["updated"])
            for part in parts[1:]
        ),
    ]
