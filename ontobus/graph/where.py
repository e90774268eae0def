"""Filters on an entity's properties, and the ordering of results."""

import heapq
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ontobus.graph.model import EntityData, holds, now
from ontobus.rules.spelling import composed
from ontobus.rules.values import comparable, equal, order, same, sort_key
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, plain_copy
from ontobus.support.secrets import masked


def _contains(stored: Any, wanted: Any) -> bool:
    if isinstance(stored, str) and isinstance(wanted, str):
        return composed(wanted) in composed(stored)
    return isinstance(stored, list) and holds(stored, wanted)


def _is_among(stored: Any, options: list[Any]) -> bool:
    stored = comparable(stored)
    return any(same(stored, comparable(option)) for option in options)


OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": equal,
    "$ne": lambda stored, wanted: not equal(stored, wanted),
    "$gt": lambda stored, wanted: order(stored, wanted) == 1,
    "$gte": lambda stored, wanted: order(stored, wanted) in (0, 1),
    "$lt": lambda stored, wanted: order(stored, wanted) == -1,
    "$lte": lambda stored, wanted: order(stored, wanted) in (-1, 0),
    "$in": _is_among,
    "$contains": _contains,
    "$exists": lambda stored, wanted: (stored is not None) == wanted,
}
LOWER_BOUNDS = ("$gt", "$gte")
UPPER_BOUNDS = ("$lt", "$lte")
RANGE_OPERATORS = LOWER_BOUNDS + UPPER_BOUNDS
OWN_FIELDS = ("id", "created", "updated")
"""What a query can test of an entity itself, where it has no property of that name."""
NOW = "now"


class Test(NamedTuple):
    """One comparison in a filter, such as `due $lt "2026-01-01"`."""

    name: str
    operator: str
    operand: Any

    @property
    def options(self) -> list[Any]:
        """The values that it compares with: the items of an `$in`, or else its operand."""
        return self.operand if self.operator == "$in" else [self.operand]

    @property
    def compares_with_now(self) -> bool:
        return self.operator in RANGE_OPERATORS and self.operand == NOW

    @property
    def reaches_own_field(self) -> bool:
        """Whether it may test the entity itself. `$exists`, `$ne` and null only ever test a property."""
        return (
            self.name in OWN_FIELDS and self.operator not in ("$exists", "$ne") and self.operand is not None
        )

    def passes(self, entity: EntityData) -> bool:
        passes, properties = OPERATORS[self.operator], entity["properties"]
        if passes(properties.get(self.name), self.operand):
            return True
        if self.name in properties or not self.reaches_own_field:
            return False
        # Two spellings of an id are two ids.
        if self.name == "id" and self.operator in ("$eq", "$in"):
            return entity["id"] in self.options
        return passes(entity.get(self.name), self.operand)


class Where(NamedTuple):
    """Tests that must all pass. An absent property is null."""

    tests: tuple[Test, ...] = ()

    @classmethod
    def equal_to(cls, values: Json) -> "Where":
        return cls(tuple(Test(name, "$eq", value) for name, value in values.items()))

    def as_of_now(self) -> "Where":
        """The filter with the present time in place of each `now` that bounds a range."""
        time = now()
        tests = (test._replace(operand=time) if test.compares_with_now else test for test in self.tests)
        return Where(tuple(tests))

    def matches_entity(self, entity: EntityData) -> bool:
        """Whether an entity passes as it is. A test can also reach its own id and times."""
        return all(test.passes(entity) for test in self.tests)

    @property
    def names(self) -> frozenset[str]:
        """The properties that it tests."""
        return frozenset(test.name for test in self.tests)

    def matches(self, properties: Json) -> bool:
        """Whether stored values pass. Skills write their contracts' filters, so a secret is its mask."""
        for name, operator, operand in self.tests:
            if not OPERATORS[operator](masked(properties.get(name)), operand):
                return False
        return True


def parse_where(where: Any) -> Where:
    if where is None:
        return Where()
    if not isinstance(where, dict):
        raise InvalidInput("a filter must be a JSON object", fix='write it like {"status": "open"}')
    tests = []
    for name, wanted in plain_copy(where, "the filter").items():
        if name in (*OPERATORS, "$and", "$or", "$not"):
            raise InvalidInput(f"{name} can't stand at the top of a filter", fix='write {"due": {"$lt": …}}')
        if isinstance(wanted, dict) and any(key.startswith("$") for key in wanted):
            tests += [_checked(Test(name, operator, operand)) for operator, operand in wanted.items()]
        else:
            tests.append(Test(name, "$eq", wanted))
    return Where(tuple(tests))


def _checked(test: Test) -> Test:
    if test.operator not in OPERATORS:
        raise InvalidInput(f"the filter has no operator {test.operator}", fix=f"use {' '.join(OPERATORS)}")
    if test.operator == "$in" and not isinstance(test.operand, list):
        raise InvalidInput(f"$in on {test.name} takes a list")
    if test.operator == "$exists" and not isinstance(test.operand, bool):
        raise InvalidInput(f"$exists on {test.name} takes true or false")
    if test.operator in RANGE_OPERATORS and sort_key(test.operand) is None:
        raise InvalidInput(f"{test.operator} on {test.name} takes a number, a time or text")
    return test


def order_name(by: str) -> str:
    """The property that an order names."""
    return by.removeprefix("-").removesuffix(":desc").removesuffix(":asc")


class Order:
    """Sorting by a property, downwards for `-NAME` or `NAME:desc`. Entities without it always come last."""

    def __init__(self, by: str) -> None:
        self.downwards = by.startswith("-") or by.endswith(":desc")
        self._name = order_name(by)
        if not self._name:
            raise InvalidInput("the order names no property", fix="write NAME, or NAME:desc")

    def place(self, entity: EntityData) -> tuple[Any, ...]:
        value = entity["properties"].get(self._name, entity.get(self._name))
        key = sort_key(int(value) if isinstance(value, bool) else value)
        return ((key is None) != self.downwards, *(key or ()))

    def sorted(self, entities: Iterable[EntityData], most: int | None = None) -> list[EntityData]:
        if most is None:
            return sorted(entities, key=self.place, reverse=self.downwards)
        first = heapq.nlargest if self.downwards else heapq.nsmallest
        return first(most, entities, key=self.place)
