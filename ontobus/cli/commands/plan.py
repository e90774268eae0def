"""Apply a JSON or YAML list of operations, all or nothing.

  [{"op": "create", "type": "Task", "name": "t",
    "properties": {"title": "Agenda", "status": "open"}},
   {"op": "relate", "from": "proj_001", "rel": "has_task", "to": "$t"}]

"$t" stands for the id of the step named t.

  op        needs          may have
  create    type           properties, id, name
  ensure    type, match    properties, id, name
  update    id             properties, unset, if_version, name
  delete    id             if_version
  relate    from, rel, to  properties, dangling
  unrelate  from, rel, to
"""

from argparse import ArgumentParser, Namespace

from ontobus.bus.api.plans import apply_plan
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, warn_of_encoding
from ontobus.graph.operations import parse_plan_text
from ontobus.support import limits


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="- reads standard input")
    parser.add_argument(
        "--dry-run", action="store_true", help="check it and show the results, writing nothing"
    )
    parser.add_argument("--record", action="store_true", help="leave an Action entity with the outcome")
    parser.add_argument(
        "--ack", metavar="EVENT", action="append", default=[], help="acknowledge it in the same commit"
    )
    options.add_graph(parser)


def run(args: Namespace) -> None:
    text = options.read_input(args.file, limits.PLAN_BYTES)
    name = "the plan" if args.file == "-" else args.file
    plan = parse_plan_text(text, name)
    warn_of_encoding(text, name)
    with caller.session(args) as session:
        receipt = apply_plan(session, plan, ack=args.ack, dry_run=args.dry_run, record=args.record)
        caller.warn_of(receipt)
        print_json(receipt)
