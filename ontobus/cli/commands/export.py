"""Print all that the caller may read: as JSON, as a log for ontology.py, or as an MCP memory file."""

import json
from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json
from ontobus.graph.large_entities import in_parts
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
        entities, relations = session.export()
        if args.format == "json":
            print_json({"entities": entities, "relations": relations})
            return
        for entity in entities:
            for record in in_parts({"op": "create", "entity": entity, "timestamp": entity["updated"]}):
                print(json.dumps(record))
        for relation in relations:
            print(json.dumps({"op": "relate", **relation}))
