"""What a graph holds. Everything is plain JSON, so it crosses processes and stores unchanged."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, Protocol, TypedDict, TypeVar

from ontobus.rules.spelling import kind_of as kind_of
from ontobus.rules.values import equal, same
from ontobus.support import limits
from ontobus.support.clock import seconds_now, time_text
from ontobus.support.errors import InvalidInput, NotFound
from ontobus.support.jsontext import Json, digest, key_sorted


class EntityData(TypedDict):
    """An entity. Its times are None where the log has none, or the caller may not see them."""

    id: str
    type: str
    properties: Json
    created: str | None
    updated: str | None


RelationData = TypedDict("RelationData", {"from": str, "rel": str, "to": str, "properties": Json})
T = TypeVar("T")
Triple = tuple[str, str, str]
Direction = Literal["outgoing", "incoming"]

BOTH_DIRECTIONS: tuple[Direction, ...] = ("outgoing", "incoming")
ANY_TYPE = "*"
OBSERVATIONS = "observations"
"""The property that holds the memory server's observations. Its items merge across branches."""


class View(Protocol):
    """A graph at one moment. Callers never change what it returns."""

    def ahead(self, items: Iterable[T], needs: Callable[[T], Iterable[Any]]) -> Iterator[T]:
        """The same items. A store may look up what they `need`, ids, values and triples, for many at once."""

    def get(self, entity_id: str) -> EntityData | None: ...

    def entities(self, type_name: str | None = None) -> Iterator[EntityData]:
        """In order of creation."""

    def having(self, name: str, value: Any, type_name: str | None = None) -> Iterator[EntityData]:
        """The entities whose property `name` is `equal` to `value`, or is a list with such an item."""

    def having_all(self, values: Json, type_name: str) -> Iterator[EntityData]:
        """As `having` for each of several properties. It costs by the rarest value."""

    def relation(self, triple: Triple) -> RelationData | None: ...

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        """In order of creation, dangling ones too."""

    def links(
        self, entity_id: str, direction: Direction, rel: str | None, far_type: str | None
    ) -> Iterator[RelationData]:
        """As `relations`, in any order and only as far as they are read.

        Those whose far end is not of `far_type` need not be among them.
        """

    def all_relations(self) -> Iterator[RelationData]: ...


def triple_of(relation: Mapping[str, Any]) -> Triple:
    return relation["from"], relation["rel"], relation["to"]


def far_end(relation: RelationData, direction: Direction) -> str:
    return relation["to"] if direction == "outgoing" else relation["from"]


def holds(stored: Any, value: Any) -> bool:
    """Whether a property is `equal` to `value`, or is a list with such an item."""
    return equal(stored, value) or (isinstance(stored, list) and any(equal(item, value) for item in stored))


def holds_all(properties: Json, values: Json) -> bool:
    return all(holds(properties.get(name), value) for name, value in values.items())


def ends_of(relation: Mapping[str, Any]) -> tuple[str, str]:
    return relation["from"], relation["to"]


def listed(value: Any) -> list[Any]:
    """A property's items, if it is a list, and otherwise the value alone."""
    return value if isinstance(value, list) else [value]


def stored_observations(properties: Json) -> list[Any]:
    """The items of the observations property, which may be absent or hold a single value."""
    value = properties.get(OBSERVATIONS)
    return [] if value is None else listed(value)


def ids_in(ref: Any) -> list[str]:
    """The ids that a ref property holds."""
    return [item for item in listed(ref) if isinstance(item, str)]


def changed_names(before: Json, after: Json) -> list[str]:
    changed = [name for name, value in after.items() if name not in before or not same(before[name], value)]
    return changed + [name for name in before if name not in after]


def version_of(entity: EntityData) -> str:
    """A hash of an entity's content, so it survives a rebuilt index and notices an edit made by hand."""
    return digest(key_sorted(entity), 8)


def new_entity_id(type_name: str) -> str:
    return f"{type_name.lower()[:4]}_{os.urandom(8).hex()}"


def too_many_operations() -> InvalidInput:
    return InvalidInput(
        f"the operations are over the limit of {limits.OPERATIONS:,} in one transaction",
        fix="split them over several transactions",
    )


def not_found(entity_id: str, fix: str | None = None) -> NotFound:
    return NotFound(f"Entity not found: {entity_id}", fix=fix)


def now() -> str:
    return time_text(seconds_now())
