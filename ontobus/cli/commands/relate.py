"""Add a relation between two entities."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    options.add_ends(parser)
    options.add_props(parser)
    parser.add_argument("--dangling", action="store_true", help="accept an end that does not exist")
    options.add_graph(parser)


def run(args: Namespace) -> None:
    ends = {"from": args.source, "rel": args.rel, "to": args.target}
    properties = options.json_object(args.props, "--props")
    step = {"op": "relate", **ends, "properties": properties, "dangling": args.dangling}
    print_json(caller.apply_step(args, step))
