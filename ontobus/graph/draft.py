"""A graph as it would be after some changes, without touching the stored one."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ontobus.graph.model import (
    Direction,
    EntityData,
    RelationData,
    T,
    Triple,
    View,
    holds_all,
    kind_of,
    triple_of,
)
from ontobus.rules.values import comparable
from ontobus.support.jsontext import Json, key_sorted


class Draft:
    """A View laid over `before`. It remembers what it read, so it lives no longer than that moment."""

    def __init__(self, before: View) -> None:
        self.before = before
        self.changed: dict[str, EntityData | None] = {}
        """Each entity that was put, and None for each that was removed."""
        self.restored: set[str] = set()
        """Those of them that come back from a deletion, and so are not new."""
        self.linked: dict[Triple, RelationData] = {}
        self.unlinked: set[Triple] = set()
        self._prior: dict[str, EntityData | None] = {}
        self._ends: dict[tuple[str, Direction], dict[Triple, None]] = {}
        # Without it, a look-up for each of n steps would pass over all n changed entities.
        self._by_value: dict[str, dict[Any, dict[str, None]]] = {}

    def prior(self, entity_id: str) -> EntityData | None:
        """The entity as it is without these changes."""
        if entity_id not in self._prior:
            self._prior[entity_id] = self.before.get(entity_id)
        return self._prior[entity_id]

    def preload(self, priors: dict[str, EntityData | None]) -> None:
        """Take what `before` holds for some ids, which the caller has fetched in bulk."""
        self._prior |= priors

    def put(self, entity: EntityData, *, fresh_id: bool = False) -> None:
        """Add or replace an entity. `fresh_id` says that its id was just drawn, so needs no look-up."""
        self.changed[entity["id"]] = entity
        if fresh_id:
            self._prior[entity["id"]] = None
        for name in self._by_value:
            self._note_values(name, entity)

    def remove(self, entity_id: str) -> None:
        self.changed[entity_id] = None

    def link(self, relation: RelationData) -> None:
        triple = triple_of(relation)
        self.linked[triple] = relation
        self.unlinked.discard(triple)
        self._ends.setdefault((triple[0], "outgoing"), {})[triple] = None
        self._ends.setdefault((triple[2], "incoming"), {})[triple] = None

    def unlink(self, triple: Triple) -> None:
        self.linked.pop(triple, None)
        self.unlinked.add(triple)

    def absorb(self, later: "Draft") -> None:
        """Take over the changes of a draft that was laid over this one."""
        for entity_id, entity in later.changed.items():
            if entity is None:
                self.remove(entity_id)
            else:
                self.put(entity)
        for triple in later.unlinked:
            self.unlink(triple)
        for relation in later.linked.values():
            self.link(relation)

    def ahead(self, items: Iterable[T], needs: Callable[[T], Iterable[Any]]) -> Iterator[T]:
        if isinstance(items, list) and len(items) < 2:
            return iter(items)
        return self.before.ahead(items, needs)

    def get(self, entity_id: str) -> EntityData | None:
        return self.changed[entity_id] if entity_id in self.changed else self.prior(entity_id)

    def entities(self, type_name: str | None = None) -> Iterator[EntityData]:
        yield from (entity for entity in self.before.entities(type_name) if entity["id"] not in self.changed)
        yield from filter(_of_type(type_name), filter(None, self.changed.values()))

    def having(self, name: str, value: Any, type_name: str | None = None) -> Iterator[EntityData]:
        return self._with_changed(self.before.having(name, value, type_name), {name: value}, type_name)

    def having_all(self, values: Json, type_name: str) -> Iterator[EntityData]:
        return self._with_changed(self.before.having_all(values, type_name), values, type_name)

    def relation(self, triple: Triple) -> RelationData | None:
        if triple in self.unlinked:
            return None
        return self.linked.get(triple) or self.before.relation(triple)

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        found = {
            triple_of(relation): relation for relation in self.before.relations(entity_id, direction, rel)
        }
        for triple in self._ends.get((entity_id, direction), ()):
            if triple in self.linked and rel in (None, triple[1]):
                found[triple] = self.linked[triple]
        return [relation for triple, relation in found.items() if triple not in self.unlinked]

    def links(
        self, entity_id: str, direction: Direction, rel: str | None, far_type: str | None
    ) -> Iterator[RelationData]:
        for triple in self._ends.get((entity_id, direction), ()):
            if triple in self.linked and rel in (None, triple[1]):
                yield self.linked[triple]
        for relation in self.before.links(entity_id, direction, rel, far_type):
            if triple_of(relation) not in self.unlinked and triple_of(relation) not in self.linked:
                yield relation

    def all_relations(self) -> Iterator[RelationData]:
        for relation in self.before.all_relations():
            if triple_of(relation) not in self.unlinked and triple_of(relation) not in self.linked:
                yield relation
        yield from self.linked.values()

    def _with_changed(
        self, stored: Iterator[EntityData], values: Json, type_name: str | None
    ) -> Iterator[EntityData]:
        """The stored holders of the values that are unchanged, and then the changed ones."""
        yield from (entity for entity in stored if entity["id"] not in self.changed)
        for name in values.keys() - self._by_value.keys():
            self._by_value[name] = {}
            for entity in filter(None, self.changed.values()):
                self._note_values(name, entity)
        fewest = min(
            (self._by_value[name].get(_hashable(value), {}) for name, value in values.items()), key=len
        )
        for entity in filter(_of_type(type_name), filter(None, map(self.changed.get, fewest))):
            if holds_all(entity["properties"], values):
                yield entity

    def _note_values(self, name: str, entity: EntityData) -> None:
        value = entity["properties"].get(name)
        for item in [value, *value] if isinstance(value, list) else [value]:
            self._by_value[name].setdefault(_hashable(item), {})[entity["id"]] = None


def _hashable(value: Any) -> Any:
    value = comparable(value)
    return key_sorted(value) if isinstance(value, dict | list) else value


def _of_type(type_name: str | None) -> Callable[[EntityData], bool]:
    return lambda entity: type_name is None or kind_of(entity["type"]) == kind_of(type_name)
