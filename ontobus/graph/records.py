"""The log's records in canonical form: the five that `ontology.py` reads, ours, and our key on each.

This is a stored format. Add to it; never change what a key means without a new version.
"""

import os
import time
from typing import Any, Final, NamedTuple, Required, TypedDict, TypeGuard

from ontobus.graph.model import EntityData
from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import Json, compact

KEY: Final = "ontobus"
FORMAT_VERSION = 1
PARTIAL_VERSION = 2
"""That of a record with a `partial` edit, which 0.1.0 would take for whole. It is the newest."""
OUR_START = '{"ontobus"'
FOREIGN_START = '{"op"'

LINK_OPS = ("relate", "unrelate")
DELIVERY_OPS = ("ack", "fail", "dead", "reopen")


class Edit(TypedDict, total=False):
    """What a record changed, and what its writer had seen. Values stand here only as checksums."""

    new: bool
    """That a create found no entity with its id, or a relate no such relation."""
    whole: str
    """All the properties as they were, for a record that replaces or deletes a whole entity or relation."""
    was: dict[str, str | None]
    """Each property that it set or removed, as that was. None if it was absent."""
    same: list[str]
    """The properties that it carries with the values that they had, and so does not set."""
    added: list[str]
    """The observations that it added."""
    removed: list[str]
    partial: bool
    """That it carries only the observations that it appends. The earlier ones stay, but for `removed`."""


class InboxNote(TypedDict, total=False):
    """What a skill's first transaction after a change says of its inbox."""

    skill: Required[str]
    consumer: Required[str]
    """The name under which its deliveries are recorded."""
    folder: str
    timers: list[list[Any]]
    """The type, the property, the delay and the label of each."""


class Restoration(TypedDict):
    """What a create says of the deleted entity that it brings back."""

    creation: str
    """The id of the event that first created it."""
    creator: str | None
    """The skill that did so."""
    deleted: str | None
    """When it was deleted."""


class Compaction(TypedDict):
    """What the first record of a compacted log says."""

    archive: str
    """The name of the archive that holds the log as it was."""
    before: str
    until: str
    """The latest time of a record of ours that was folded."""
    last_id: str
    """The start of the greatest id of those, which is when it was written."""
    foreign: list[str]
    """The fingerprints of a few folded records that other programs wrote."""


class Provenance(TypedDict, total=False):
    """What a record holds under our key."""

    v: int
    """The format's version."""
    id: str
    """The record's id, which is its event's too."""
    skill: str | None
    """Who wrote it. None for the operator."""
    folder: str
    """That skill's, where another has its name."""
    level: str
    """How surely that is known. Without it, the record is unattributed."""
    txn: str
    """The transaction, where that has several records."""
    cause: str
    """The event that was being handled."""
    hops: int
    """The length of the chain of causes behind it."""
    loop: str
    """The first cause, where that chain passes one skill twice."""
    inbox: InboxNote
    edit: Edit
    reverts: str | None
    """On each record of a revert, the skill whose changes it takes back. None if they were no skill's."""
    restores: Restoration
    purged: bool
    """That its values have been erased."""
    fold: str
    """The mark of the compaction that wrote it anew. It may stand for later changes too."""
    folded: bool
    """That it stands for several updates, whoever made them."""
    late: str | None
    """The mark of a compaction that it came after, in a merge, though it is older."""
    compaction: Compaction
    summary: Json
    """What a compaction keeps of the records that it took out."""


Record = TypedDict(
    "Record",
    {
        "ontobus": Provenance,
        "op": Required[str],
        "timestamp": Any,  # Another program may have written anything.
        "entity": EntityData,  # For create.
        "id": str,  # The entity's, for update and delete.
        "properties": Json,  # For update and relate.
        "from": str,  # For relate and unrelate, as are the next two.
        "rel": str,
        "to": str,
        "consumer": str,  # The skill, for ack, fail, dead and reopen.
        "event": str,  # The id of the event that it concerns.
        "attempts": int,
        "error": str,
        "due": str | None,  # When a failed event is tried again.
        "conflicts": int,  # How often a failed event has met one, and the seconds that its reruns took.
        "seconds": float,
        "deferrals": int,  # How often its handler has asked for a retry.
        "reason": str,  # Why a handler gave up, and the entity with whose values that text is purged.
        "about": str,
        "undoes": str,  # The state that a reopen ends.
    },
    total=False,
)
"""One line of the log. Its `op` says which keys it has."""


class Author(NamedTuple):
    """Who writes a transaction, and why."""

    skill: str | None
    level: str
    """operator, cooperative, hosted or sealed."""
    cause: str | None = None
    hops: int = 0
    loop: str | None = None
    inbox: InboxNote | None = None
    folder: str | None = None
    """The skill's, where another has its name."""


BY_OPERATOR = Author(None, "operator")


class Logged(NamedTuple):
    """A record on its way into the tables."""

    record: Record
    text: str | None = None
    """The record as ASCII JSON, where that is at hand."""
    source: Any = None
    """What another program really wrote. Its hash is the record's id."""
    position: int = 0


def provenance(record: Record) -> Provenance:
    """Our key's content. A record that another program wrote has none, or only an id."""
    if KEY in record and is_our_key(record[KEY]):
        return record[KEY]
    return {}


def restoration_in(record: Record) -> Restoration | None:
    """What a record says of the entity that it restores. None if it restores none, or that is damaged."""
    note = provenance(record).get("restores")
    if not isinstance(note, dict) or not isinstance(note.get("creation"), str):
        return None
    is_intact = all(isinstance(note.get(name, 0), str | None) for name in ("creator", "deleted"))
    return note if is_intact else None


def is_our_key(ours: Any) -> TypeGuard[Provenance]:
    return type(ours) is dict and type(ours.get("id")) is str and type(ours.get("v")) is int


def with_id(record: Record, record_id: str) -> Record:
    """Pin a foreign record's id, so that its event keeps it when the record is written anew."""
    if provenance(record):
        return record
    ours: Provenance = {"v": FORMAT_VERSION, "id": record_id}
    # Our key must come first, and replace any foreign key of that name.
    pinned: Record = {KEY: ours, **record}
    pinned[KEY] = ours
    return pinned


def encode(record: Record) -> str:
    """One line, in which nothing but its start looks like the start of a record.

    A reader finds its feet after a torn line by those starts, so no stored value may imitate one.
    """
    text = compact(record)
    if text.find('{"o', 1) < 0:
        return text
    return text[0] + text[1:].replace(FOREIGN_START, '{"\\u006fp"').replace(OUR_START, '{"\\u006fntobus"')


def transaction(records: list[Record], author: Author, timestamp: str) -> list[Logged]:
    """Stamp records as one transaction. Several records end with a `commit`, and count once it exists."""
    if not records:
        return []
    # The time in front only keeps new ids together in an index.
    txn = f"{time.time_ns() >> 24:010x}{os.urandom(7).hex()}"
    ours: Provenance = {"v": FORMAT_VERSION, "id": txn, "skill": author.skill, "level": author.level}
    if author.folder:
        ours["folder"] = author.folder
    if author.cause:
        ours |= {"cause": author.cause, "hops": author.hops}
    if author.loop:
        ours["loop"] = author.loop
    if author.inbox:
        records = [{**records[0], KEY: records[0].get(KEY, {}) | {"inbox": author.inbox}}, *records[1:]]
    if len(records) == 1:
        return [_stamped(records[0], ours, timestamp)]
    records = [*records, {"op": "commit"}]
    return [
        _stamped(unstamped, {**ours, "id": f"{txn}-{number}", "txn": txn}, timestamp)
        for number, unstamped in enumerate(records)
    ]


def _stamped(unstamped: Record, ours: Provenance, timestamp: str) -> Logged:
    record: Record = {KEY: ours, **unstamped}
    record.setdefault("timestamp", timestamp)
    if KEY in unstamped:
        record[KEY] = ours | unstamped[KEY]
    text = encode(record)
    if len(text) > limits.RECORD_BYTES:
        raise InvalidInput(
            f"a record of {len(text):,} bytes is over the record size limit of "
            f"{size_in_words(limits.RECORD_BYTES)}",
            fix="keep large content in a file and store its path",
        )
    return Logged(record, text)


def subject_of(record: Record) -> str | None:
    """The id of the entity that a record is about. A relation belongs to its `from` end."""
    op = record["op"]
    if op in ("create", "upsert"):
        return record["entity"]["id"]
    if op in ("update", "delete"):
        return record.get("id")
    return record["from"] if op in LINK_OPS else None
