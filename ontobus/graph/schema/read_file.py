"""A schema file's text, laid over the built-in vocabulary."""

from collections.abc import Iterator
from typing import Any

from ontobus.graph.model import kind_of
from ontobus.graph.schema.builtin import SOURCE_FILE, builtin_definitions
from ontobus.graph.schema.definitions import (
    Definitions,
    RelationDefinition,
    TypeDefinition,
    no_definitions,
)
from ontobus.graph.schema.json_schema import in_our_form
from ontobus.graph.schema.models import RelationModel, SchemaModel, TypeModel
from ontobus.graph.schema.read_constraints import bare_relation, bare_type, read_cardinality, read_constraint
from ontobus.graph.schema.read_properties import declare, read_properties
from ontobus.graph.schema.source import Source
from ontobus.graph.schema.type_words import target_types
from ontobus.graph.schema.value_checks import faults
from ontobus.support.jsontext import compact
from ontobus.support.yamltext import Document, KeyPath, parse_yaml

_RELATION_KEYS = {"from_types", "to_types", "from", "to", "cardinality", "acyclic"}
_TYPE_KEYS = {"required", "optional", "properties", "forbidden_properties", "validate", "unique"}


def read_definitions(text: str, path: str) -> Definitions:
    """Return a schema file's definitions. Raises InvalidInput, with the line, if it is no schema."""
    return _read(Source(parse_yaml(text, path=path), path), always_builtin=True)


def read_own_definitions(document: Document, path: str) -> Definitions:
    """Return the definitions of a skill's schema, which has the built-in ones only if it extends them.

    It may also be JSON Schema.
    """
    source = Source(document, path)
    source.document = in_our_form(source)
    return _read(source, always_builtin=False)


def _read(source: Source, *, always_builtin: bool) -> Definitions:
    if isinstance(source.document.data, str):
        raise source.refusal((), "must be a mapping")
    model = source.validated(SchemaModel, source.document.data, ())
    if any(name.lower() not in ("builtin", "built-in") for name in model.extends):
        raise source.refusal(("extends",), "can only be builtin")
    if model.extends:
        definitions = builtin_definitions(source.origin(("extends",)))
    elif always_builtin:
        definitions = builtin_definitions()
    else:
        definitions = no_definitions()
    definitions["free_form"] = model.free_form == "warn"
    definitions["only_warns"] = model.violations == "warn"
    _read_into(definitions, source, model)
    return definitions


def compiled_builtin() -> str:
    """Return what builtin.json must hold: the definitions in builtin.yaml."""
    document = parse_yaml(SOURCE_FILE.read_text("utf-8"), path=SOURCE_FILE.name)
    source = Source(document, SOURCE_FILE.name, builtin=True)
    definitions = no_definitions()
    _read_into(definitions, source, source.validated(SchemaModel, source.document.data, ()))
    return compact(definitions) + "\n"


def _read_into(definitions: Definitions, source: Source, model: SchemaModel) -> None:
    """Add a file's types, relations and constraints to the definitions, replacing namesakes."""
    seen: dict[tuple[bool, str], KeyPath] = {}
    for is_type, name, value, keys in _declarations(source, model):
        first = seen.setdefault((is_type, kind_of(name) if is_type else name), keys)
        if first != keys:
            problem = f"{name} is already defined, as {'.'.join(map(str, first))}; this one is ignored"
            source.note("duplicate-definition", keys, problem)
        elif is_type:
            _read_type(source, definitions, name, value, keys)
        else:
            replaced = definitions["relations"].get(name)
            definitions["relations"][name] = _relation(source, value, keys, replaced)
    for position, entry in enumerate(model.constraints):
        read_constraint(source, definitions, entry, ("constraints", position))
    for relation in definitions["relations"].values():
        relation["implied_by"] = [
            pair for pair in relation["implied_by"] if _may_hold_ids(definitions, *pair)
        ]
    definitions["findings"] = sorted(dict.fromkeys(source.findings), key=lambda finding: finding.line)


def _declarations(source: Source, model: SchemaModel) -> Iterator[tuple[bool, str, Any, KeyPath]]:
    """Whether each is a type, its name, its body and its place. Some files have no `types:` above them."""
    written = source.document.data or {}
    for is_type, section, entries in ((True, "types", model.types), (False, "relations", model.relations)):
        spellings = (section, "entity_types", "entities") if is_type else (section, "relation_types")
        key = next((key for key in spellings if written.get(key) is not None), section)
        for name, value in entries.items():
            yield is_type, name, value, (key, name)
    for name, value in (model.model_extra or {}).items():
        keys = set(value) if isinstance(value, dict) else set()
        if keys & _RELATION_KEYS:
            yield False, name, value, (name,)
        elif keys & _TYPE_KEYS or any(key.endswith("_enum") for key in keys):
            yield True, name, value, (name,)
        elif name != "version":
            source.note_unknown_key(SchemaModel, (name,), value)


def _read_type(source: Source, definitions: Definitions, name: str, value: Any, keys: KeyPath) -> None:
    model = source.validated(TypeModel, value, keys)
    replaced = definitions["types"].get(kind_of(name))
    definition = definitions["types"][kind_of(name)] = bare_type(name, source.origin(keys, model.enforcement))
    definition["description"] = model.description if isinstance(model.description, str) else None
    # What keeps secrets out of a built-in type outlives its redefinition.
    inherited = replaced["forbidden"] if replaced else []
    definition["forbidden"] = list(dict.fromkeys(inherited + model.forbidden_properties))
    properties = definition["properties"] = read_properties(source, model, keys)
    for field, default in model.defaults.items():
        declare(properties, field, {"default": default}, source.line((*keys, "defaults", field)))
    for field in model.unique:
        if isinstance(field, str):
            declare(properties, field, {"unique": True}, source.line((*keys, "unique")))
        else:
            problem = f"this rule is not enforced: unique {compact(field)[:200]}"
            source.note("unenforced-rule", (*keys, "unique"), problem)
    _drop_bad_defaults(source, definition, keys)
    for section, entries in (("validate", model.rules), ("constraints", model.constraints)):
        for position, entry in enumerate(entries):
            read_constraint(source, definitions, entry, (*keys, section, position), definition)


def _drop_bad_defaults(source: Source, definition: TypeDefinition, keys: KeyPath) -> None:
    """Drop each default that its property would refuse, such as `now`: every create would fail."""
    for field, spec in definition["properties"].items():
        if spec.get("default") is not None and (found := faults(spec, spec["default"])):
            del spec["default"]
            problem = f"the default of {definition['name']}.{field} is ignored: it {found[0].demand}"
            source.note("invalid-default", (*keys, "properties", field), problem)


def _relation(
    source: Source, value: Any, keys: KeyPath, replaced: RelationDefinition | None
) -> RelationDefinition:
    model = source.validated(RelationModel, value, keys)
    relation = bare_relation(source.origin(keys, model.enforcement))
    relation["from_types"] = target_types(model.from_types)
    relation["to_types"] = target_types(model.to_types)
    relation["properties"] = read_properties(source, model, keys)
    if model.acyclic:
        relation["acyclic"] = {**relation["origin"], "line": source.line((*keys, "acyclic"))}
    if cardinality := read_cardinality(model.cardinality):
        relation["cardinality"] = cardinality
        relation["cardinality_origin"] = {**relation["origin"], "line": source.line((*keys, "cardinality"))}
    else:
        source.note(
            "unknown-cardinality",
            (*keys, "cardinality"),
            f"the cardinality {str(model.cardinality)[:60]!r} of {keys[-1]} is not enforced; "
            "use one_to_one, one_to_many, many_to_one or many_to_many",
        )
    if model.implied_by is None:
        relation["implied_by"] = replaced["implied_by"] if replaced else []
    elif all("." in name for name in model.implied_by):
        relation["implied_by"] = [name.split(".", 1) for name in model.implied_by]
    else:
        raise source.refusal((*keys, "implied_by"), "must list properties as Type.property")
    return relation


def _may_hold_ids(definitions: Definitions, type_name: str, field: str) -> bool:
    definition = definitions["types"].get(kind_of(type_name))
    return not definition or definition["properties"].get(field, {}).get("type", "ref") == "ref"
