"""Remove a relation."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    options.add_ends(parser)
    options.add_graph(parser)


def run(args: Namespace) -> None:
    step = {"op": "unrelate", "from": args.source, "rel": args.rel, "to": args.target}
    print_json(caller.apply_step(args, step))
