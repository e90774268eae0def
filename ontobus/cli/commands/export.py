"""Print all that the caller may read: as JSON, as a log for ontology.py, or as an MCP memory file."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from ontobus.cli import caller, options
from ontobus.cli.output import print_json_lists
from ontobus.graph.large_entities import in_parts
from ontobus.graph.model import EntityData, RelationData
from ontobus.mcp.memory_file import memory_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("json", "ontology", "mcp"), default="json", help="default: json")
    options.add_graph(parser)


def run(args: Namespace) -> None:
    with caller.session(args) as session:
        if args.format == "mcp":
            for line in memory_lines(session):
                print(line)
            return
        with session.streamed("export") as (entities, relations):
            if args.format == "json":
                print_json_lists({"entities": entities, "relations": relations})
            else:
                _print_log(entities, relations)


def _print_log(entities: Iterable[EntityData], relations: Iterable[RelationData]) -> None:
    for entity in entities:
        for record in in_parts({"op": "create", "entity": entity, "timestamp": entity["updated"]}):
            print(json.dumps(record))
    for relation in relations:
        print(json.dumps({"op": "relate", **relation}))
