"""Record the promises that the model found in the mails that new_mail.py printed."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import output
from answers import Refused, checked, parse_answers
from recording import Finding, Reading, record_reading, sender_of, sent_at

import ontobus


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", help="the answers as JSON, or - for standard input")
    args = parser.parse_args(argv)
    return output.run(lambda: _record_all(parse_answers(_content_of(args.file))))


def _content_of(path: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise output.Failure(f"can't read {output.printable(path)}: {error.strerror}") from None


def _record_all(answers: dict[str, list[Any]]) -> int:
    counts: Counter[str] = Counter()
    with ontobus.connect(__file__) as skill:
        for message_id, promises in answers.items():
            try:
                findings = _record(skill, message_id, promises)
            except (Refused, ontobus.SchemaViolation, ontobus.ConditionFailed) as error:
                output.warn(f"refused {output.printable(message_id)}: {error}")
                counts["refused"] += 1
                continue
            counts["already read" if findings is None else "read"] += 1
            counts["promises"] += len(findings or ())
    totals = ", ".join(f"{counts[name]} {name}" for name in ("read", "already read", "refused"))
    output.say(f"mails: {totals}; new commitments: {counts['promises']}")
    return 1 if counts["refused"] else 0


def _record(skill: ontobus.Connection, message_id: str, promises: list[Any]) -> list[Finding] | None:
    """Record and print one mail's promises. Return them, or None if the mail was read before."""
    message = _message(skill, message_id)
    findings = checked(promises, message.properties["content"], sent_at(message))
    if not record_reading(skill, message.id, Reading.BY_MODEL, findings):
        if findings:
            output.warn(f"note: {message.id} was read before, so nothing is added to it")
        return None
    for finding in findings:
        output.say(output.promise_line(sender_of(skill, message).name, finding))
    return findings


def _message(skill: ontobus.Connection, message_id: str) -> ontobus.Entity:
    found = skill.query("Message", {"id": message_id}) if message_id.isprintable() else []
    if not found:
        raise Refused("no mail has this id; use the one that new_mail.py printed")
    return found[0]


if __name__ == "__main__":
    sys.exit(main())
