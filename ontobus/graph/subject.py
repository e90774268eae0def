"""An entity in a graph, as conditions and schema rules see it."""

from collections.abc import Iterator, Mapping
from typing import Any

from ontobus.graph.model import BOTH_DIRECTIONS, EntityData, View, far_end, kind_of, listed
from ontobus.rules.tree import is_blank
from ontobus.rules.values import equal

Refs = Mapping[str, tuple[str, ...]]


class EntitySubject:
    """An entity for rules to test. `refs` gives the types that each ref may name; none means any."""

    def __init__(self, view: View, entity: EntityData, refs: Refs) -> None:
        self.view = view
        self.entity = entity
        self.refs = refs

    def value(self, field: str) -> Any:
        """A property's value. `id` is the entity's own, unless it has a property of that name."""
        return self.entity["properties"].get(field, self.entity["id"] if field == "id" else None)

    def present(self, field: str) -> bool:
        return self.counts_as_present(field, self.value(field))

    def counts_as_present(self, field: str, value: Any) -> bool:
        """Whether a value is not blank and, in a ref, each id names an entity of the right type."""
        if is_blank(value):
            return False
        if field not in self.refs:
            return True
        types = self.refs[field]
        return all(isinstance(item, str) and is_one_of(self.view.get(item), types) for item in listed(value))

    def links(self, type: str | None, rel: str | None, enough: int) -> int:
        counted: set[str] = set()
        for direction in BOTH_DIRECTIONS:
            relations = self.view.links(self.entity["id"], direction, rel, type)
            for end in (far_end(relation, direction) for relation in relations):
                other = self.view.get(end)
                if other and is_one_of(other, (type,) if type else ()) and self.counts(other):
                    counted.add(end)
                if len(counted) >= enough:
                    return len(counted)
        return len(counted)

    def counts(self, other: EntityData) -> bool:
        """Whether an entity counts as a link's end, and for the existence of its type."""
        return True

    def unique(self, field: str) -> bool:
        return next(self.twins(field), None) is None

    def twins(self, field: str) -> Iterator[EntityData]:
        """The other entities of its type with the same value. A blank value has none."""
        value = self.value(field)
        if not is_blank(value):
            for other in self.view.having(field, value, self.entity["type"]):
                if other["id"] != self.entity["id"] and equal(other["properties"].get(field), value):
                    yield other

    def type_exists(self) -> bool:
        return any(map(self.counts, self.view.entities(self.entity["type"])))


def is_one_of(entity: EntityData | None, type_names: tuple[str, ...]) -> bool:
    """Whether the entity exists and has one of the types. With none given, any will do."""
    return entity is not None and (not type_names or kind_of(entity["type"]) in map(kind_of, type_names))
