"""Print each change to an entity and its relations, and who made it."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    options.add_graph(parser)


def run(args: Namespace) -> None:
    with caller.session(args) as session:
        print_json(session.history(args.id))
