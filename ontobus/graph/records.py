"""The log's records in canonical form: the five that `ontology.py` reads, ours, and our key on each.

This is a stored format. Add to it; never change what a key means without a new FORMAT_VERSION.
"""

import os
import time
from typing import Any, NamedTuple

from ontobus.graph.model import EntityData
from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import Json, compact

KEY = "ontobus"
FORMAT_VERSION = 1
OUR_START = '{"ontobus"'
FOREIGN_START = '{"op"'

LINK_OPS = ("relate", "unrelate")
DELIVERY_OPS = ("ack", "fail", "dead", "reopen")


class Author(NamedTuple):
    """Who writes a transaction, and why."""

    skill: str | None
    level: str
    """operator, cooperative, hosted or sealed."""
    cause: str | None = None
    hops: int = 0


class Logged(NamedTuple):
    """A record on its way into the tables."""

    record: Json
    text: str | None = None
    """The record as ASCII JSON, where that is at hand."""
    source: Any = None
    """What another program really wrote. Its hash is the record's id."""
    position: int = 0


def provenance(record: Json) -> Json:
    """Our key's content. A record that another program wrote has none, or only an id."""
    ours = record.get(KEY)
    return ours if is_our_key(ours) else {}  # type: ignore[return-value]


def is_our_key(ours: Any) -> bool:
    return type(ours) is dict and type(ours.get("id")) is str and type(ours.get("v")) is int


def with_id(record: Json, record_id: str) -> Json:
    """Pin a foreign record's id, so that its event keeps it when the record is written anew."""
    if provenance(record):
        return record
    return {KEY: {"v": FORMAT_VERSION, "id": record_id}} | {key: record[key] for key in record if key != KEY}


def encode(record: Json) -> str:
    """One line, in which nothing but its start looks like the start of a record.

    A reader finds its feet after a torn line by those starts, so no stored value may imitate one.
    """
    text = compact(record)
    if text.find('{"o', 1) < 0:
        return text
    return text[0] + text[1:].replace(FOREIGN_START, '{"\\u006fp"').replace(OUR_START, '{"\\u006fntobus"')


def transaction(changes: list[Json], author: Author, timestamp: str) -> list[Logged]:
    """Stamp changes as one transaction. Several records end with a `commit`, and count once it exists."""
    if not changes:
        return []
    # The time in front only keeps new ids together in an index.
    txn = f"{time.time_ns() >> 24:010x}{os.urandom(7).hex()}"
    ours: Json = {"v": FORMAT_VERSION, "id": txn, "skill": author.skill, "level": author.level}
    if author.cause:
        ours |= {"cause": author.cause, "hops": author.hops}
    if len(changes) == 1:
        return [_logged({KEY: ours, **changes[0], "timestamp": timestamp})]
    return [
        _logged({KEY: {**ours, "id": f"{txn}-{number}", "txn": txn}, **change, "timestamp": timestamp})
        for number, change in enumerate([*changes, {"op": "commit"}])
    ]


def _logged(record: Json) -> Logged:
    text = encode(record)
    if len(text) > limits.RECORD_BYTES:
        raise InvalidInput(
            f"a record of {len(text):,} bytes is over the record size limit of "
            f"{size_in_words(limits.RECORD_BYTES)}",
            fix="keep large content in a file and store its path",
        )
    return Logged(record, text)


def subject_of(record: Json) -> str | None:
    """The id of the entity that a record is about. A relation belongs to its `from` end."""
    op = record["op"]
    if op in ("create", "upsert"):
        entity_id: str = record["entity"]["id"]
        return entity_id
    if op in ("update", "delete"):
        return record.get("id")
    return record["from"] if op in LINK_OPS else None


def entity_after(before: EntityData | None, record: Json) -> EntityData | None:
    """What a create, an update or a delete leaves of its entity."""
    if record["op"] == "create":
        entity: EntityData = record["entity"]
        if "created" in entity and "updated" in entity:
            return entity
        created = entity.get("created", record.get("timestamp"))
        return {**entity, "created": created, "updated": entity.get("updated", created)}
    if before is None or record["op"] == "delete":
        return None
    properties = before["properties"] | record["properties"]
    return {**before, "properties": properties, "updated": record.get("timestamp")}
