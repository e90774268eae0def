"""Create an entity, and print it."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--type", "-t", required=True)
    options.add_props(parser)
    parser.add_argument("--id", help="default: a random one")
    caller.add_graph_option(parser)


def run(args: Namespace) -> None:
    properties = options.json_object(args.props, "--props")
    print_json(
        caller.apply_step(
            args, {"op": "create", "type": args.type, "properties": properties, "id": args.id or None}
        )
    )
