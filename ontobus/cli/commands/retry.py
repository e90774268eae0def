"""Put dead letters back in the inbox with a fresh count of attempts: those named, or else all."""

from argparse import ArgumentParser, Namespace

from ontobus.bus.inbox.status import retry
from ontobus.cli import caller, options
from ontobus.cli.output import print_result
from ontobus.registry.access import all_access
from ontobus.support.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("events", metavar="EVENT", nargs="*", help="a dead letter's id, as `status` shows it")
    options.add_skills(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace, access, consumers = caller.consumers(args, args.skill)
    author = caller.author(args, workspace)
    with caller.store_for(workspace, access) as store:
        events = retry(store, consumers or all_access(workspace), set(args.events), author)
    summary = f"Put {counted(len(events), 'dead letter')} back in the inbox."
    print_result(args.json, {"events": events}, [summary])
