"""The past of single entities."""

from collections.abc import Collection
from typing import NamedTuple

from ontobus.graph.cells import key, load
from ontobus.graph.edits import entity_after, entity_as_written
from ontobus.graph.events import Change, split_label
from ontobus.graph.model import EntityData
from ontobus.graph.records import subject_of
from ontobus.graph.tables import past
from ontobus.graph.tables.database import CHANGE_COLUMNS
from ontobus.graph.views.present import ENTITY_ROWS, PresentView
from ontobus.support.jsontext import Json

_CREATIONS = f"SELECT r.entity, {CHANGE_COLUMNS} FROM records r WHERE r.event = 'created' AND r.entity IN (*)"
_DELETIONS = f"SELECT r.entity, {CHANGE_COLUMNS} FROM records r WHERE r.event = 'deleted' AND r.entity IN (*)"


class Holder(NamedTuple):
    """An entity that has an id, or had it."""

    entity: EntityData
    """As it is now, or was when it was deleted."""
    deleted_at: int | None
    """The number of the record that deleted it."""


class HistoryView(PresentView):
    """An entity's events, its earlier states, and the others that have had its id."""

    def creations_of(self, entity: EntityData) -> list[Change]:
        """The event that created the entity or, if several have had its id and can't be told apart, each."""
        creations = list(map(self.first_creation, self._creations(entity["id"])))
        if len(creations) < 2:
            return creations
        its_own = [
            one for one in creations if one.record["entity"].get("created", one.time) == entity["created"]
        ]
        return its_own or creations

    def first_creation(self, creation: Change) -> Change:
        """The event itself or, for a restoration, the one whose entity it brought back."""
        return past.first_creation(self._database, creation)

    def last_state(self, entity_id: str) -> EntityData | None:
        """An entity as it is, or as it was when it was deleted. None if it never existed."""
        entity = self.get(entity_id)
        if entity is not None:
            return entity
        deletions = self._deletions(entity_id)
        return max(deletions).last_state if deletions else None

    def holders(self, entity_id: str) -> list[Holder]:
        """Each entity that has had this id, oldest first."""
        sql = """SELECT id, doc, EXISTS (SELECT 1 FROM records r WHERE r.entity = e.id AND r.seq < e.seq)
            FROM entities e WHERE id IN (*)"""
        rows = self._rows_of(sql, entity_id)
        living = [Holder(load(rows[0][1]), None)] if rows else []
        if rows and not rows[0][2]:
            return living
        deletions = sorted(self._deletions(entity_id))
        return [Holder(state, one.seq) for one in deletions if (state := one.last_state)] + living

    def holder_at(self, entity_id: str, change: Change) -> EntityData | None:
        """The last state of the entity that had this id at the time of a change, or that had it next."""
        living = self._rows_of(ENTITY_ROWS, entity_id)
        if not living or living[0][1] > change.seq:
            ended = [deletion for deletion in self._deletions(entity_id) if deletion.seq >= change.seq]
            if ended:
                return min(ended).last_state
        return load(living[0][2]) if living else self.last_state(entity_id)

    def as_created(self, change: Change) -> EntityData | None:
        """An event's entity as it was when it was created, or last given another type."""
        if change.event != "created":
            earlier = [
                one for one in self._creations(subject_of(change.record) or "") if one.seq < change.seq
            ]
            if not earlier:
                return None
            change = max(earlier)
        return entity_as_written(None, change.record)

    def type_of(self, change: Change) -> str | None:
        """The type of an event's entity, as that entity spells it."""
        entity = self.holder_at(subject_of(change.record) or "", change)
        return entity["type"] if entity else None

    def history(self, entity_id: str) -> list[Change]:
        """The events of an entity, and of the relations at either of its ends, in log order."""
        sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE (entity = ? OR other = ?) AND event IS NOT NULL"
        return [Change(*row) for row in sorted(self._rows(sql, key(entity_id), key(entity_id)))]

    def change(self, event_id: str) -> Change | None:
        record_id, label = split_label(event_id)
        sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE r.id = ? AND r.event IS NOT NULL"
        rows = self._rows(sql, key(record_id), about=[record_id])
        return Change(*rows[0]).labelled(label) if rows else None

    def changes_of(self, entity_id: str, after: int) -> list[Change]:
        """The events that created, updated or deleted an entity past the record `after`."""
        sql = f"""SELECT {CHANGE_COLUMNS} FROM records r WHERE r.entity = ? AND r.seq > ?
            AND r.event IN ('created', 'updated', 'deleted')"""
        return [Change(*row) for row in sorted(self._rows(sql, key(entity_id), after))]

    def last_setting(self, change: Change, names: Collection[str]) -> Change | None:
        """The latest event to have created an event's entity, or to have changed one of these properties."""
        return past.last_setting(self._database, change.entity_key, names, self.head())

    def values_before(self, change: Change, names: Collection[str]) -> Json:
        """Those of the properties that an event's entity had until then."""
        stretch = self._ahead and self._ahead.stretch(change.entity_key, change.seq - 1)
        if stretch:
            return stretch.values_at(change.entity_key, names, change.seq - 1) or {}
        return past.values_at(self._database, change.entity_key, names, change.seq - 1)

    def values_at(self, entity_id: str, names: Collection[str], seq: int) -> Json | None:
        """Those of the properties that an entity had right after the record `seq`. None if it came later."""
        stretch = self._ahead and self._ahead.stretch(key(entity_id), seq)
        if stretch:
            return stretch.values_at(key(entity_id), names, seq)
        values = past.values_at(self._database, key(entity_id), names, seq)
        return values if values or past.last_setting(self._database, key(entity_id), names, seq) else None

    def is_purged(self, entity: EntityData) -> bool:
        """Whether this is a state of an entity whose values were erased."""
        states = (one.last_state for one in self._deletions(entity["id"]) if one.is_erased)
        return any(state and state["created"] == entity["created"] for state in states)

    def properties_after(self, change: Change) -> Json:
        """All the properties that an event left its entity with."""
        entity = None
        for one in self.changes_of(subject_of(change.record) or "", 0):
            if one.seq <= change.seq:
                entity = entity_after(entity, one.record)
        return entity["properties"] if entity else {}

    def _deletions(self, entity_id: str) -> list[Change]:
        return [Change(*row[1:]) for row in self._rows_of(_DELETIONS, entity_id)]

    def _creations(self, entity_id: str) -> list[Change]:
        return [Change(*row[1:]) for row in self._rows_of(_CREATIONS, entity_id)]
