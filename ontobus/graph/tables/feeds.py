"""The unacknowledged events of one subscription, kept so that an inbox costs by its size, not the log's."""

from collections.abc import Iterator
from itertools import islice

from ontobus.graph.cells import key, load
from ontobus.graph.events import Change, Delivery, Feed
from ontobus.graph.model import ANY_TYPE, kind_of
from ontobus.graph.tables.database import PAGE, Database, Row, head, paged, rows_among
from ontobus.support.jsontext import compact

CHANGE_COLUMNS = "r.seq, r.id, r.event, r.kind, r.entity, r.skill, r.time, r.body, r.detail"


def pending(database: Database, feed: Feed) -> Iterator[tuple[Change, Delivery]]:
    """In log order, the events that are neither acknowledged nor dead, and whose entity matches now."""
    feed_id = kept_up(database, feed, head(database))
    for row in paged(database, _PENDING, key(feed.skill), feed_id):
        yield Change(*row[:9]), Delivery(*row[9:])


def kept_up(database: Database, feed: Feed, needed: int) -> int:
    """The feed's number in `pending`, whose rows then take in the log at least up to the record `needed`."""
    name = key(compact(feed))
    stored = database.rows(_FEED, (name,))
    if not stored or stored[0][1] < needed:
        with database.upkeep():
            stored = [_catch_up(database, feed, name)]
    return int(stored[0][0])


def creations(database: Database, type_name: str) -> list[tuple[Change, int]]:
    of_kind, kinds = _of_kind("e", type_name)
    rows = database.rows(_CREATIONS.format(of_kind=of_kind), kinds)
    return [(Change(*row[:9]), row[9]) for row in rows]


def _of_kind(table: str, type_name: str) -> tuple[str, list[str]]:
    return ("", []) if type_name == ANY_TYPE else (f"{table}.kind = ? AND ", [key(kind_of(type_name))])


def _catch_up(database: Database, feed: Feed, name: str) -> Row:
    """Take the records past the feed's mark into `pending`. Returns its number and its new mark."""
    skill = key(feed.skill)
    if not database.rows(_FEED, (name,)):
        database.run(_NEW_FEED, (name, skill))
    ((feed_id, mark),) = database.rows(_FEED, (name,))
    if mark:
        database.run(_DROP_HANDLED, (feed_id, skill, mark))
    of_kind, kinds = _of_kind("r", feed.type)
    rows = paged(database, _SINCE.format(of_kind=of_kind), skill, *kinds, after=mark)
    while page := list(islice(rows, PAGE)):
        _take_in(database, feed, feed_id, page, has_older=mark > 0)
    mark = head(database)
    database.run("UPDATE feeds SET mark = ? WHERE name = ?", (mark, name))
    return feed_id, mark


def _take_in(database: Database, feed: Feed, feed_id: int, page: list[Row], *, has_older: bool) -> None:
    changes = [(Change(*row[:9]), row[9]) for row in page]
    wanted = [change for change, state in changes if state not in ("ack", "dead") and feed.covers(change)]
    # What an entity's earlier events show may have changed with it.
    revised = [change for change, _ in changes if has_older and change.event in ("updated", "deleted")]
    entities = {change.entity_key for change in wanted + revised}
    born, hidden = {}, {}
    for entity, seq, kind, doc in rows_among(database, _ENTITIES, entities):
        born[entity, kind] = seq
        hidden[entity] = int(bool(feed.where.tests) and not feed.where.matches(load(doc)["properties"]))
    database.run_many(
        "DELETE FROM pending WHERE feed = ? AND entity = ?",
        [(feed_id, change.entity_key) for change in revised if change.event == "deleted"],
    )
    if feed.where.tests:
        alive = {change.entity_key for change in revised} & hidden.keys()
        database.run_many(
            _REVISE, [(hidden[entity], feed_id, entity, 1 - hidden[entity]) for entity in alive]
        )
    added: list[Row] = []
    for change in wanted:
        if change.event == "deleted":
            added.append((feed_id, change.seq, None, 0))
        elif born.get((change.entity_key, change.kind), change.seq + 1) <= change.seq:
            added.append((feed_id, change.seq, change.entity_key, hidden[change.entity_key]))
    database.run_many("INSERT INTO pending VALUES (?, ?, ?, ?)", added)


_ENTITIES = "SELECT id, seq, kind, doc FROM entities WHERE id IN (*)"
_FEED = "SELECT id, mark FROM feeds WHERE name = ?"
_NEW_FEED = "INSERT INTO feeds SELECT ?, coalesce(max(id), 0) + 1, ?, 0 FROM feeds"
_REVISE = "UPDATE pending SET hidden = ? WHERE feed = ? AND entity = ? AND hidden = ?"
_SINCE = f"""SELECT {CHANGE_COLUMNS}, d.state FROM records r
    LEFT JOIN deliveries d ON d.skill = ? AND d.event = r.id
    WHERE {{of_kind}}r.event IS NOT NULL AND r.seq > ? ORDER BY r.seq LIMIT ?"""
_PENDING = f"""SELECT {CHANGE_COLUMNS}, d.state, d.attempts, d.due, d.error FROM pending p
    JOIN records r ON r.seq = p.seq LEFT JOIN deliveries d ON d.skill = ? AND d.event = r.id
    WHERE p.feed = ? AND p.hidden = 0 AND p.seq > ? ORDER BY p.seq LIMIT ?"""
_CREATIONS = f"""SELECT {CHANGE_COLUMNS}, alike.number FROM (
    SELECT min(c.seq) AS oldest, count(*) AS number FROM entities e
    JOIN records c ON c.entity = e.id AND c.kind = e.kind AND c.seq >= e.seq
    WHERE {{of_kind}}c.event = 'created' GROUP BY c.kind, c.skill
    ) AS alike JOIN records r ON r.seq = alike.oldest"""
_DROP_HANDLED = """DELETE FROM pending WHERE feed = ? AND seq IN (
    SELECT r.seq FROM deliveries d JOIN records r ON r.id = d.event
    WHERE d.skill = ? AND d.state IN ('ack', 'dead') AND d.seq > ?)"""
