"""When entities were created, deleted and restored, looked up for a page of events at once."""

from collections.abc import Iterable

from ontobus.graph.cells import key
from ontobus.graph.events import Change
from ontobus.graph.tables.database import CHANGE_COLUMNS, Database, Row, rows_among
from ontobus.graph.tables.past import first_creation

_CREATIONS = f"SELECT r.entity, {CHANGE_COLUMNS} FROM records r WHERE r.event = 'created' AND r.entity IN (*)"
_DELETIONS = "SELECT entity, seq, kind FROM records WHERE event = 'deleted' AND entity IN (*)"


class Lifetimes:
    """The creations and deletions of some events' entities. Neither is read until it is asked about."""

    def __init__(self, database: Database, changes: Iterable[Change]) -> None:
        self._database = database
        self._keys = {change.entity_key for change in changes}
        self._found: dict[str, dict[str, list[Row]]] = {_CREATIONS: {}, _DELETIONS: {}}

    def creation_of(self, change: Change) -> Change | None:
        """The event itself if it is a creation, and otherwise the last one of its entity before it."""
        if change.event == "created":
            return change
        return max((one for one in self._creations(change) if one.seq < change.seq), default=None)

    def first_creation(self, creation: Change) -> Change:
        """The event itself or, for a restoration, the one whose entity it brought back."""
        restoration = creation.restoration
        if restoration is None:
            return creation
        first = next(
            (one for one in self._creations(creation) if one.id == key(restoration["creation"])), None
        )
        return first or first_creation(self._database, creation)

    def restorations_since(self, change: Change) -> list[Change]:
        """The later records that brought back an event's entity. Empty if another has had its id last."""
        later = [one for one in self._creations(change) if one.seq > change.seq]
        if not later or not later[-1].restoration:
            return []
        creation = self.creation_of(change)
        if creation is None or creation.origin != later[-1].origin:
            return []
        return [one for one in later if one.origin == creation.origin]

    def kept_its_type(self, change: Change) -> bool:
        """Whether the event's entity had the same type when it was deleted."""
        kinds = [kind for seq, kind in self._rows(_DELETIONS, change) if seq > change.seq]
        return kinds[:1] == [change.kind]

    def _creations(self, change: Change) -> list[Change]:
        return [Change(*row) for row in self._rows(_CREATIONS, change)]

    def _rows(self, sql: str, change: Change) -> list[Row]:
        """Those of the event's entity, in log order."""
        found = self._found[sql]
        if change.entity_key not in found:
            missing = {change.entity_key, *self._keys} - found.keys()
            found.update((one, []) for one in missing)
            for row in sorted(rows_among(self._database, sql, missing)):
                found[row[0]].append(row[1:])
        return found[change.entity_key]
