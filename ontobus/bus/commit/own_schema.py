"""Holds a transaction to its skill's own schema.

The skill writes that schema, so it is tested only on what the skill may read or write. Otherwise a rule
would be a way to ask about anything.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ontobus.bus.guard.guard import Guard
from ontobus.graph.draft import Draft
from ontobus.graph.model import Direction, EntityData, RelationData, T, Triple, View
from ontobus.graph.schema import Schema, Violation, check_changes
from ontobus.graph.schema.violation import MaySee
from ontobus.support.jsontext import Json


def own_violations(schemas: Sequence[Schema], draft: Draft, guard: Guard, may_see: MaySee) -> list[Violation]:
    """Return the violations that a draft adds, as far as its skill can know."""
    before = _KnownGraph(draft.before, guard)
    known = Draft(before)
    known.preload({entity_id: guard.known_part(draft.prior(entity_id)) for entity_id in draft.changed})
    known.absorb(draft)
    known.changed = {entity_id: guard.known_part(entity) for entity_id, entity in draft.changed.items()}
    return [violation for schema in schemas for violation in check_changes(schema, known, may_see)]


class _KnownGraph:
    """A View of what a skill may read or write."""

    def __init__(self, view: View, guard: Guard) -> None:
        self._view = view
        self._guard = guard

    def ahead(self, items: Iterable[T], needs: Callable[[T], Iterable[Any]]) -> Iterator[T]:
        return self._view.ahead(items, needs)

    def get(self, entity_id: str) -> EntityData | None:
        return self._guard.known_part(self._view.get(entity_id))

    def entities(self, type_name: str | None = None) -> Iterator[EntityData]:
        return self._known(self._view.entities(type_name))

    def having(self, name: str, value: Any, type_name: str | None = None) -> Iterator[EntityData]:
        found = self._known(self._view.having(name, value, type_name))
        return (entity for entity in found if name in entity["properties"])

    def having_all(self, values: Json, type_name: str) -> Iterator[EntityData]:
        found = self._known(self._view.having_all(values, type_name))
        return (entity for entity in found if values.keys() <= entity["properties"].keys())

    def relation(self, triple: Triple) -> RelationData | None:
        relation = self._view.relation(triple)
        return relation if relation and self._has_known_ends(relation) else None

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        return list(filter(self._has_known_ends, self._view.relations(entity_id, direction, rel)))

    def links(
        self, entity_id: str, direction: Direction, rel: str | None, far_type: str | None
    ) -> Iterator[RelationData]:
        return filter(self._has_known_ends, self._view.links(entity_id, direction, rel, far_type))

    def all_relations(self) -> Iterator[RelationData]:
        return filter(self._has_known_ends, self._view.all_relations())

    def _known(self, entities: Iterable[EntityData]) -> Iterator[EntityData]:
        return filter(None, map(self._guard.known_part, entities))

    def _has_known_ends(self, relation: RelationData) -> bool:
        return bool(self.get(relation["from"]) and self.get(relation["to"]))
