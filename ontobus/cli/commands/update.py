"""Set or remove an entity's properties, and print the result."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json
from ontobus.support.errors import InvalidInput


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    options.add_props(parser)
    parser.add_argument("--unset", metavar="NAME", nargs="+", action="extend", help="properties to remove")
    options.add_if_version(parser)
    options.add_graph(parser)


def run(args: Namespace) -> None:
    if args.props is None and not args.unset:
        raise InvalidInput("update needs --props or --unset")
    properties = options.json_object(args.props, "--props")
    step = {
        "op": "update",
        "id": args.id,
        "properties": properties,
        "unset": args.unset,
        "if_version": args.if_version,
    }
    print_json(caller.apply_step(args, step))
