"""Show each consumer's backlog, oldest event, retries and dead letters, and whether it is being served."""

from argparse import ArgumentParser, Namespace

from ontobus.bus.inbox.status import consumer_statuses
from ontobus.cli import caller, options
from ontobus.cli.output import print_result
from ontobus.cli.render.deliveries import status_lines


def add_arguments(parser: ArgumentParser) -> None:
    options.add_skills(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace, access, consumers = caller.consumers(args, args.skill)
    with caller.store_for(workspace, access) as store:
        statuses = consumer_statuses(workspace, store, consumers)
    lines = [line for status in statuses for line in status_lines(status)]
    print_result(args.json, {"consumers": statuses}, lines or ["No skill consumes any events."])
