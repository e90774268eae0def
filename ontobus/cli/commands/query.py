"""Print the entities that match a filter, in order of creation.

A filter is like this:
  {"status": "open", "due": {"$lt": "2030-01-01"}}
Under a range operator, "now" is the present time. id, created and updated can be tested too.
Operators: $eq $ne $gt $gte $lt $lte $in $contains $exists
"""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--where", "-w", metavar="JSON", help="the filter")
    options.add_listing(parser)
    options.add_graph(parser)


def run(args: Namespace) -> None:
    where = options.json_object(args.where, "--where")
    with (
        caller.session(args) as session,
        session.streamed("query", args.type, where, args.limit, args.offset, args.order) as (found,),
    ):
        caller.print_found(session, found, args.type, where, args.order)
