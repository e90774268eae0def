"""Acknowledge events without writing anything. To write as well, use `plan --ack`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from ontobus.bus.session.protocol import Session
from ontobus.cli import caller, options
from ontobus.cli.output import print_result
from ontobus.support.errors import Conflict, InvalidInput
from ontobus.support.wording import counted

_AT_ONCE = 5000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("events", metavar="EVENT", nargs="*", help="the id of an event, as `inbox` prints it")
    parser.add_argument("--all", action="store_true", help="everything in the inbox, seen or not")
    parser.add_argument("--type", "-t", help="with --all, only this type's events")
    options.add_json(parser)


def run(args: Namespace) -> None:
    if bool(args.events) == args.all or (args.type and not args.all):
        raise InvalidInput("ack takes either events, or --all with perhaps a --type")
    with caller.session(args) as session:
        done = _acknowledge_all(session, args.type) if args.all else _acknowledge(session, args.events)
    print_result(args.json, {"acknowledged": done}, [f"Acknowledged {counted(len(done), 'event')}."])


def _acknowledge(session: Session, events: list[str]) -> list[str]:
    return list(session.commit([], events)["acknowledged"]) if events else []


def _acknowledge_all(session: Session, type_name: str | None) -> list[str]:
    done: list[str] = []
    while True:
        events = [event["id"] for event in session.inbox(type_name, _AT_ONCE)["events"]]
        # A conflict means that someone else has taken some of them, so the next look finds fewer.
        with suppress(Conflict):
            done += _acknowledge(session, events)
            if len(events) < _AT_ONCE:
                return done
