"""Delete an entity and its relations. Its history stays in the log; `purge` erases that."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    options.add_if_version(parser)
    options.add_graph(parser)


def run(args: Namespace) -> None:
    caller.apply_step(args, {"op": "delete", "id": args.id, "if_version": args.if_version})
    say(f"Deleted: {args.id}")
