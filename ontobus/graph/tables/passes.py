"""Builds an index on the entities in slices, between which writers have their turn.

Writers leave an unfinished index alone, for those of 0.1.0 don't know of it. So its pass first takes the
entities that there were when it began, and then those that later records wrote. How far it has come is stored
with each slice, so that any reader can go on with it.
"""

from typing import NamedTuple, Protocol

from ontobus.graph.cells import load
from ontobus.graph.tables.database import Database, Row, head, rows_among, slices
from ontobus.support.jsontext import compact

_UNFINISHED = "\x02unfinished "
"""Starts a name in `fields`, whose rest is the pass's `_Place`."""


class EntityIndex(Protocol):
    """The rows that one index has for entities."""

    name: str

    def begin(self, database: Database) -> None:
        """Make its table, if it needs one."""

    def add(self, database: Database, field: int, entities: list[Row]) -> None:
        """Add the rows of these entities, each given as its seq and document."""

    def remove(self, database: Database, field: int, seqs: list[int]) -> None:
        """Remove whatever rows these entities have."""


class _Place(NamedTuple):
    """How far the pass for an index has come."""

    name: str
    began: int
    """The last record when it began."""
    mark: int
    """The last seq that it has taken: an entity's up to `began`, and a record's after that."""


def field_of(database: Database, index: EntityIndex) -> int:
    """The index's number in `fields`. Its first use builds it."""
    field = _finished(database, index.name)
    if field is not None:
        return field
    with database.upkeep():
        sizes = slices(database)
        while field is None:
            size = next(sizes)
            field = _finished(database, index.name) or _take_slice(database, index, size)
    return field


def is_finished(name: str) -> bool:
    """Whether a name in `fields` is that of an index which writers keep up."""
    return not name.startswith(_UNFINISHED)


def _finished(database: Database, name: str) -> int | None:
    rows = database.rows("SELECT id FROM fields WHERE name = ?", (name,))
    return rows[0][0] if rows else None


def _take_slice(database: Database, index: EntityIndex, size: int) -> int | None:
    """Go on with the pass. Returns the index's number if that has finished it."""
    field, place = _resume(database, index)
    last = head(database)
    if place.mark < place.began:
        entities = database.rows(_ENTITIES, (place.mark, place.began, size))
        mark = entities[-1][0] if len(entities) == size else place.began
    else:
        mark = min(place.mark + size, last)
        entities = _written(database, index, field, place.mark, mark)
    index.add(database, field, entities)
    if mark == last:
        database.run(_RENAME, (index.name, field))
        return field
    database.run(_RENAME, (_UNFINISHED + compact(place._replace(mark=mark)), field))
    return None


def _resume(database: Database, index: EntityIndex) -> tuple[int, _Place]:
    """The number and place of the index's pass, which begins now if there is none."""
    fields = database.rows("SELECT name, id FROM fields")
    for name, field in fields:
        if not is_finished(name):
            place = _Place(*load(name.removeprefix(_UNFINISHED)))
            if place.name == index.name:
                return field, place
    field, place = max((field for _, field in fields), default=0) + 1, _Place(index.name, head(database), 0)
    database.run("INSERT INTO fields VALUES (?, ?)", (_UNFINISHED + compact(place), field))
    index.begin(database)
    return field, place


def _written(database: Database, index: EntityIndex, field: int, after: int, until: int) -> list[Row]:
    """Take out of the index the entities that some records wrote, and return those that are still there."""
    ids = {entity for (entity,) in database.rows(_WRITTEN, (after, until))}
    # An entity's seq is that of a record that created it.
    index.remove(database, field, [seq for (seq,) in rows_among(database, _CREATIONS, ids) if seq <= after])
    return [entity for entity in rows_among(database, _WITH_IDS, ids) if entity[0] <= until]


_RENAME = "UPDATE fields SET name = ? WHERE id = ?"
_ENTITIES = "SELECT seq, doc FROM entities WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
_WRITTEN = "SELECT entity FROM records WHERE seq > ? AND seq <= ? AND entity IS NOT NULL AND other IS NULL"
_CREATIONS = "SELECT seq FROM records WHERE entity IN (*) AND event = 'created'"
_WITH_IDS = "SELECT seq, doc FROM entities WHERE id IN (*)"
