"""Operations: the one form in which every front end asks for a change. A plan is a list of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ontobus.graph.model import ANY_TYPE, EntityData, too_many_operations
from ontobus.graph.records import Restoration
from ontobus.graph.where import parse_where
from ontobus.support import limits
from ontobus.support.errors import InvalidInput, is_syntax_error
from ontobus.support.jsontext import Json, is_longer_list, object_of, parse_json, plain_text
from ontobus.support.secrets import redact
from ontobus.support.wording import closest


class Operation(NamedTuple):
    """One change that is asked for. `_KEYS` says which fields each `op` uses."""

    op: str
    id: str = ""
    type: str = ""
    properties: Json = {}  # noqa: RUF012 (never changed in place)
    match: Json = {}  # noqa: RUF012
    unset: tuple[str, ...] = ()
    if_version: str = ""
    source: str = ""
    rel: str = ""
    target: str = ""
    dangling: bool = False
    name: str = ""
    original: EntityData | None = None
    """For `import` and `revert`, and never from a plan: the entity to store as it is, with its own times."""
    restores: Restoration | None = None
    """For `revert`: that the original is a deleted entity, which comes back."""
    may_be_partial: bool = False
    """For a memory file's store, and never from a plan: the record may carry only the new observations."""


# For each op, the keys that it needs, and those that it may have.
_KEYS = {
    "create": (("type",), ("properties", "id", "name")),
    "ensure": (("type", "match"), ("properties", "id", "name")),
    "update": (("id",), ("properties", "unset", "if_version", "name")),
    "delete": (("id",), ("if_version",)),
    "relate": (("from", "rel", "to"), ("properties", "dangling")),
    "unrelate": (("from", "rel", "to"), ()),
}
_FIELDS = {"from": "source", "to": "target"}


def parse_operations(plan: Any) -> list[Operation]:
    if not isinstance(plan, list):
        raise InvalidInput("a plan must be a list of steps", fix='write it like [{"op": "create", …}]')
    if len(plan) > limits.OPERATIONS:
        raise too_many_operations()
    operations = []
    names = set()
    for number, step in enumerate(plan, 1):
        try:
            operation = _operation(step)
            if operation.name and operation.name in names:
                raise InvalidInput(f"the name {operation.name} labels an earlier step too")
        except InvalidInput as error:
            error.step = number
            raise
        names.add(operation.name)
        operations.append(operation)
    return operations


def _operation(step: Any) -> Operation:
    op = step.get("op") if isinstance(step, dict) else None
    if not isinstance(op, str) or op not in _KEYS:
        close = closest(op, _KEYS) if isinstance(op, str) else None
        raise InvalidInput(
            f"a step must be an object whose op is one of {', '.join(_KEYS)}",
            fix=close and f'did you mean "{close}", spelled just so?',
        )
    needed, optional = _KEYS[op]
    fields: Json = {}
    for key, value in step.items():
        if key in needed or key in optional:
            if value is not None:
                read = _READERS.get(key) or text_of
                fields[_FIELDS.get(key, key)] = read(value, key)
        elif key != "op":
            raise InvalidInput(
                f"{op} takes no {redact(str(key))[:40]!r}", fix=f"use {', '.join(needed + optional)}"
            )
    for key in needed:
        if not fields.get(_FIELDS.get(key, key)):
            raise InvalidInput(f"{op} needs {key}, and it can't be empty")
    operation = Operation(op, **fields)
    if operation.unset and any(name in operation.properties for name in operation.unset):
        raise InvalidInput("a property can't be both set and unset")
    if operation.type != operation.type.strip():
        raise InvalidInput("a type's name can't begin or end with white space")
    if operation.type == ANY_TYPE:
        raise InvalidInput('"*" stands for every type, so no entity can have it')
    return operation


def text_of(value: Any, what: str) -> str:
    if not isinstance(value, str):
        fix = "pass its .id" if hasattr(value, "id") else "put it in quotes"
        raise InvalidInput(f"{what} must be text, not {type(value).__name__}", fix=fix)
    if not value.strip():
        raise InvalidInput(f"{what} can't be empty")
    return value if type(value) is str else plain_text(value)


def match_of(value: Any, what: str) -> Json:
    """The values that `ensure` looks for. It also creates them, so a filter's operator is refused."""
    match = object_of(value, what)
    if any(test.operator != "$eq" or test.operand != match[test.name] for test in parse_where(match).tests):
        raise InvalidInput(
            "ensure matches exact values, and takes no operator", fix="query first, then create"
        )
    return match


def _names(value: Any, what: str) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(name, str) for name in value):
        raise InvalidInput(f"{what} must be a list of property names")
    return tuple(value)


def _flag(value: Any, what: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{what} must be true or false")
    return value


_READERS: dict[str, Callable[[Any, str], Any]] = {
    "properties": object_of,
    "match": match_of,
    "unset": _names,
    "dangling": _flag,
}


def with_ids(operation: Operation, ids: dict[str, str | None]) -> Operation:
    """Put ids in place of values that are exactly `$name`. A label whose step is yet to come is None."""

    def swap(value: Any) -> Any:
        if isinstance(value, list):
            return [swap(item) for item in value]
        if isinstance(value, dict):
            return {key: swap(item) for key, item in value.items()}
        if not isinstance(value, str) or not value.startswith("$") or value[1:] not in ids:
            return value
        if ids[value[1:]] is None:
            raise InvalidInput(f"{value} is used before the step that it names", fix="put that step first")
        return ids[value[1:]]

    fields = ("id", "source", "target", "properties", "match")
    return operation._replace(**{field: swap(getattr(operation, field)) for field in fields})


def parse_plan_text(text: str, what: str) -> Any:
    """A plan as people write it: JSON, or else YAML. `what` is its name, and one ending in .json is JSON."""
    if not text or text.isspace():
        raise InvalidInput(f"{what} is empty", fix='write it like [{"op": "create", …}]')
    if is_longer_list(text, limits.OPERATIONS):
        raise too_many_operations()
    try:
        return parse_json(text, what)
    except InvalidInput as not_json:
        # YAML would fail on deep or huge JSON as well, only more slowly.
        if not is_syntax_error(not_json) or what.lower().endswith(".json"):
            raise
        from ontobus.graph.yaml_plans import parse_yaml_plan

        try:
            return parse_yaml_plan(text, what)
        except InvalidInput as not_yaml:
            looks_like_json = is_syntax_error(not_yaml) and text.lstrip().startswith(("[", "{"))
            raise (not_json if looks_like_json else not_yaml) from None
