"""A log sorted into what can be folded: the lives of entities and of relations."""

from collections.abc import Iterator
from datetime import datetime

from ontobus.graph.cells import key
from ontobus.graph.events import LINK_EVENTS, Change, split_label
from ontobus.graph.fold_marks import recent_among
from ontobus.graph.model import Triple
from ontobus.graph.records import LINK_OPS, provenance
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables.database import REPEAT
from ontobus.support.waiting import progressing

Life = list[Change]
"""The records of an entity or of a relation, from the one that made it to the one that ended it, if any."""


class History:
    """Every record of a log. Those that are no event have None as their `event`."""

    def __init__(self, view: StoredView, before: datetime, now: datetime) -> None:
        self.rows = list(view.every_record())
        self.recent = recent_among(self.rows, before, now)
        self.events = {row.id: row for row in self.rows if row.event}
        self.entities: dict[str, list[Life]] = {}
        """By the key of their id, which several may have had in turn."""
        self.relations: dict[Triple, list[Life]] = {}
        self._linked: set[Triple] = set()
        for row in progressing(self.rows):
            if row.entity_key is None or row.detail == REPEAT:
                continue
            if is_link(row):
                self._add_link(row)
            else:
                self._add_change(row)

    def row(self, seq: int) -> Change:
        return self.rows[seq - 1]

    def event(self, event_id: str) -> Change | None:
        """The record behind an event, which may be a timer's."""
        return self.events.get(key(split_label(event_id)[0]))

    def causes(self, row: Change) -> Iterator[Change]:
        """The events that led to a record, latest first, back to the first cause of its chain."""
        hops = provenance(row.record).get("hops") if row.cause else 0
        for _ in range(min(hops, len(self.events)) if isinstance(hops, int) else 0):
            cause = self.event(row.cause) if row.cause else None
            if cause is None:
                return
            yield cause.labelled(split_label(row.cause or "")[1])
            row = cause

    def restorable(self) -> Iterator[Change]:
        """The records of the entities that a revert can yet bring back, with their unhandled events."""
        for lives in self.entities.values():
            origins = {life[0].origin for life in lives if has_ended(life) and life[-1].seq in self.recent}
            for life in lives if origins else ():
                if life[0].origin in origins:
                    yield from life

    def _add_change(self, row: Change) -> None:
        lives = self.entities.setdefault(row.entity_key, [])
        if lives and lives[-1][-1].event != "deleted":
            lives[-1].append(row)
        elif row.event:
            lives.append([row])

    def _add_link(self, row: Change) -> None:
        record = row.record
        triple = row.entity_key, key(record["rel"]), key(record["to"])
        if triple in self._linked:
            self.relations[triple][-1].append(row)
        elif record["op"] == "relate":
            self.relations.setdefault(triple, []).append([row])
        if record["op"] == "relate":
            self._linked.add(triple)
        else:
            self._linked.discard(triple)


def is_link(row: Change) -> bool:
    if row.event:
        return row.event in LINK_EVENTS
    return row.record["op"] in LINK_OPS


def has_ended(life: Life) -> bool:
    return life[-1].record["op"] in ("delete", "unrelate")
