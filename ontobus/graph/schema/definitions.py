"""A schema once it is read: one shape, however it was written, and plain JSON, so that it can be cached."""

from typing import Any, Literal, TypedDict

from ontobus.support.jsontext import Json

Enforcement = Literal["block", "warn", "log"]


class Origin(TypedDict):
    """Where something was declared, and what follows from breaking it."""

    enforcement: Enforcement
    path: str | None
    line: int | None
    builtin: bool
    message: str | None


class Property(TypedDict, total=False):
    """A property's definition. With `is_list`, the type, enum, bounds and pattern are each item's."""

    type: str
    is_list: bool
    refs: list[str]
    enum: list[Any]
    required: bool
    nullable: bool
    unique: bool
    default: Any
    minimum: float
    maximum: float
    min_length: int
    max_length: int
    pattern: str
    description: str
    lines: dict[str, int]
    """The line of its declaration, under "", and of each key above that was declared apart."""


class RuleDefinition(TypedDict):
    """A sentence that each entity of a type must meet."""

    text: str
    origin: Origin


class TypeDefinition(TypedDict):
    """A type of entity. `forbidden` names the properties that it may never hold."""

    name: str
    description: str | None
    properties: dict[str, Property]
    forbidden: list[str]
    rules: list[RuleDefinition]
    origin: Origin


class RelationDefinition(TypedDict):
    """A relation. No end types means any; `implied_by` holds [type, property] pairs."""

    from_types: list[str]
    to_types: list[str]
    cardinality: str
    cardinality_origin: Origin
    acyclic: Origin | None
    implied_by: list[list[str]]
    properties: dict[str, Property]
    origin: Origin


class Definitions(TypedDict):
    """A whole schema, with the built-in vocabulary under it."""

    types: dict[str, TypeDefinition]
    """By kind."""
    relations: dict[str, RelationDefinition]
    extends_builtin: bool
    free_form: bool
    """Whether an entity that holds only a name and observations may break the rules, with a warning."""
    only_warns: bool
    """Whether any write may."""
    counts_links: bool
    """Whether some rule does, so that a change of relations alone can break it."""
    findings: list[Any]
    error: Json | None


def no_definitions() -> Definitions:
    return Definitions(
        types={},
        relations={},
        extends_builtin=False,
        free_form=False,
        only_warns=False,
        counts_links=False,
        findings=[],
        error=None,
    )


def required_names(specs: dict[str, Property]) -> list[str]:
    return [name for name, spec in specs.items() if "required" in spec]
