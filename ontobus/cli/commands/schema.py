"""Show the types and relations in force: the workspace's own, and the built-in ones."""

import argparse
from collections.abc import Iterator
from difflib import get_close_matches

from ontobus.bus.guarded import identify
from ontobus.bus.sealing import is_inside, refuse_inside
from ontobus.bus.sealing.client import sealed_schema
from ontobus.bus.session import caller_identity
from ontobus.cli import caller
from ontobus.cli.output import print_json, say, tell
from ontobus.graph.model import kind_of
from ontobus.graph.schema import Schema, load_schema
from ontobus.support.errors import NotFound
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace

_FLAGS = ("required", "nullable", "unique")
_SETTINGS = ("default", "minimum", "maximum", "min_length", "max_length", "pattern")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--type", "-t", help="only this type, and the relations that name it")
    parser.add_argument("--schema", "-s", metavar="FILE", help="default: memory/ontology/schema.yaml")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--json-schema", action="store_true", help="print JSON Schema for the properties")


def run(args: argparse.Namespace) -> None:
    schema = _schema(args)
    if schema.error:
        raise schema.error
    name = None if args.type is None else _declared_name(schema, args.type)
    if args.json_schema:
        print_json(schema.json_schema(name))
        return
    described = _only(schema.describe(), name) if name else schema.describe()
    if args.json:
        print_json(described)
        return
    for line in _lines(described):
        say(line)
    for finding in schema.findings:
        tell("unenforced", f"{finding.path}:{finding.line}: {finding.message}")


def _schema(args: argparse.Namespace) -> Schema:
    """Any known skill may see the schema, which holds no data. Only the operator may name another file."""
    if args.schema is not None:
        refuse_inside("--schema")
        return load_schema(caller.operator_workspace(args))
    identity = caller_identity(args.identity)
    if is_inside():
        return sealed_schema(identity, args.workspace)
    workspace = Workspace.find(args.workspace)
    identify(workspace, identity)
    return load_schema(workspace)


def _declared_name(schema: Schema, name: str) -> str:
    if found := schema.entity_type(name):
        return found.name
    close = get_close_matches(name.title(), schema.type_names, n=1)
    fix = f"did you mean {close[0]}?" if close else "declare it with `ontobus schema-append`"
    raise NotFound(f"the schema has no type {name!r}", fix=fix)


def _only(described: Json, name: str) -> Json:
    relations = {
        rel: relation
        for rel, relation in described["relations"].items()
        if kind_of(name) in map(kind_of, relation["from_types"] + relation["to_types"])
    }
    return {**described, "types": {name: described["types"][name]}, "relations": relations}


def _lines(described: Json) -> Iterator[str]:
    for name, definition in described["types"].items():
        yield f"{name}  ({_standing(definition)})"
        width = max(map(len, definition["properties"]), default=0)
        for field, spec in definition["properties"].items():
            yield f"  {field:<{width}}  {_property(spec)}"
        if definition["forbidden_properties"]:
            yield f"  forbidden: {', '.join(definition['forbidden_properties'])}"
        for rule in definition["rules"]:
            yield f"  rule: {rule['text']}  ({rule['enforcement']})"
        yield ""
    if described["relations"]:
        yield "Relations"
    width = max(map(len, described["relations"]), default=0)
    for rel, relation in described["relations"].items():
        yield f"  {rel:<{width}}  {_relation(relation)}  ({_standing(relation)})"


def _standing(definition: Json) -> str:
    source = "built in" if definition["source"] == "builtin" else definition["source"]
    return source if definition["enforcement"] == "block" else f"{source}, only {definition['enforcement']}s"


def _property(spec: Json) -> str:
    words = spec.get("type", "any")
    if "enum" in spec:
        words = f"enum({', '.join(map(str, spec['enum']))})"
    elif "refs" in spec:
        words = f"ref({'|'.join(spec['refs']) or 'any'})"
    notes = [flag for flag in _FLAGS if flag in spec] + [
        f"{key} {spec[key]}" for key in _SETTINGS if key in spec
    ]
    return ", ".join([words + "[]" * ("is_list" in spec), *notes])


def _relation(relation: Json) -> str:
    ends = " -> ".join("|".join(relation[end]) or "any" for end in ("from_types", "to_types"))
    notes = [relation["cardinality"], *["acyclic"] * relation["acyclic"]]
    notes += [f"implied by {name}" for name in relation["implied_by"]]
    notes += [f"{name}: {_property(spec)}" for name, spec in relation["properties"].items()]
    return ", ".join([ends, *notes])
