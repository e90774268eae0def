"""Print all entities, or those of one type, in order of creation."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_listing(parser)
    options.add_graph(parser)


def run(args: Namespace) -> None:
    with (
        caller.session(args) as session,
        session.streamed("query", args.type, None, args.limit, args.offset, args.order) as (found,),
    ):
        caller.print_found(session, found, args.type, order=args.order)
