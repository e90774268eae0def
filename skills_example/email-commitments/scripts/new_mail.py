"""Take in new mail, and print the own words of the next mails that wait to be read, as JSON lines."""

import argparse
import io
import json
import sys
from collections.abc import Iterator
from datetime import date
from itertools import count

import output
import sources
from intake import Intake, Outcome
from recording import LONGEST_CONTENT, Reading, is_before, reopen_for_model, sender_of, sent_at

import ontobus

# Agents' hosts cut a command's output at about 30,000 characters.
_LONGEST_BATCH = 24_000
_PAGE = 200
# JSON leaves these as they are, yet some readers take them for line ends.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    sources.add_arguments(parser)
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="the most mails to print (20)")
    parser.add_argument(
        "--after-rules", action="store_true", help="add mail in which the rules found nothing"
    )
    args = sources.parse_arguments(parser, argv)
    if args.limit < 1:
        parser.error("--limit must be at least 1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    return output.run(lambda: _take_in_and_print(args))


def _take_in_and_print(args: argparse.Namespace) -> int:
    with ontobus.connect(__file__) as skill:
        intake = Intake(skill, Reading.WAITING)
        sources.take_in(intake, args)
        if args.sources:
            output.warn("\n".join([*intake.left_out_lines(), intake.totals()]))
        if args.after_rules:
            reopen_for_model(skill, args.since)
        _print_batch(skill, args.since, args.limit)
    return 1 if intake.outcomes[Outcome.SKIPPED] else 0


def _print_batch(skill: ontobus.Connection, since: date | None, limit: int) -> None:
    printed = length = 0
    for message in _waiting(skill, since):
        line = _line(skill, message)
        length += len(line)
        if printed == limit or (printed and length > _LONGEST_BATCH):
            output.warn(f"printed: {printed}; more are waiting. Record these, then run this again")
            return
        output.say(line)
        printed += 1
    output.warn(f"printed: {printed}; no more are waiting")


def _waiting(skill: ontobus.Connection, since: date | None) -> Iterator[ontobus.Entity]:
    for offset in count(0, _PAGE):
        page = skill.query("Message", {"reading": Reading.WAITING.value}, limit=_PAGE, offset=offset)
        yield from (message for message in page if not is_before(sent_at(message), since))
        if len(page) < _PAGE:
            return


def _line(skill: ontobus.Connection, message: ontobus.Entity) -> str:
    sender, sent = sender_of(skill, message), sent_at(message)
    fields = {
        "id": message.id,
        "sender": {"name": sender.name, "email": sender.email or None},
        "date": sent and sent.isoformat(),
        "weekday": sent and _WEEKDAYS[sent.weekday()],
        "subject": message.properties.get("subject", ""),
        "text": message.properties["content"],
    }
    if len(message.properties["content"]) >= LONGEST_CONTENT:
        fields["cut"] = True
    return json.dumps(fields, ensure_ascii=False).translate(_LINE_ENDS)


if __name__ == "__main__":
    sys.exit(main())
