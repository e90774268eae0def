"""Print the entity whose properties equal --match, creating it once if there is none."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--type", "-t", required=True, help="such as Task; see `ontobus schema`")
    parser.add_argument(
        "--match", "-m", metavar="JSON", required=True, help="the properties that identify it"
    )
    options.add_props(parser)
    parser.add_argument("--id", help="the id to give a new one")
    options.add_graph(parser)


def run(args: Namespace) -> None:
    match, properties = options.json_object(args.match, "--match"), options.json_object(args.props, "--props")
    step = {"op": "ensure", "type": args.type, "match": match, "properties": properties, "id": args.id}
    print_json(caller.apply_step(args, step))
