"""Show the types and relations in force: the workspace's own, and the built-in ones."""

from argparse import ArgumentParser, Namespace

from ontobus.bus.api.opening import caller_identity
from ontobus.bus.sealing import is_inside, refuse_inside
from ontobus.bus.sealing.client import sealed_schema
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, show
from ontobus.cli.render.schema import schema_lines, tell_unenforced
from ontobus.graph.model import kind_of
from ontobus.graph.schema import Schema, load_schema
from ontobus.graph.schema.export import describe, json_schema
from ontobus.support.errors import NotFound
from ontobus.support.jsontext import Json
from ontobus.support.wording import closest
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--type", "-t", help="only this type, and the relations that name it")
    options.add_schema(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--json-schema", action="store_true", help="print JSON Schema for the properties")


def run(args: Namespace) -> None:
    schema = _schema(args)
    if schema.error:
        raise schema.error
    name = None if args.type is None else _declared_name(schema, args.type)
    if args.json_schema:
        print_json(json_schema(schema, name))
        return
    described = _only(describe(schema), name) if name else describe(schema)
    if args.json:
        print_json(described)
        return
    show(schema_lines(described))
    tell_unenforced(schema.findings)


def _schema(args: Namespace) -> Schema:
    """Return the schema. Any known skill may see it, but only the operator may name another file."""
    if args.schema is not None:
        refuse_inside("--schema")
        return load_schema(caller.operator_workspace(args))
    if is_inside():
        return sealed_schema(caller_identity(args.identity), args.workspace)
    workspace = Workspace.find(args.workspace)
    caller.author(args, workspace)
    return load_schema(workspace)


def _declared_name(schema: Schema, name: str) -> str:
    if found := schema.entity_type(name):
        return found.name
    close = closest(name, schema.type_names)
    fix = f"did you mean {close}?" if close else "declare it with `ontobus schema-append`"
    raise NotFound(f"the schema has no type {name!r}", fix=fix)


def _only(described: Json, name: str) -> Json:
    relations = {
        rel: relation
        for rel, relation in described["relations"].items()
        if kind_of(name) in map(kind_of, relation["from_types"] + relation["to_types"])
    }
    return {**described, "types": {name: described["types"][name]}, "relations": relations}
