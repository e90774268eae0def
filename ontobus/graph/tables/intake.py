"""Takes new events into a feed's rows of `pending`. The rows depend on the log alone, not on when this runs.

A row's `hidden` is 0 if its event is pending, and 1 while its entity doesn't match. For a timer it is the
millisecond at which the event comes due, negated while its entity doesn't match.
"""

import math
from collections.abc import Iterable

from ontobus.graph.cells import key, load
from ontobus.graph.events import Change, Feed, split_label
from ontobus.graph.sight import WHOLE
from ontobus.graph.tables.database import CHANGE_COLUMNS, Database, Row, rows_among
from ontobus.graph.tables.lifetimes import Lifetimes
from ontobus.graph.tables.past import Timeline, last_ceasing
from ontobus.graph.where import Where
from ontobus.rules.values import instant

EARLIEST_DUE = 2
"""Any earlier time is stored as this, since 0 and 1 have other meanings."""


def milliseconds(seconds: float) -> int:
    return max(math.ceil(seconds * 1000), EARLIEST_DUE)


class Intake:
    """One catching-up of a feed: `take` each page of events in log order, and then `finish`."""

    def __init__(
        self, database: Database, feed: Feed, number: int, *, has_rows: bool, began: int = 0
    ) -> None:
        """`began` is a record that the entities had reached before any of the feed's rows were made."""
        self._began = began
        self._database = database
        self._feed = feed
        self._number = number
        self._has_rows = has_rows
        self._at = feed.timer.at if feed.timer else None
        self._is_delayed = feed.timer is not None and self._at is None
        followed = set(feed.when.names | feed.sight.rows.names)
        if "updated" in feed.events or feed.successors or self._is_delayed:
            followed |= feed.present.names
        self._timeline = Timeline(database, followed | {self._at} if self._at else followed)
        self._lifetimes = Lifetimes(database, ())
        self._claims: dict[str, str] = {}
        """By entity, the record of the event in whose handling the skill last changed what `where` tests."""

    def take(self, page: Iterable[tuple[Change, str | None]]) -> None:
        """Take in events, each with the state of its delivery."""
        effects, page = _Effects(), list(page)
        self._lifetimes = Lifetimes(self._database, (change for change, _ in page))
        for change, state in page:
            if state not in ("ack", "dead") and self._counts(change):
                effects.arrivals.append(change)
            if change.event in ("updated", "deleted"):
                self._revise(change, effects)
            self._timeline.passed(change)
        self._store(effects)

    def finish(self) -> None:
        """Show each event that only its own handler has hidden, or a crash there would lose it.

        More pages may follow, as in another catching-up.
        """
        shown = "abs(hidden)" if self._feed.timer else "0"
        claims = [(self._number, entity, key(record)) for entity, record in self._claims.items()]
        self._database.run_many(_SHOW_CLAIMED.format(shown), claims)
        self._claims.clear()
        self._has_rows = True

    def _counts(self, change: Change) -> bool:
        """Whether the event belongs to the feed by its own result, whatever came later."""
        feed = self._feed
        if not feed.covers(change.labelled(feed.label)) or not self._is_of_own_entity(change):
            return False
        if self._at:
            return self._sets_time(change, self._at)
        if feed.sight is not WHOLE and not self._is_in_sight(change):
            return False
        if change.is_erased and (change.is_purge or feed.when.tests):
            return change.is_purge
        return self._leaves_matching(change, feed.trigger if change.event == "updated" else feed.when)

    def _is_of_own_entity(self, change: Change) -> bool:
        """Whether the skill created the event's entity, if it may see no others."""
        if not self._feed.sight.own:
            return True
        creation = self._lifetimes.creation_of(change)
        return creation is not None and self._feed.is_own(self._lifetimes.first_creation(creation))

    def _is_in_sight(self, change: Change) -> bool:
        """Whether the skill may see the state that the event left, and something that it changed."""
        feed, sight = self._feed, self._feed.sight
        if change.event == "created" and not feed.when.tests:
            # It carries none of that state, and tells of an entity that has come into sight since.
            return True
        if change.last_state:
            is_unknown = change.is_purge and bool(sight.rows.tests)
            return not is_unknown and sight.rows.matches(change.last_state["properties"])
        if not self._leaves_matching(change, sight.rows):
            return False
        if change.event != "updated" or self._comes_into_sight(change):
            return True
        seen = set(filter(sight.shows_name, change.changed))
        return bool(seen & feed.trigger.names if feed.trigger.tests else seen)

    def _comes_into_sight(self, change: Change) -> bool:
        rows = self._feed.sight.rows
        return bool(rows.tests) and not rows.matches(self._timeline.before(change, rows.names))

    def _leaves_matching(self, change: Change, where: Where) -> bool:
        return not where.tests or where.matches(self._timeline.after(change, where.names))

    def _sets_time(self, change: Change, name: str) -> bool:
        """Whether the event gave the property another time, or none. A new spelling is the same time."""
        if name not in change.changed:
            return change.event == "created"
        before, after = self._timeline.before(change, [name]), self._timeline.after(change, [name])
        return instant(before[name]) != instant(after[name])

    def _revise(self, change: Change, effects: "_Effects") -> None:
        """Note what an update or a deletion means for its entity's earlier events."""
        feed, entity = self._feed, change.entity_key
        if change.event == "deleted":
            if self._has_rows and change.seq > self._began and not feed.outlives_entity:
                effects.ended.append((entity, change.seq))
            return
        if self._at and self._sets_time(change, self._at):
            effects.ended.append((entity, change.seq))
        if not feed.present.tests or feed.present.names.isdisjoint(change.changed):
            return
        if self._has_rows:
            effects.refiltered.add(entity)
        record, label = split_label((feed.is_own(change) and change.cause) or "")
        if record and label == feed.label:
            self._claims[entity] = record
        else:
            self._claims.pop(entity, None)
        makes_a_match = not feed.where.names.isdisjoint(change.changed) or self._comes_into_sight(change)
        if makes_a_match and feed.is_succeeded_by(change) and self._leaves_matching(change, feed.present):
            effects.succeeded[entity] = change.seq
        if self._is_delayed and self._begins_matching(change):
            effects.revived.append(change)

    def _begins_matching(self, change: Change) -> bool:
        where = self._feed.present
        was_matching = where.matches(self._timeline.before(change, where.names))
        return not was_matching and self._leaves_matching(change, where)

    def _store(self, effects: "_Effects") -> None:
        database, feed, number = self._database, self._feed, self._number
        named = {change.entity_key for change in effects.arrivals} | effects.refiltered
        living = {row[0]: _Living(feed, *row[1:]) for row in rows_among(database, _ENTITIES, named)}
        rows = (self._row(change, living.get(change.entity_key)) for change in effects.arrivals)
        database.run_many("INSERT INTO pending VALUES (?, ?, ?, ?)", [row for row in rows if row])
        for change in effects.arrivals if self._at else ():
            entity = living.get(change.entity_key)
            if entity and change.event == "created" and change.seq > entity.born:
                # It has had this type before, and so perhaps a timer.
                effects.ended.append((change.entity_key, change.seq))
        database.run_many(_END, [(number, *ending) for ending in effects.ended])
        for is_matching in (True, False):
            flipped = [
                (number, entity)
                for entity in effects.refiltered & living.keys()
                if living[entity].is_matching == is_matching
            ]
            database.run_many(_FLIP[bool(feed.timer), is_matching], flipped)
        self._drop_missed(effects.revived)
        creations = (Change(*row) for row in rows_among(database, _CREATIONS, effects.succeeded, number))
        replaced = [
            (number, one.seq)
            for one in creations
            if one.seq < effects.succeeded[one.entity_key] and not feed.present.matches(one.values)
        ]
        database.run_many("DELETE FROM pending WHERE feed = ? AND seq = ?", replaced)

    def _drop_missed(self, revivals: list[Change]) -> None:
        """Drop the events whose delay ended while their entity didn't match, now that it does again."""
        for revival in revivals:
            # Where a record has no time, no event can be told to be late.
            began = instant(revival.time)
            if began is None:
                continue
            overdue = self._number, revival.entity_key, revival.seq, milliseconds(began.timestamp())
            if not self._database.rows(_ANY_OVERDUE, overdue):
                continue
            ceasing = last_ceasing(self._database, revival.entity_key, self._feed.present, revival.seq - 1)
            if ceasing is None:
                self._database.run(_DROP_MISSED, (*overdue, 0))
            elif ceased := instant(ceasing.time):
                self._database.run(_DROP_MISSED, (*overdue, milliseconds(ceased.timestamp())))

    def _row(self, change: Change, entity: "_Living | None") -> Row | None:
        """The event's row. None if it has gone with its entity, or with that entity's type."""
        feed, lifetimes = self._feed, self._lifetimes
        is_gone = entity is None or entity.born > change.seq
        if change.event == "deleted" or (
            is_gone and feed.outlives_entity and lifetimes.kept_its_type(change)
        ):
            return self._number, change.seq, None, self._hidden(change, is_matching=True)
        if entity is None or entity.kind != change.kind:
            return None
        if is_gone and not feed.resumes(change, lifetimes.restorations_since(change)):
            return None
        return self._number, change.seq, change.entity_key, self._hidden(change, entity.is_matching)

    def _hidden(self, change: Change, is_matching: bool) -> int:
        timer = self._feed.timer
        if timer is None:
            return int(not is_matching)
        due = milliseconds(timer.due(change) or 0)
        return due if is_matching else -due


class _Effects:
    """What one page of events does to a feed."""

    def __init__(self) -> None:
        self.arrivals: list[Change] = []
        self.ended: list[tuple[str, int]] = []
        """Entities whose events before a record are over."""
        self.refiltered: set[str] = set()
        """Entities that may have begun or ceased to match."""
        self.succeeded: dict[str, int] = {}
        """Entities, each with the last update that can stand in for their creation."""
        self.revived: list[Change] = []
        """The updates by which an entity began to match."""


class _Living:
    """An entity as it is now."""

    def __init__(self, feed: Feed, born: int, kind: str, doc: str) -> None:
        self.born = born
        self.kind = kind
        self.is_matching = not feed.present.tests or feed.present.matches(load(doc)["properties"])


_ENTITIES = "SELECT id, seq, kind, doc FROM entities WHERE id IN (*)"
_END = "DELETE FROM pending WHERE feed = ? AND entity = ? AND seq < ?"
_OVERDUE = "FROM pending WHERE feed = ? AND entity = ? AND seq < ? AND abs(hidden) < ?"
_ANY_OVERDUE = f"SELECT 1 {_OVERDUE} LIMIT 1"
_DROP_MISSED = f"DELETE {_OVERDUE} AND abs(hidden) > ?"
_FLIP = {
    # By whether it is a timer's, and whether the entity matches.
    (False, True): "UPDATE pending SET hidden = 0 WHERE feed = ? AND entity = ? AND hidden = 1",
    (False, False): "UPDATE pending SET hidden = 1 WHERE feed = ? AND entity = ? AND hidden = 0",
    (True, True): "UPDATE pending SET hidden = -hidden WHERE feed = ? AND entity = ? AND hidden < 0",
    (True, False): "UPDATE pending SET hidden = -hidden WHERE feed = ? AND entity = ? AND hidden > 0",
}
_SHOW_CLAIMED = """UPDATE pending SET hidden = {} WHERE feed = ? AND entity = ?
    AND seq IN (SELECT seq FROM records WHERE id = ?)"""
_CREATIONS = f"""SELECT {CHANGE_COLUMNS} FROM pending p JOIN records r ON r.seq = p.seq
    WHERE p.feed = ? AND p.entity IN (*) AND r.event = 'created'"""
