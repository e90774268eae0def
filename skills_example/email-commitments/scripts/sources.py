"""The arguments that say which mail to take in and who the user is, and acting on them."""

import argparse
import os
import re
from contextlib import suppress
from datetime import date, timedelta

from imap_folders import read_account
from imap_url import Mailbox, parse_url
from intake import Intake
from mail_files import mails_in
from output import printable, warn
from recording import mark_me, unmark_me

_URL = re.compile(r"(?i)[a-z][a-z0-9+]*://|imaps?:")
_AGO = re.compile(r"(\d{1,5})([dw])")
_EMAIL = re.compile(r"(?:[^<>]*<)?([^\s@<>,;]+@[^\s@<>,;]+)>?")
_LONGEST_TIMEOUT = 86_400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sources",
        nargs="*",
        type=_source,
        metavar="PATH",
        help="a file, a folder, - for standard input, or imaps://USER@HOST[/FOLDER]",
    )
    add("--since", type=_day, metavar="DAY", help="leave out older mail: 2026-03-04, 30d or 2w")
    add("--me", action="append", default=[], type=_email, metavar="ADDRESS", help="one of yours; it is kept")
    add("--not-me", action="append", default=[], type=_email, metavar="ADDRESS", help="take back a --me")
    add("--timeout", type=_seconds, default=60, metavar="SECONDS", help="for an IMAP server's answer (60)")


def parse_arguments(parser: argparse.ArgumentParser, argv: list[str] | None) -> argparse.Namespace:
    args, unknown = parser.parse_known_intermixed_args(argv)
    if unknown:
        # Only the flag is repeated, since it may be --password.
        parser.error(f"unrecognized arguments: {unknown[0].partition('=')[0]}")
    if len({source.account for source in args.sources if isinstance(source, Mailbox)}) > 1:
        parser.error("give one IMAP account at a time, so that its password goes to no other")
    if set(args.me) & set(args.not_me):
        parser.error("an address is given with both --me and --not-me")
    return args


def take_in(intake: Intake, args: argparse.Namespace) -> None:
    if intake.skill:
        for email in args.me:
            mark_me(intake.skill, email)
        for email in args.not_me:
            if not unmark_me(intake.skill, email):
                warn(f"note: {email} was not marked as yours")
    for path in args.sources:
        if isinstance(path, str):
            outcomes = {intake.take(found, args.since) for found in mails_in(path)}
            if not outcomes:
                warn(f"note: no mail was found in {printable(path)}")
    mailboxes = [source for source in args.sources if isinstance(source, Mailbox)]
    if mailboxes:
        read_account(intake, mailboxes, args.since, args.timeout)


def _source(text: str) -> str | Mailbox:
    if text == "-" or os.path.exists(text):
        return text
    if _URL.match(text):
        return parse_url(text)
    raise argparse.ArgumentTypeError(f"no such file or folder: {text}")


def _day(text: str) -> date:
    ago = _AGO.fullmatch(text)
    with suppress(ValueError, OverflowError):
        if ago:
            return date.today() - int(ago[1]) * timedelta(days={"d": 1, "w": 7}[ago[2]])
        day = date.fromisoformat(text)
        if day > date.today() + timedelta(days=1):
            raise argparse.ArgumentTypeError(f"{text} is in the future")
        return day
    raise argparse.ArgumentTypeError(f"{text!r} is not a day such as 2026-03-04, 30d or 2w")


def _email(text: str) -> str:
    found = _EMAIL.fullmatch(text.strip())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not one mail address; repeat the flag for each")
    return found[1].lower()


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= _LONGEST_TIMEOUT:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, above 0 and up to a day")
