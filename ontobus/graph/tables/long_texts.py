"""An index of a property's long texts by their digests, since its own index holds only their beginnings.

Those who look a text up bring it up to date. Writers don't, for a host with 0.1.0 couldn't.
It keeps the rows of values that have since changed, which only makes for a needless candidate.
"""

from collections.abc import Collection

from ontobus.graph.cells import key, load
from ontobus.graph.model import listed
from ontobus.graph.tables.database import Database, among, head, slices
from ontobus.rules.spelling import composed
from ontobus.support.jsontext import digest

SHORT_LENGTH = 64
"""How much of a text a property's own index holds."""
FAMILY = b"l"

_PREFIX = "\x02long "
_MOST_BEHIND = 16
"""How many records the index may trail by. Their entities are all candidates."""


def long_term(text: str) -> bytes | None:
    """The same for all spellings of a text. None if it is short."""
    text = composed(text)
    return FAMILY + digest(text, 12).encode() if len(text) >= SHORT_LENGTH else None


def candidates(
    database: Database, name: str, terms: Collection[bytes], kind: str | None, most: int
) -> set[int] | None:
    """The seqs of the entities that may hold one of the terms. None if there are `most` or more."""
    field, mark = _kept_up(database, name)
    of_kind, kinds = (" AND e.kind = ?", [key(kind)]) if kind else ("", [])
    found = {seq for (seq,) in database.rows(_RECENT + of_kind, [mark, *kinds])}
    for sql, some in among(f"{_HOLDERS}{of_kind} LIMIT ?", terms):
        rows = database.rows(sql, [field, *some, *kinds, most])
        if len(rows) == most:
            return None
        found.update(seq for (seq,) in rows)
    return found


def _kept_up(database: Database, name: str) -> tuple[int, int]:
    """The index's number in `fields`, and the last record that it has taken in."""
    state = database.rows(_STATE, [_PREFIX + name, b""])
    if not state or head(database) - state[0][1] > _MOST_BEHIND:
        with database.upkeep():
            for size in slices(database):
                if _take_slice(database, name, size):
                    break
        state = database.rows(_STATE, [_PREFIX + name, b""])
    return state[0]


def _take_slice(database: Database, name: str, size: int) -> bool:
    """Take in the entities that the next records wrote. Returns whether those were the last."""
    if not database.rows(_STATE, [_PREFIX + name, b""]):
        database.run(_NEW_FIELD, [_PREFIX + name])
        database.run(_NEW_MARK, [b"", _PREFIX + name])
    ((field, mark),) = database.rows(_STATE, [_PREFIX + name, b""])
    last = head(database)
    until = min(mark + size, last)
    rows = []
    for seq, doc in database.rows(_WRITTEN, [mark, until]):
        texts = (item for item in listed(load(doc)["properties"].get(name)) if isinstance(item, str))
        rows += [(field, term, seq) for term in filter(None, map(long_term, texts))]
    database.run_many(_ADD, rows)
    database.run(_MOVE_MARK, [until, field, b""])
    return until == last


# The mark is the `entity` of the row whose value is empty.
_STATE = """SELECT f.id, t.entity FROM fields f CROSS JOIN terms t
    WHERE f.name = ? AND t.field = f.id AND t.value = ?"""
_NEW_FIELD = "INSERT INTO fields SELECT ?, coalesce(max(id), 0) + 1 FROM fields"
_NEW_MARK = "INSERT INTO terms SELECT id, ?, '', 0 FROM fields WHERE name = ?"
_MOVE_MARK = "UPDATE terms SET entity = ? WHERE field = ? AND value = ?"
_ADD = "INSERT INTO terms VALUES (?, ?, '', ?) ON CONFLICT DO NOTHING"
_WRITTEN = """SELECT seq, doc FROM entities WHERE id IN (
    SELECT entity FROM records WHERE seq > ? AND seq <= ? AND event IN ('created', 'updated'))"""
_RECENT = """SELECT e.seq FROM records r CROSS JOIN entities e
    WHERE r.seq > ? AND r.event IN ('created', 'updated') AND e.id = r.entity"""
_HOLDERS = """SELECT e.seq FROM terms t CROSS JOIN entities e
    WHERE t.field = ? AND t.value IN (*) AND e.seq = t.entity"""
