"""Print one entity."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json
from ontobus.graph.model import version_of


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    parser.add_argument(
        "--with-version", action="store_true", help="add the `version` that --if-version takes"
    )
    options.add_graph(parser)


def run(args: Namespace) -> None:
    with caller.session(args) as session:
        entity = session.get(args.id)
        print_json({**entity, "version": version_of(entity)} if args.with_version else entity)
