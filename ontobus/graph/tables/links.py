"""An entity's relations, a few at a time, for callers that stop once they have seen enough."""

from collections.abc import Iterator

from ontobus.graph.cells import key
from ontobus.graph.model import Direction, kind_of
from ontobus.graph.tables.database import PAGE, Database

_FIRST_PAGE = 4


def docs(
    database: Database, entity_id: str, direction: Direction, rel: str | None, far_type: str | None
) -> Iterator[str]:
    """In the order of an index. With `far_type`, without those whose far end is stored with another type."""
    near, far = ("source", "target") if direction == "outgoing" else ("target", "source")
    tests, values = [f"l.{near} = ?"], [key(entity_id)]
    if rel is not None:
        tests.append("l.rel = ?")
        values.append(key(rel))
    if far_type is not None:
        tests.append(f"coalesce((SELECT e.kind = ? FROM entities e WHERE e.id = l.{far}), TRUE)")
    kinds = [] if far_type is None else [key(kind_of(far_type))]
    onwards = f"(l.rel, l.{far}) > (?, ?)" if rel is None else f"l.{far} > ?"
    after: list[str] = []
    size = _FIRST_PAGE
    while True:
        where = " AND ".join([*tests, onwards] if after else tests)
        sql = f"SELECT l.rel, l.{far}, l.doc FROM relations l WHERE {where} ORDER BY l.rel, l.{far} LIMIT ?"
        rows = database.rows(sql, [*values, *kinds, *after, size])
        yield from (doc for _, _, doc in rows)
        if len(rows) < size:
            return
        after, size = list(rows[-1][:2] if rel is None else rows[-1][1:2]), min(8 * size, PAGE)
