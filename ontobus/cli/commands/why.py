"""Trace an entity back through the events that caused it and the entities that it was made from."""

from argparse import ArgumentParser, Namespace

from ontobus.audit.origins import trace
from ontobus.cli import caller, options
from ontobus.cli.output import print_result
from ontobus.cli.render.origins import origin_lines
from ontobus.graph.schema import load_schema
from ontobus.support.errors import InvalidInput


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    parser.add_argument(
        "--limit", type=int, default=50, metavar="N", help="the most steps; default: %(default)s"
    )
    options.add_graph(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    if args.limit < 1:
        raise InvalidInput("--limit must be at least 1")
    with caller.operator_store(args) as (workspace, store):
        schema = load_schema(workspace)
        origins = store.read(lambda view: trace(view, schema, args.id, args.limit))
    steps = [step._asdict() for step in origins.steps]
    print_result(args.json, {"id": args.id, **origins._asdict(), "steps": steps}, origin_lines(origins))
