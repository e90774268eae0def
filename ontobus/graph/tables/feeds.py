"""The unacknowledged events of one subscription, kept so that an inbox costs by its size, not the log's."""

from collections.abc import Collection, Hashable, Iterator
from itertools import cycle, islice

from ontobus.graph.cells import key
from ontobus.graph.events import Change, Creations, Delivery, Feed, split_label
from ontobus.graph.model import ANY_TYPE, kind_of
from ontobus.graph.records import provenance
from ontobus.graph.tables.database import (
    CHANGE_COLUMNS,
    PAGE,
    Database,
    Row,
    head,
    page_sizes,
    paged,
    rows_among,
    slices,
)
from ontobus.graph.tables.intake import EARLIEST_DUE, Intake, milliseconds
from ontobus.graph.tables.lifetimes import Lifetimes
from ontobus.graph.tables.past import last_ceasing, may_restore
from ontobus.rules.values import instant
from ontobus.support.batches import batches
from ontobus.support.jsontext import compact

_MOST_SKIPPED = 64
_PASSING_FEED = -1
"""The number of a feed whose rows are deleted as soon as they are read."""


def pending(
    database: Database, feed: Feed, busy: Collection[str], wanted: int | None = None
) -> Iterator[tuple[Change, Delivery]]:
    """In log order, the events that are neither acknowledged nor dead, and whose entity matches now.

    `busy` holds the keys of entities whose events may be left out. It is read anew for each page.
    `wanted` is the size of the first.
    """
    feed_id = kept_up(database, feed, head(database))
    after = 0
    for size in page_sizes(wanted):
        # Always as many, so that the statement is prepared once.
        skipped = list(islice(cycle(busy), _MOST_SKIPPED))
        sql = _PENDING.format(_NOT_BUSY if skipped else "")
        rows = database.rows(sql, (key(feed.skill), feed_id, *skipped, after, size))
        for row in rows:
            yield Change(*row[:9]), Delivery(*row[9:])
        if len(rows) < size:
            return
        after = rows[-1][0]


def come_due(database: Database, feed: Feed, now: float) -> Iterator[tuple[float, Change, Delivery]]:
    """As `pending` for a feed with a timer: the events due by `now`, earliest first, with their times."""
    feed_id = kept_up(database, feed, head(database))
    after = EARLIEST_DUE, 0
    for size in page_sizes():
        rows = database.rows(_COME_DUE, (key(feed.skill), feed.label, feed_id, *after, int(now * 1000), size))
        for row in rows:
            yield row[13] / 1000, Change(*row[:9]).labelled(feed.label), Delivery(*row[9:13])
        if len(rows) < size:
            return
        after = rows[-1][13], rows[-1][0]


def next_due(database: Database, feed: Feed, now: float) -> float | None:
    """When the first of the feed's timers that wait at `now` comes due."""
    rows = database.rows(_NEXT_DUE, (kept_up(database, feed, head(database)), int(now * 1000)))
    return rows[0][0] / 1000 if rows else None


def timers_waiting(database: Database, feed: Feed, now: float) -> int:
    return int(database.rows(_WAITING, (kept_up(database, feed, head(database)), int(now * 1000)))[0][0])


def kept_up(database: Database, feed: Feed, needed: int) -> int:
    """The feed's number in `pending`, whose rows then take in the log at least up to the record `needed`."""
    name = key(compact(feed))
    stored = database.rows(_FEED, (name,))
    if not stored or stored[0][1] < needed:
        with database.upkeep():
            return _CatchUp(database, feed, name).run()
    return int(stored[0][0])


def unacknowledged(database: Database, feed: Feed) -> list[tuple[str, Hashable]]:
    """The events that the feed has or, once its dead letters are retried, would have. Hidden ones too."""
    of_kind, kinds = _of_kind("r", feed.type)
    if feed.is_every_creation:
        of_kind += "r.event = 'created' AND "
    with database.upkeep():
        intake = Intake(database, feed, _PASSING_FEED, has_rows=False)
        rows = paged(
            database, _SINCE.format(of_kind=of_kind), key(feed.skill), feed.label, *kinds, head(database)
        )
        for page in batches(rows, PAGE):
            intake.take((Change(*row[:9]), None if row[9] == "dead" else row[9]) for row in page)
        intake.finish()
        held = ((Change(*row[:9]), row[9]) for row in paged(database, _ALL_HELD, _PASSING_FEED))
        found = [(one.id + feed.label, _prospects(database, feed, one, hidden)) for one, hidden in held]
        database.run("DELETE FROM pending WHERE feed = ?", (_PASSING_FEED,))
    return found


def _prospects(database: Database, feed: Feed, change: Change, hidden: int) -> Hashable:
    """An event's row, and what `Intake` will ask about its past when later records come."""
    matched = is_missed = None
    if change.event == "created" and feed.successors:
        matched = feed.present.matches(change.values)
    if feed.timer and not feed.timer.at and hidden < 0:
        ceasing = last_ceasing(database, change.entity_key, feed.present, head(database))
        ceased = instant(ceasing.time) if ceasing else None
        is_missed = ceasing is None or bool(ceased and milliseconds(ceased.timestamp()) < -hidden)
    return hidden, matched, is_missed


def creations(database: Database, type_name: str) -> list[Creations]:
    """The living entities' creations, in groups that a feed of every creation has all or none of."""
    of_kind, kinds = _of_kind("e", type_name)
    groups: dict[Hashable, Creations] = {}
    rows = database.rows(_CREATIONS.format(of_kind=of_kind), kinds)
    lifetimes = Lifetimes(database, (Change(*row[:9]) for row in rows))
    for row in rows:
        oldest = lifetimes.first_creation(Change(*row[:9]))
        restorations = lifetimes.restorations_since(oldest) if oldest.seq < row[0] else []
        reverted = frozenset(str(provenance(one.record).get("reverts")) for one in restorations)
        traits = oldest.name, oldest.kind, oldest.skill_key, reverted
        group = groups.get(traits, Creations(oldest, 0, restorations))
        groups[traits] = group._replace(oldest=min(oldest, group.oldest), number=group.number + row[9])
    return list(groups.values())


def _of_kind(table: str, type_name: str) -> tuple[str, list[str]]:
    return ("", []) if type_name == ANY_TYPE else (f"{table}.kind = ? AND ", [key(kind_of(type_name))])


class _CatchUp:
    """Takes the records past a feed's mark into `pending`, in slices. After each, anyone can go on.

    A row is made from its entity as it is now. So a feed that starts from nothing knows already of the
    deletions, restorations and acknowledgements up to the record at which it `began`.
    """

    def __init__(self, database: Database, feed: Feed, name: str) -> None:
        self._database = database
        self._feed = feed
        self._name = name
        self._intakes: dict[tuple[int, int, int], Intake] = {}
        """The last slice's, by where it stopped. It remembers what the next would have to look up."""

    def run(self) -> int:
        """Catch up with the whole log, and return the feed's number."""
        sizes, starts = slices(self._database), 0
        while True:
            size = next(sizes)
            number, mark, began = self._place()
            last = head(self._database)
            starts += not mark
            # Some commits empty the feed. Larger slices each time keep them from doing so for ever.
            until = min(mark + size * max(starts, 1) ** 2, last)
            if not mark:
                began = last
                if until < last:
                    self._database.run(_SET_BEGAN, (self._name + _BEGAN, key(self._feed.skill), began))
            if not self._take(number, mark, began, until):
                self._database.run("DELETE FROM pending WHERE feed = ?", (number,))
                self._database.run(_SET_MARK, (0, self._name))
            elif until == last:
                return int(number)

    def _place(self) -> Row:
        """The feed's number, its mark, and where it began if that took several slices."""
        names = self._name + _BEGAN, self._name
        rows = self._database.rows(_PLACE, names)
        if not rows:
            self._database.run(_NEW_FEED, (self._name, key(self._feed.skill)))
            rows = self._database.rows(_PLACE, names)
        return rows[0]

    def _take(self, number: int, mark: int, began: int, until: int) -> bool:
        """Move the mark on. False at a restoration, since its entity's events lie behind the mark."""
        database, feed = self._database, self._feed
        if until > max(mark, began):
            _drop_handled(database, feed, number, max(mark, began), until)
        intake = self._intakes.get((number, mark, began))
        if intake is None:
            intake = Intake(database, feed, number, has_rows=mark > 0, began=began)
        self._intakes.clear()
        of_kind, kinds = _of_kind("r", feed.type)
        sql = _SINCE.format(of_kind=of_kind)
        rows = paged(database, sql, key(feed.skill), feed.label, *kinds, until, after=mark)
        for page in batches(((Change(*row[:9]), row[9]) for row in rows), PAGE):
            if any(change.seq > began and change.name == "restored" for change, _ in page):
                return False
            intake.take(page)
        intake.finish()
        database.run(_SET_MARK, (until, self._name))
        self._intakes[number, until, began] = intake
        return True


def _drop_handled(database: Database, feed: Feed, feed_id: int, mark: int, until: int) -> None:
    handled = (
        split_label(event)
        for state in ("ack", "dead")
        for _, event in paged(database, _HANDLED, state, key(feed.skill), until, after=mark)
    )
    record_ids = [record_id for record_id, label in handled if label == feed.label]
    seqs = rows_among(database, "SELECT seq FROM records WHERE id IN (*)", record_ids)
    database.run_many(_DROP, [(feed_id, seq) for (seq,) in seqs])


_BEGAN = " began"
"""Ends the name of a row of `feeds` that is no feed, and whose mark is where the named one began."""
_SET_BEGAN = "INSERT INTO feeds VALUES (?, 0, ?, ?) ON CONFLICT (name) DO UPDATE SET mark = excluded.mark"
_PLACE = "SELECT id, mark, coalesce((SELECT mark FROM feeds WHERE name = ?), 0) FROM feeds WHERE name = ?"
_SET_MARK = "UPDATE feeds SET mark = ? WHERE name = ?"
_FEED = "SELECT id, mark FROM feeds WHERE name = ?"
_NEW_FEED = "INSERT INTO feeds SELECT ?, coalesce(max(id), 0) + 1, ?, 0 FROM feeds"
_SINCE = f"""SELECT {CHANGE_COLUMNS}, d.state FROM records r
    LEFT JOIN deliveries d ON d.skill = ? AND d.event = r.id || ?
    WHERE {{of_kind}}r.event IS NOT NULL AND r.seq <= ? AND r.seq > ? ORDER BY r.seq LIMIT ?"""
_PENDING = f"""SELECT {CHANGE_COLUMNS}, d.state, d.attempts, d.due, d.error FROM pending p
    JOIN records r ON r.seq = p.seq LEFT JOIN deliveries d ON d.skill = ? AND d.event = r.id
    WHERE p.feed = ? AND p.hidden = 0 {{}} AND p.seq > ? ORDER BY p.seq LIMIT ?"""
_ALL_HELD = f"""SELECT {CHANGE_COLUMNS}, p.hidden FROM pending p JOIN records r ON r.seq = p.seq
    WHERE p.feed = ? AND p.seq > ? ORDER BY p.seq LIMIT ?"""
_NOT_BUSY = f"AND coalesce(p.entity, '') NOT IN ({','.join('?' * _MOST_SKIPPED)})"
_COME_DUE = f"""SELECT {CHANGE_COLUMNS}, d.state, d.attempts, d.due, d.error, p.hidden FROM pending p
    JOIN records r ON r.seq = p.seq LEFT JOIN deliveries d ON d.skill = ? AND d.event = r.id || ?
    WHERE p.feed = ? AND (p.hidden, p.seq) > (?, ?) AND p.hidden <= ? ORDER BY p.hidden, p.seq LIMIT ?"""
_NEXT_DUE = "SELECT hidden FROM pending WHERE feed = ? AND hidden > ? ORDER BY hidden LIMIT 1"
_WAITING = "SELECT count(*) FROM pending WHERE feed = ? AND hidden > ?"
_CREATIONS = f"""SELECT {CHANGE_COLUMNS}, alike.number FROM (
    SELECT min(c.seq) AS oldest, count(*) AS number FROM entities e
    JOIN records c ON c.entity = e.id AND c.kind = e.kind AND c.seq >= e.seq
    WHERE {{of_kind}}c.event = 'created'
    GROUP BY c.kind, c.skill, CASE WHEN {may_restore("c")} THEN c.seq END
    ) AS alike JOIN records r ON r.seq = alike.oldest"""
_HANDLED = """SELECT seq, event FROM deliveries WHERE state = ? AND skill = ? AND seq <= ? AND seq > ?
    ORDER BY seq LIMIT ?"""
_DROP = "DELETE FROM pending WHERE feed = ? AND seq = ?"
