"""Filters on an entity's properties, and the ordering of results."""

import heapq
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ontobus.graph.model import EntityData, holds
from ontobus.rules.values import order, same, sort_key
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, plain_copy


def _contains(stored: Any, wanted: Any) -> bool:
    if isinstance(stored, str) and isinstance(wanted, str):
        return wanted in stored
    return isinstance(stored, list) and holds(stored, wanted)


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": same,
    "$ne": lambda stored, wanted: not same(stored, wanted),
    "$gt": lambda stored, wanted: order(stored, wanted) == 1,
    "$gte": lambda stored, wanted: order(stored, wanted) in (0, 1),
    "$lt": lambda stored, wanted: order(stored, wanted) == -1,
    "$lte": lambda stored, wanted: order(stored, wanted) in (-1, 0),
    "$in": lambda stored, wanted: any(same(stored, option) for option in wanted),
    "$contains": _contains,
    "$exists": lambda stored, wanted: (stored is not None) == wanted,
}
LOWER_BOUNDS = ("$gt", "$gte")
UPPER_BOUNDS = ("$lt", "$lte")


class Test(NamedTuple):
    """One comparison in a filter, such as `due $lt "2026-01-01"`."""

    name: str
    operator: str
    operand: Any


class Where(NamedTuple):
    """Tests that must all pass. An absent property is null."""

    tests: tuple[Test, ...] = ()

    @classmethod
    def equal_to(cls, values: Json) -> "Where":
        return cls(tuple(Test(name, "$eq", value) for name, value in values.items()))

    def matches(self, properties: Json) -> bool:
        for name, operator, operand in self.tests:
            if not _OPERATORS[operator](properties.get(name), operand):
                return False
        return True


def parse_where(where: Any) -> Where:
    if where is None:
        return Where()
    if not isinstance(where, dict):
        raise InvalidInput("a filter must be a JSON object", fix='write it like {"status": "open"}')
    tests = []
    for name, wanted in plain_copy(where, "the filter").items():
        if name in (*_OPERATORS, "$and", "$or", "$not"):
            raise InvalidInput(f"{name} can't stand at the top of a filter", fix='write {"due": {"$lt": …}}')
        if isinstance(wanted, dict) and any(key.startswith("$") for key in wanted):
            tests += [_checked(Test(name, operator, operand)) for operator, operand in wanted.items()]
        else:
            tests.append(Test(name, "$eq", wanted))
    return Where(tuple(tests))


def _checked(test: Test) -> Test:
    if test.operator not in _OPERATORS:
        raise InvalidInput(f"the filter has no operator {test.operator}", fix=f"use {' '.join(_OPERATORS)}")
    if test.operator == "$in" and not isinstance(test.operand, list):
        raise InvalidInput(f"$in on {test.name} takes a list")
    if test.operator == "$exists" and not isinstance(test.operand, bool):
        raise InvalidInput(f"$exists on {test.name} takes true or false")
    if test.operator in LOWER_BOUNDS + UPPER_BOUNDS and sort_key(test.operand) is None:
        raise InvalidInput(f"{test.operator} on {test.name} takes a number, a time or text")
    return test


def ordered(entities: Iterable[EntityData], by: str, most: int | None) -> list[EntityData]:
    """Sort by a property, downwards for `-NAME` or `NAME:desc`. Entities without it come last either way."""
    downwards = by.startswith("-") or by.endswith(":desc")
    name = by.removeprefix("-").removesuffix(":desc").removesuffix(":asc")
    if not name:
        raise InvalidInput("the order names no property", fix="write NAME, or NAME:desc")

    def place(entity: EntityData) -> tuple[Any, ...]:
        value = entity["properties"].get(name, entity.get(name))
        key = sort_key(int(value) if isinstance(value, bool) else value)
        return ((key is None) != downwards, *(key or ()))

    if most is None:
        return sorted(entities, key=place, reverse=downwards)
    first = heapq.nlargest if downwards else heapq.nsmallest
    return first(most, entities, key=place)
