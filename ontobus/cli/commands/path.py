"""Print the shortest chain of relations and ref properties between two entities."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="source", metavar="ID", required=True, help="where the chain starts")
    parser.add_argument("--to", dest="target", metavar="ID", required=True, help="where it ends")
    options.add_graph(parser)


def run(args: Namespace) -> None:
    with caller.session(args) as session:
        print_json(session.path(args.source, args.target))
