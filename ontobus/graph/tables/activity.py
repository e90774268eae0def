"""A summary of the log: when each writer last caused each event on each type."""

import os
from typing import Any, NamedTuple

from ontobus.graph.tables.database import Database, head


class Activity(NamedTuple):
    """The summary up to one record. It is plain JSON, so that a caller can keep it and have it extended."""

    epoch: str
    """Names one filling of the tables. A rewritten log fills them anew."""
    head: int
    head_id: str | None
    latest: dict[str, dict[str, dict[str, int]]]
    """The number of the last record, by kind, event and writer. The writer is "" where it is no skill."""


def activity(database: Database, known: Any) -> Activity:
    """The summary as of now. `known` is an earlier one, used only if it is intact and of this same log."""
    filling = epoch(database)
    try:
        earlier = Activity(*known)
        if earlier.epoch == filling and record_id(database, earlier.head) == earlier.head_id:
            return _extended(database, earlier)
    except (TypeError, ValueError, AttributeError):
        pass
    return _extended(database, Activity(filling, 0, None, {}))


def record_id(database: Database, seq: int) -> str | None:
    rows = database.rows("SELECT id FROM records WHERE seq = ?", (int(seq),))
    return rows[0][0] if rows else None


def _extended(database: Database, earlier: Activity) -> Activity:
    latest = {
        kind: {event: dict(writers) for event, writers in events.items()}
        for kind, events in earlier.latest.items()
    }
    for kind, event, writer, seq in database.rows(_LATEST, (earlier.head,)):
        latest.setdefault(kind, {}).setdefault(event, {})[writer] = seq
    last = head(database)
    return Activity(earlier.epoch, last, record_id(database, last), latest)


def epoch(database: Database) -> str:
    """The name of this filling of the tables. It is a row of `feeds`, which a rebuild empties."""
    if not database.rows(_EPOCH):
        with database.upkeep():
            database.run(_NEW_EPOCH, (os.urandom(8).hex(),))
    return str(database.rows(_EPOCH)[0][0])


_EPOCH = "SELECT skill FROM feeds WHERE name = 'epoch'"
_NEW_EPOCH = "INSERT INTO feeds VALUES ('epoch', 0, ?, 0) ON CONFLICT (name) DO NOTHING"
_LATEST = """SELECT kind, event, coalesce(skill, ''), max(seq) FROM records
    WHERE seq > ? AND event IS NOT NULL GROUP BY 1, 2, 3"""
