"""Print the shortest chain of relations and ref properties between two entities."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="source", metavar="ID", required=True)
    parser.add_argument("--to", dest="target", metavar="ID", required=True)
    caller.add_graph_option(parser)


def run(args: Namespace) -> None:
    with caller.session(args) as session:
        print_json(session.path(args.source, args.target))
