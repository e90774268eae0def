"""What an entity's properties held at an earlier point of the log."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator

from ontobus.graph.cells import key, key_if_text
from ontobus.graph.edits import completed
from ontobus.graph.events import Change
from ontobus.graph.model import OBSERVATIONS
from ontobus.graph.tables.database import CHANGE_COLUMNS, Database, rows_among
from ontobus.graph.where import Where
from ontobus.support.jsontext import Json, compact

_NAMES_A_QUERY = 20
_MOST_REMEMBERED = 100_000


def last_setting(database: Database, entity_key: str, names: Collection[str], seq: int) -> Change | None:
    """The latest event, up to the record `seq`, that created the entity or changed one of the names."""
    mentions = " OR ".join(["replace(r.detail, ?, '') != r.detail"] * len(names))
    sql = f"""SELECT {CHANGE_COLUMNS} FROM records r WHERE r.entity = ? AND r.seq <= ?
        AND (r.event = 'created' OR (r.event = 'updated' AND ({mentions}))) ORDER BY r.seq DESC LIMIT 1"""
    while rows := database.rows(sql, [entity_key, seq, *map(compact, names)]):
        change = Change(*rows[0])
        if change.event == "created" or any(name in names for name in change.changed):
            return change
        seq = change.seq - 1
    return None


def first_creation(database: Database, creation: Change) -> Change:
    """The event itself or, for a restoration, the one whose entity it brought back.

    Where the log no longer has that, it is the restoration as if the creator had written it.
    """
    restoration = creation.restoration
    if restoration is None:
        return creation
    sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE r.id = ? AND r.event = 'created'"
    rows = database.rows(sql, [key(restoration["creation"])])
    return Change(*rows[0]) if rows else creation._replace(skill_key=key_if_text(restoration["creator"]))


def may_restore(table: str) -> str:
    """An SQL test that every restoration among the records passes, and few others."""
    return f"""replace({table}.body, '"restores"', '') != {table}.body"""


def values_at(database: Database, entity_key: str, names: Collection[str], seq: int) -> Json:
    """Those of the properties that the entity had right after the record `seq`."""
    found: Json = {}
    ordered = list(names)
    for start in range(0, len(ordered), _NAMES_A_QUERY):
        wanted, until = set(ordered[start : start + _NAMES_A_QUERY]), seq
        while wanted and (change := last_setting(database, entity_key, wanted, until)):
            settled = wanted if change.event == "created" else wanted.intersection(change.changed)
            values = _observations_after(database, change) if change.is_partial else change.values
            found |= {name: value for name, value in values.items() if name in settled}
            wanted, until = wanted - settled, change.seq - 1
    return {name: found[name] for name in ordered if name in found}


def _observations_after(database: Database, change: Change) -> Json:
    """The observations that a partial update left, worked out from the last whole list before it."""
    partials: list[Change] = []
    values: Json = {}
    for setting in settings(database, change.entity_key, [OBSERVATIONS], change.seq):
        if not setting.is_partial:
            values = setting.values
            break
        partials.append(setting)
    for partial in reversed(partials):
        values = completed(values, partial.record)
    return {OBSERVATIONS: values[OBSERVATIONS]}


def matched_at(database: Database, entity_key: str, where: Where, seq: int) -> bool:
    return where.matches(values_at(database, entity_key, where.names, seq))


def settings(database: Database, entity_key: str, names: Collection[str], seq: int) -> Iterator[Change]:
    """Latest first, each event up to the record `seq` that created the entity or changed one of the names."""
    while names and (change := last_setting(database, entity_key, names, seq)):
        yield change
        seq = change.seq - 1


def last_ceasing(database: Database, entity_key: str, where: Where, seq: int) -> Change | None:
    """For an entity that didn't match at the record `seq`, the update that ended its last match, if any."""
    for change in settings(database, entity_key, where.names, seq):
        if change.event == "created":
            break
        if matched_at(database, entity_key, where, change.seq - 1):
            return change
    return None


class Stretch:
    """What set some entities' properties, for any record from just before `first` up to `last`.

    It reads their events in that stretch once, and then needs one query for each property that is asked for.
    """

    def __init__(
        self, database: Database, keys: Collection[str], first: int, last: int, earlier: "Stretch | None"
    ) -> None:
        self._database = database
        self._keys = keys
        self._last = last
        self._first = min(first, earlier._last + 1) if earlier else first
        self._within: dict[str | None, dict[str, list[Change]]] = defaultdict(dict)
        """By property and entity, the updates that changed it. Under None, the creations."""
        for row in sorted(rows_among(database, _WITHIN, keys, self._first, last)):
            change = Change(*row)
            for name in change.changed if change.event == "updated" else [None]:
                self._within[name].setdefault(change.entity_key, []).append(change)
        self._values: dict[int, Json] = {}
        self._before: dict[tuple[str, str], Change | None] = {}
        if earlier:
            # Or each page would search all the way back for a property that never changes.
            self._before = {
                (entity_key, name): change
                for (entity_key, name), change in earlier._before.items()
                if entity_key in keys
                and change
                and change.seq < self._first
                and not earlier._latest(entity_key, name, earlier._last)
            }

    def values_at(self, entity_key: str, names: Collection[str], seq: int) -> Json | None:
        """Those of the properties that the entity had right after the record `seq`. None if it came later."""
        found: Json | None = None
        for name in names:
            change = self._latest(entity_key, name, seq) or self._set_before(entity_key, name)
            if change is None:
                continue
            found, values = found or {}, self._values_of(change)
            if name in values:
                found[name] = values[name]
        return found

    def _values_of(self, change: Change) -> Json:
        """What an event set. A partial update's observations follow from the last ones that are known."""
        partials = []
        while change.seq not in self._values:
            earlier = (
                self._latest(change.entity_key, OBSERVATIONS, change.seq - 1) if change.is_partial else None
            )
            if earlier:
                partials.append(change)
                change = earlier
            elif change.is_partial:
                self._values[change.seq] = _observations_after(self._database, change)
            else:
                self._values[change.seq] = change.values
        values = self._values[change.seq]
        for partial in reversed(partials):
            values = self._values[partial.seq] = completed(values, partial.record)
        return values

    def _latest(self, entity_key: str, name: str, seq: int) -> Change | None:
        latest = []
        for changes in (self._within[None].get(entity_key, []), self._within[name].get(entity_key, [])):
            place = bisect_right(changes, seq, key=lambda change: change.seq)
            latest += changes[max(place - 1, 0) : place]
        return max(latest, default=None)

    def _set_before(self, entity_key: str, name: str) -> Change | None:
        if (entity_key, name) not in self._before:
            # Who asks for what an update changed will ask it only of the entities that have such an update.
            alike = self._within[name] if entity_key in self._within[name] else self._keys
            missing = [one for one in alike if (one, name) not in self._before]
            self._before |= {(one, name): None for one in missing}
            for row in rows_among(self._database, _SET_BEFORE, missing, self._first, compact(name)):
                change: Change | None = Change(*row)
                if change and change.event == "updated" and name not in change.changed:
                    change = last_setting(self._database, change.entity_key, [name], change.seq)
                self._before[row[4], name] = change
        return self._before[entity_key, name]


class Timeline:
    """Some properties of entities, followed through their events in log order. An absent one is None.

    Ask about an event first, and then say that it has `passed`. What the events did not tell is looked up.
    """

    def __init__(self, database: Database, names: Collection[str]) -> None:
        self._database = database
        self._names = names
        self._known: dict[str, Json] = {}

    def before(self, change: Change, names: Collection[str]) -> Json:
        if change.event == "created":
            return dict.fromkeys(names)
        known = self._known.setdefault(change.entity_key, {})
        missing = [name for name in names if name not in known]
        if missing:
            known |= dict.fromkeys(missing)
            known |= values_at(self._database, change.entity_key, missing, change.seq - 1)
        return {name: known[name] for name in names}

    def after(self, change: Change, names: Collection[str]) -> Json:
        settled = self._set_by(change, names)
        return self.before(change, [name for name in names if name not in settled]) | settled

    def passed(self, change: Change) -> None:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        settled = self._set_by(change, self._names) if self._names else None
        if settled:
            self._known.setdefault(change.entity_key, {}).update(settled)

    def _set_by(self, change: Change, names: Collection[str]) -> Json:
        """Those of the names to which the event gave a value, or from which it took one."""
        if change.event != "created":
            names = [name for name in change.changed if name in names]
        values = change.values if names else {}
        if names and change.is_partial:
            values = completed(self.before(change, names), change.record)
        return {name: values.get(name) for name in names}


_WITHIN = f"""SELECT {CHANGE_COLUMNS} FROM records r
    WHERE r.seq >= ? AND r.seq <= ? AND r.event IN ('created', 'updated') AND r.entity IN (*)"""
_SET_BEFORE = f"""SELECT {CHANGE_COLUMNS} FROM records r WHERE r.seq IN (
    SELECT (SELECT s.seq FROM records s WHERE s.entity = c.entity AND s.seq < ?
        AND (s.event = 'created' OR (s.event = 'updated' AND replace(s.detail, ?, '') != s.detail))
        ORDER BY s.seq DESC LIMIT 1)
    FROM records c WHERE c.event = 'created' AND c.entity IN (*))"""
