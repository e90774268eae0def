"""Show each consumer's backlog, oldest event, retries and dead letters, and whether it is being served."""

from argparse import ArgumentParser, Namespace

from ontobus.bus.status import consumer_status, consumer_statuses
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say
from ontobus.support.jsontext import Json

_DEAD_LETTERS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--skill", action="append", default=[], help="only this skill (may be repeated)")
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace, access, consumers = caller.consumers(args, args.skill)
    with caller.store_for(workspace, access) as store:
        if consumers is None:
            statuses = consumer_statuses(workspace, store)
        else:
            statuses = [status for consumer in consumers if (status := consumer_status(consumer, store))]
    if args.json:
        print_json({"consumers": statuses})
        return
    for status in statuses:
        _show(status)
    if not statuses:
        say("No skill consumes any events.")


def _show(status: Json) -> None:
    served = "dispatcher alive" if status["dispatcher"] else "no dispatcher running; start `ontobus watch`"
    dead = status["dead_letters"]
    say(f"{status['skill']}: {served if status['handlers'] else 'pulls its own inbox'}")
    say(f"  backlog {status['backlog']}, retrying {status['retrying']}, dead letters {len(dead)}")
    if oldest := status["oldest"]:
        say(f"  oldest: {_event(oldest)}, from {oldest['timestamp'] or 'an unknown time'}")
    for letter in dead[:_DEAD_LETTERS_SHOWN]:
        why = f"along {letter['chain']}" if letter["chain"] else f"on attempt {letter['attempts']}"
        say(f"  dead: {letter['id']}  {_event(letter)}: {letter['error']} {why}")
    if len(dead) > _DEAD_LETTERS_SHOWN:
        say(f"  and {len(dead) - _DEAD_LETTERS_SHOWN} more; --json lists them all")


def _event(summary: Json) -> str:
    return f"{summary['event']} {summary['type']} {summary['entity']}"
