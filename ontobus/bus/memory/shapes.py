"""Checks on the memory tools' arguments. Unknown keys are dropped, as the memory server drops them."""

from collections.abc import Callable
from typing import Any

from ontobus.graph.model import ANY_TYPE
from ontobus.graph.operations import text_of
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json

Shape = Callable[[Any, str], Any]
"""Given a value and what errors call it, gives the checked value."""


def any_text(value: Any, what: str) -> str:
    """Text, which may be empty: looking for that finds nothing, and an observation may be empty."""
    return value if isinstance(value, str) else text_of(value, what)


def type_name(value: Any, what: str) -> str:
    """A type's name, trimmed: the memory server stores white space around one, and no commit takes it."""
    name = text_of(value, what).strip()
    if name == ANY_TYPE:
        raise InvalidInput(f'{what} can\'t be "*", which stands for every type')
    return name


def optional(shape: Shape) -> Shape:
    return lambda value, what: None if value is None else shape(value, what)


def list_of(shape: Shape) -> Shape:
    def check(values: Any, what: str) -> list[Any]:
        if not isinstance(values, list):
            raise InvalidInput(f"{what} must be a list", fix="write it like […], even for one item")
        return [shape(value, f"{what}[{position}]") for position, value in enumerate(values)]

    return check


def object_with(shapes: dict[str, Shape]) -> Shape:
    def check(value: Any, what: str) -> Json:
        if not isinstance(value, dict) or not value.keys() >= shapes.keys():
            raise InvalidInput(f"{what} must be an object with {', '.join(shapes)}")
        return {name: shape(value[name], f"{what}.{name}") for name, shape in shapes.items()}

    return check


TEXTS = list_of(any_text)
ENTITY = object_with({"name": text_of, "entityType": type_name, "observations": TEXTS})
RELATION = object_with({"from": text_of, "to": text_of, "relationType": text_of})
