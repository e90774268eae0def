"""The entities and relations as they are now."""

from collections.abc import Iterable, Iterator

from ontobus.graph.cells import key, load
from ontobus.graph.model import BOTH_DIRECTIONS, Direction, EntityData, RelationData, Triple, kind_of
from ontobus.graph.tables.database import Row, rows_among
from ontobus.graph.views.base import BaseView

ENTITY_ROWS = "SELECT id, seq, doc FROM entities WHERE id IN (*)"
"""The id, seq and document of entities. Look-ups with the same text share what is fetched ahead."""


class PresentView(BaseView):
    """Entities by their ids or types, and relations by their ends."""

    def get(self, entity_id: str) -> EntityData | None:
        rows = self._rows_of(ENTITY_ROWS, entity_id, about=())
        return load(rows[0][2]) if rows else None

    def get_many(self, entity_ids: Iterable[str]) -> dict[str, EntityData | None]:
        found: dict[str, EntityData | None] = dict.fromkeys(entity_ids)
        self._database.settle(())
        for (doc,) in rows_among(self._database, "SELECT doc FROM entities WHERE id IN (*)", map(key, found)):
            entity = load(doc)
            found[entity["id"]] = entity
        return found

    def entities(self, type_name: str | None = None) -> Iterator[EntityData]:
        if type_name is None:
            return self._docs("SELECT seq, doc FROM entities WHERE seq > ? ORDER BY seq LIMIT ?")
        sql = "SELECT seq, doc FROM entities WHERE kind = ? AND seq > ? ORDER BY seq LIMIT ?"
        return self._docs(sql, key(kind_of(type_name)))

    def one_of_each_type(self) -> list[EntityData]:
        # Each step leaps to the next kind in the index, so it costs by the types and not by the entities.
        sql = """WITH RECURSIVE kinds (kind) AS (SELECT min(kind) FROM entities UNION ALL
            SELECT (SELECT min(e.kind) FROM entities e WHERE e.kind > k.kind) FROM kinds k
            WHERE k.kind IS NOT NULL)
            SELECT (SELECT doc FROM entities e WHERE e.kind = k.kind ORDER BY e.kind, e.seq LIMIT 1)
            FROM kinds k WHERE k.kind IS NOT NULL"""
        return [load(doc) for (doc,) in self._rows(sql)]

    def relation(self, triple: Triple) -> RelationData | None:
        rows = self._relation_rows(triple)
        return load(rows[0][1]) if rows else None

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        return [load(doc) for _, _, doc in sorted(self._relations_at(entity_id, direction, rel))]

    def relations_at_either_end(self, entity_id: str, rel: str | None) -> list[RelationData]:
        """Each once, oldest first, dangling ones too."""
        rows = {row for way in BOTH_DIRECTIONS for row in self._relations_at(entity_id, way, rel)}
        return [load(doc) for _, _, doc in sorted(rows)]

    def links(
        self, entity_id: str, direction: Direction, rel: str | None, far_type: str | None
    ) -> Iterator[RelationData]:
        from ontobus.graph.tables import links

        self._database.settle([entity_id])
        return map(load, links.docs(self._database, entity_id, direction, rel, far_type))

    def relations_touching(self, entity_ids: Iterable[str]) -> list[RelationData]:
        """The relations with an end among the ids: each once, oldest first, dangling ones too."""
        self._database.settle(None)
        keys = set(map(key, entity_ids))
        found: dict[int, str] = {}
        for end in ("source", "target"):
            sql = f"SELECT seq, doc FROM relations WHERE {end} IN (*)"
            found.update(rows_among(self._database, sql, keys))
        return [load(found[seq]) for seq in sorted(found)]

    def in_order_of_creation(self, entity_ids: list[str]) -> list[str]:
        if len(entity_ids) < 2:
            return entity_ids
        self._database.settle(None)
        sql = "SELECT id, seq FROM entities WHERE id IN (*)"
        seqs: dict[str, int] = dict(rows_among(self._database, sql, map(key, entity_ids)))
        return sorted(entity_ids, key=lambda entity_id: seqs.get(key(entity_id), 0))

    def all_relations(self) -> Iterator[RelationData]:
        return self._docs("SELECT seq, doc FROM relations WHERE seq > ? ORDER BY seq LIMIT ?")

    def counts(self) -> tuple[int, int]:
        """How many entities and relations there are."""
        return self._rows("SELECT (SELECT count(*) FROM entities), (SELECT count(*) FROM relations)")[0]

    def linked_at(self, triple: Triple) -> int | None:
        """The number of the record that made a relation. None if there is no such relation."""
        rows = self._relation_rows(triple)
        return rows[0][0] if rows else None

    def _relation_rows(self, triple: Triple) -> list[Row]:
        rows = self._ahead.relation(triple) if self._ahead else None
        if rows is not None:
            return rows
        sql = "SELECT seq, doc FROM relations WHERE source = ? AND rel = ? AND target = ?"
        return self._rows(sql, *map(key, triple), about=triple[:1])

    def _relations_at(self, entity_id: str, direction: Direction, rel: str | None) -> list[Row]:
        end = "source" if direction == "outgoing" else "target"
        of_rel, rels = ("", []) if rel is None else ("rel = ? AND ", [key(rel)])
        sql = f"SELECT {end}, seq, doc FROM relations WHERE {of_rel}{end} IN (*)"
        return self._rows_of(sql, entity_id, *rels, about=[entity_id])
