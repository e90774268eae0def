"""Print an entity with everything linked to it by a relation or a ref property."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="ID_OR_NAME", nargs="+", help="an id, name, title or subject")
    options.add_graph(parser)


def run(args: Namespace) -> None:
    with caller.session(args) as session:
        answer = session.about(" ".join(args.name))
        print_json(answer)
        if answer["entity"] is None:
            count = len(answer["candidates"])
            tell("note", f"{count} entities fit that name; ask again with one of their ids")
