"""Acknowledge events without writing anything. To write as well, use `plan --ack`."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say
from ontobus.support.errors import InvalidInput

_AT_ONCE = 5000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("events", metavar="EVENT", nargs="*")
    parser.add_argument("--all", action="store_true", help="everything in the inbox, seen or not")
    parser.add_argument("--type", "-t", help="with --all, only this type's events")
    options.add_json(parser)


def run(args: Namespace) -> None:
    if bool(args.events) == args.all or (args.type and not args.all):
        raise InvalidInput("ack takes either events, or --all with perhaps a --type")
    with caller.session(args) as session:
        done = session.commit([], args.events)["acknowledged"] if args.events else []
        while args.all:
            events = [event["id"] for event in session.inbox(args.type, _AT_ONCE)["events"]]
            done += session.commit([], events)["acknowledged"] if events else []
            if len(events) < _AT_ONCE:
                break
    if args.json:
        print_json({"acknowledged": done})
    else:
        say(f"Acknowledged {len(done)} event{'s' * (len(done) != 1)}.")
