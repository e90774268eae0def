"""What an entity's properties held at an earlier point of the log."""

from collections.abc import Collection, Iterator

from ontobus.graph.cells import key, key_if_text
from ontobus.graph.edits import completed
from ontobus.graph.events import Change
from ontobus.graph.model import OBSERVATIONS
from ontobus.graph.tables.database import CHANGE_COLUMNS, Database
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


def creation_before(database: Database, change: Change) -> Change | None:
    """The event that created the entity of a later one."""
    sql = f"""SELECT {CHANGE_COLUMNS} FROM records r WHERE r.entity = ? AND r.seq < ? AND r.event = 'created'
        ORDER BY r.seq DESC LIMIT 1"""
    rows = database.rows(sql, (change.entity_key, change.seq))
    return Change(*rows[0]) if rows else None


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


def restorations_since(database: Database, change: Change) -> list[Change]:
    """The later records that brought back an event's entity. Empty if another has had its id last."""
    sql = f"""SELECT {CHANGE_COLUMNS} FROM records r WHERE r.entity = ? AND r.seq > ? AND r.event = 'created'
        ORDER BY r.seq"""
    later = [Change(*row) for row in database.rows(sql, (change.entity_key, change.seq))]
    if not later or not later[-1].restoration:
        return []
    creation = change if change.event == "created" else creation_before(database, change)
    if creation is None or creation.origin != later[-1].origin:
        return []
    return [one for one in later if one.origin == creation.origin]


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
