"""The types and relations in force. Each is prepared when it is first asked for."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

from ontobus.graph.model import kind_of
from ontobus.graph.schema.definitions import Definitions, Origin, TypeDefinition, required_names
from ontobus.graph.schema.near_names import slipped_from
from ontobus.rules.tree import Rule
from ontobus.support.errors import SchemaViolation, error_from_json
from ontobus.support.findings import Finding
from ontobus.support.jsontext import Json, plain_copy


class EntityType:
    """A type's definition, arranged for checking."""

    def __init__(self, definition: TypeDefinition) -> None:
        self.name = definition["name"]
        self.origin = definition["origin"]
        self.properties = definition["properties"]
        specs = self.properties.items()
        self.required = required_names(self.properties)
        self.unique = [name for name, spec in specs if "unique" in spec]
        self.defaults = {name: spec["default"] for name, spec in specs if "default" in spec}
        self.refs = {name: tuple(spec["refs"]) for name, spec in specs if "refs" in spec}
        self.forbidden = {_plain(name): name for name in definition["forbidden"]}
        parsed = [(parse_rule(rule["text"], definition), rule["origin"]) for rule in definition["rules"]]
        self.rules: list[tuple[Rule, Origin]] = [(rule, origin) for rule, origin in parsed if rule]

    @property
    def is_enforced(self) -> bool:
        """Whether a write that breaks its properties is refused."""
        return self.origin["enforcement"] == "block"

    def line_of(self, name: str) -> int:
        """The line that declares a property, or else the type. For a built-in type, that of `extends`."""
        if name in self.properties and not self.origin["builtin"]:
            return self.properties[name]["lines"][""]
        return self.origin["line"] or 1


class Schema:
    """The types and relations in force in a workspace."""

    own: tuple["Schema", ...] = ()
    """A skill's own schemas, where this one takes them in."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.relations = definitions["relations"]
        self._types: dict[str, EntityType] = {}
        self._meant: dict[str, str | None] = {}

    @property
    def base(self) -> "Schema":
        """This schema without a skill's own."""
        return self

    @property
    def error(self) -> SchemaViolation | None:
        """Why the workspace's file can't be read. Then only the built-in vocabulary is here."""
        error = self.definitions["error"]
        return cast(SchemaViolation, error_from_json(error)) if error else None

    @cached_property
    def findings(self) -> list[Finding]:
        """What the file says that is not enforced."""
        return [Finding(*finding) for finding in self.definitions["findings"]]

    @cached_property
    def type_names(self) -> tuple[str, ...]:
        return tuple(definition["name"] for definition in self.definitions["types"].values())

    @cached_property
    def implied_relations(self) -> Mapping[str, tuple[tuple[str, str], ...]]:
        """For a relation, each (type, property) whose ids count as its edges, from the id to its holder."""
        return {
            rel: tuple((type_name, field) for type_name, field in relation["implied_by"])
            for rel, relation in self.relations.items()
            if relation["implied_by"]
        }

    def entity_type(self, type_name: str) -> EntityType | None:
        found = self._types.get(type_name)
        if found is None and (definition := self.definitions["types"].get(kind_of(type_name))):
            found = self._types[type_name] = EntityType(definition)
        return found

    def entity_types(self) -> list[EntityType]:
        return [found for found in map(self.entity_type, self.type_names) if found]

    def type_meant_by(self, type_name: str) -> str | None:
        """The defined type from which an undefined one differs only by a slip, as Tasks does from Task."""
        if self.entity_type(type_name):
            return None
        if type_name not in self._meant:
            self._meant[type_name] = slipped_from(type_name, self.type_names)
        return self._meant[type_name]

    def refs(self, type_name: str) -> Mapping[str, tuple[str, ...]]:
        """The types that each ref property may name; none means any."""
        found = self.entity_type(type_name)
        return found.refs if found else {}

    def ref_properties(self) -> Mapping[str, tuple[str, ...]]:
        """Return the ref properties of each type that has some."""
        found = {}
        for definition in self.definitions["types"].values():
            fields = tuple(name for name, spec in definition["properties"].items() if "refs" in spec)
            if fields:
                found[definition["name"]] = fields
        return found

    def with_defaults(self, type_name: str, properties: Json) -> Json:
        """A new entity's properties, with a default for each one left out. The argument is not changed."""
        found = self.entity_type(type_name)
        if not found or not found.defaults:
            return properties
        missing = {name: value for name, value in found.defaults.items() if name not in properties}
        return {**properties, **plain_copy(missing, "a default")} if missing else properties

    def with_own_defaults(self, type_name: str, properties: Json) -> Json:
        """As `with_defaults`, for those of a skill's own schemas. They count as sent by that skill."""
        for schema in self.own:
            properties = schema.with_defaults(type_name, properties)
        return properties

    def forbidden(self, type_name: str, properties: Json) -> str | None:
        """The schema's name for a forbidden property among these, at any depth and in any case."""
        found = self.entity_type(type_name)
        if not found or not found.forbidden:
            return None
        pending: list[Any] = [properties]
        for value in pending:
            if isinstance(value, dict):
                for key in value:
                    if name := found.forbidden.get(_plain(key)):
                        return name
                pending += value.values()
            elif isinstance(value, list):
                pending += value
        return None


def parse_rule(text: str, definition: TypeDefinition) -> Rule | None:
    """Return the rule that a sentence under a type states, or None if it is prose."""
    from ontobus.rules.grammar import parse  # Most types have no rule.

    # In `status == blocked`, the enum's value comes before a property of that name.
    fields = set(definition["properties"]) - enum_words(definition)
    return parse(text, subject=definition["name"], fields=fields)


def enum_words(definition: TypeDefinition) -> set[str]:
    values = (value for spec in definition["properties"].values() for value in spec.get("enum", ()))
    return {value for value in values if isinstance(value, str)}


def _plain(name: str) -> str:
    """Return a name in one form, the same for `api_key`, `apiKey` and `API-KEY`."""
    return "".join(filter(str.isalnum, kind_of(name))) or name
