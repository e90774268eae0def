"""Questions about a set of entities, answered in order of creation."""

from collections.abc import Iterable

from ontobus.graph.model import RelationData
from ontobus.graph.tables.database import key, load, rows_among
from ontobus.graph.tables.view import StoredView


def relations_touching(view: StoredView, entity_ids: Iterable[str]) -> list[RelationData]:
    """Those with either end among the ids: each once, in order of creation, dangling ones too."""
    database, keys = view._database, set(map(key, entity_ids))
    database.settle(None)
    found: dict[int, str] = {}
    for end in ("source", "target"):
        found.update(rows_among(database, f"SELECT seq, doc FROM relations WHERE {end} IN (*)", keys))
    return [load(found[seq]) for seq in sorted(found)]


def in_order_of_creation(view: StoredView, entity_ids: list[str]) -> list[str]:
    if len(entity_ids) < 2:
        return entity_ids
    view._database.settle(None)
    sql = "SELECT id, seq FROM entities WHERE id IN (*)"
    seqs: dict[str, int] = dict(rows_among(view._database, sql, map(key, entity_ids)))
    return sorted(entity_ids, key=lambda entity_id: seqs.get(key(entity_id), 0))
