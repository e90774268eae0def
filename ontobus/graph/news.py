"""What the log has gained since a bookmark, so that one reader can tell many skills whether to look."""

from typing import NamedTuple

from ontobus.graph.cells import load
from ontobus.graph.events import Change
from ontobus.graph.notes import Notes, is_install
from ontobus.graph.records import DELIVERY_OPS, Record, provenance
from ontobus.graph.tables.activity import epoch, record_id
from ontobus.graph.tables.database import CHANGE_COLUMNS, Database, head
from ontobus.graph.tables.deliveries import notes
from ontobus.support.jsontext import Json

MOST_RECORDS = 200
"""Past so many, it is cheaper that every skill looks for itself."""


class Bookmark(NamedTuple):
    """Where a log ended. It fits no log that was rewritten since."""

    epoch: str
    seq: int
    record_id: str | None


class Happening(NamedTuple):
    """An event, and the properties that its entity has now. None if it is gone."""

    change: Change
    properties: Json | None


class News(NamedTuple):
    """What followed a bookmark."""

    bookmark: Bookmark
    """Where the log ends now."""
    happenings: list[Happening]
    reopened: set[str]
    """The consumers to which an earlier event may have come back."""
    notes: Notes | None = None
    """All the notes on inboxes, if one is new."""
    is_sweeping: bool = False
    """Whether any inbox may have changed, in ways that the other fields don't tell."""


def news(database: Database, known: Bookmark | None) -> News:
    last = head(database)
    found = News(Bookmark(epoch(database), last, record_id(database, last)), [], set())
    if known == found.bookmark:
        return found
    if known is None or known.epoch != found.bookmark.epoch or last - known.seq > MOST_RECORDS:
        return found._replace(is_sweeping=True)
    if record_id(database, known.seq) != known.record_id:
        return found._replace(is_sweeping=True)
    has_notes = False
    for *columns, born, doc in database.rows(_SINCE, (known.seq, last)):
        change = Change(*columns)
        # Restoring an entity, or giving it back a type, brings back its earlier events.
        if change.event == "created" and (born != change.seq or change.restoration):
            return found._replace(is_sweeping=True)
        record = change.record
        has_notes = has_notes or _is_note(record)
        if change.event:
            found.happenings.append(Happening(change, load(doc)["properties"] if doc else None))
        elif record["op"] in DELIVERY_OPS and record["op"] != "ack":
            found.reopened.add(record["consumer"])
    return found._replace(notes=notes(database)) if has_notes else found


def _is_note(record: Record) -> bool:
    return "inbox" in provenance(record) or (record["op"] in DELIVERY_OPS and is_install(record["event"]))


_SINCE = f"""SELECT {CHANGE_COLUMNS}, e.seq, e.doc FROM records r LEFT JOIN entities e ON e.id = r.entity
    WHERE r.seq > ? AND r.seq <= ? ORDER BY r.seq"""
