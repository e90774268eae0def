"""Record the promises in .eml files, mboxes and Maildirs as Commitments."""

import argparse
import io
import os
import sys
from collections import Counter
from contextlib import nullcontext, suppress
from typing import Any

from mail_files import mails_in
from mail_parts import Address, BrokenMail, Mail, masked, parse_mail
from promises import Promise, find_promises

import ontobus

_LONGEST_CONTENT = 20_000
_TRIES = 100


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    parser.add_argument("--dry-run", action="store_true", help="print the promises and write nothing")
    args = parser.parse_args(argv)
    for path in args.paths:
        if path != "-" and not os.path.exists(path):
            parser.error(f"no such file or folder: {path}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with nullcontext() if args.dry_run else ontobus.connect(__file__) as skill:
            counts = read_all(skill, args.paths)
    except ontobus.OntobusError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    totals = ", ".join(f"{counts[name]} {name}" for name in ("new", "already recorded", "skipped"))
    print(f"mails: {totals}; new commitments: {counts['promises']}{' (dry run)' if args.dry_run else ''}")
    return 1 if counts["skipped"] else 0


def read_all(skill: ontobus.Connection | None, paths: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for place, raw in (found for path in paths for found in mails_in(path)):
        try:
            if isinstance(raw, OSError):
                raise BrokenMail(raw.strerror)
            mail = parse_mail(raw)
            promises = [] if mail.is_automatic else find_promises(mail.text, mail.sent)
            is_new = skill is None or record(skill, mail, promises)
        except (BrokenMail, ontobus.SchemaViolation, ontobus.ConditionFailed) as error:
            print(f"skipped {repr(place)[1:-1]}: {error}", file=sys.stderr)
            counts["skipped"] += 1
            continue
        counts["new" if is_new else "already recorded"] += 1
        for promise in promises if is_new else ():
            counts["promises"] += 1
            print(f"{mail.sender.name}: {masked(promise.description)} (due {promise.due or 'unknown'})")
    return counts


def record(skill: ontobus.Connection, mail: Mail, promises: list[Promise]) -> bool:
    """Whether the mail was new. After a Conflict, the next try finds what the other run wrote."""
    for _ in range(_TRIES - 1):
        with suppress(ontobus.Conflict):
            return _record_once(skill, mail, promises)
    return _record_once(skill, mail, promises)


def _record_once(skill: ontobus.Connection, mail: Mail, promises: list[Promise]) -> bool:
    key = {"external_id": mail.id}
    if skill.query("Message", key, limit=1):
        return False
    with skill.transaction() as tx:
        sender = _person(tx, mail.sender)
        properties = _present(
            subject=mail.subject,
            content=mail.text[:_LONGEST_CONTENT] or mail.subject or "(no text)",
            sender=sender,
            recipients=list(dict.fromkeys(_person(tx, address) for address in mail.recipients)),
            timestamp=mail.sent and mail.sent.isoformat(),
            platform="email",
        )
        message = tx.ensure("Message", key, properties)
        if message.created:
            # Only a stored entity has its time yet: another run has recorded the mail since the query.
            return False
        for promise in promises:
            commitment = _present(description=masked(promise.description), due=promise.due)
            tx.create(
                "Commitment",
                commitment | {"status": "pending", "owner": sender, "source_message": message.id},
            )
    return True


def _person(tx: ontobus.Transaction, address: Address) -> str:
    return tx.ensure("Person", {"email": address.email}, {"name": address.name}).id


def _present(**properties: Any) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value}


if __name__ == "__main__":
    sys.exit(main())
