"""Create an entity, and print it."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--type", "-t", required=True, help="such as Task; see `ontobus schema`")
    options.add_props(parser)
    parser.add_argument("--id", help="the id to give it; default: a random one")
    options.add_graph(parser)


def run(args: Namespace) -> None:
    properties = options.json_object(args.props, "--props")
    step = {"op": "create", "type": args.type, "properties": properties, "id": args.id or None}
    print_json(caller.apply_step(args, step))
