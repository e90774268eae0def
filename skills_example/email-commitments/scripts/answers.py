"""Reads the model's answers, and checks each promise against the mail that it is said to stand in."""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from mail_headers import one_line
from output import Failure
from recording import Finding

_FORM = '{"id": "…", "promises": [{"quote": "…", "description": "…", "due": "2026-03-06"}]}'
_KEYS = {"quote", "description", "due"}
_MOST_PROMISES = 50
_LONGEST_QUOTE = 1_000
_LONGEST_DESCRIPTION = 300
_LETTERS_THAT_SUFFICE = 15
_WORDS_THAT_SUFFICE = 4
_FURTHEST_DUE_YEARS = 10
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")
# White space, and the joiners and direction marks of scripts such as Persian and Hebrew.
_UNSEEN = r"[\s\u200c-\u200f]"
# Chinese and Japanese have no spaces, so each sign counts as a word.
_SIGNS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_SIGNS}]|[^\s{_SIGNS}]*[^\W{_SIGNS}]")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?)?")


class Refused(Exception):
    """Says why the answer for one mail is not recorded."""


def parse_answers(data: bytes) -> dict[str, list[Any]]:
    """Return the unchecked promises by mail id, from objects that follow each other or stand in a list."""
    try:
        values = _json_values(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError:
        raise Failure("the answers are not UTF-8; save them as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise Failure(f"the answers are not JSON: {error}") from None
    if not values:
        raise Failure(f"there are no answers; give one for each mail, as {_FORM}")
    answers: dict[str, list[Any]] = {}
    for number, value in enumerate(values, 1):
        match value:
            case {"id": str(message_id), "promises": list(promises)}:
                answers.setdefault(message_id, []).extend(promises)
            case _:
                raise Failure(f"answer {number} is not of the form {_FORM}")
    return answers


def checked(promises: list[Any], text: str, sent: datetime | None) -> list[Finding]:
    """Return the promises of the mail whose own words are `text`. Raises Refused if any of them fails."""
    if len(promises) > _MOST_PROMISES:
        raise Refused(f"it has over {_MOST_PROMISES} promises")
    findings: dict[tuple[str, str | None], Finding] = {}
    for number, promise in enumerate(promises, 1):
        try:
            finding = _finding(promise, text, sent)
        except Refused as error:
            raise Refused(f"promise {number}: {error}") from None
        findings.setdefault((finding.description.casefold(), finding.due), finding)
    return list(findings.values())


def _json_values(text: str) -> list[Any]:
    values: list[Any] = []
    decoder, start_of_value = json.JSONDecoder(), re.compile(r"[^\s\ufeff]")
    start = start_of_value.search(text)
    while start:
        value, end = decoder.raw_decode(text, start.start())
        values.extend(value if isinstance(value, list) else [value])
        start = start_of_value.search(text, end)
    return values


def _finding(promise: Any, text: str, sent: datetime | None) -> Finding:
    if not isinstance(promise, dict) or not all(
        isinstance(promise.get(key), str) for key in ("quote", "description")
    ):
        raise Refused("it needs a quote and a description, both as text")
    if promise.keys() - _KEYS:
        raise Refused("it may have only quote, description and due; the owner is always the sender")
    description = one_line(promise["description"]).strip()
    if not 0 < len(description) <= _LONGEST_DESCRIPTION:
        raise Refused(f"its description must have 1 to {_LONGEST_DESCRIPTION} characters")
    return Finding(description, _due(promise.get("due"), sent), _quoted(promise["quote"], text))


def _quoted(quote: str, text: str) -> str:
    """Return the quote as the mail spells it. Only unseen signs and quotation marks may differ."""
    quote = unicodedata.normalize("NFC", quote).translate(_PLAIN_QUOTES)
    characters = re.sub(_UNSEEN, "", quote)
    if not 0 < len(characters) <= _LONGEST_QUOTE:
        raise Refused(f"its quote must have 1 to {_LONGEST_QUOTE:,} characters")
    pattern = f"{_UNSEEN}*".join(map(re.escape, characters))
    places = list(re.finditer(pattern, text.translate(_PLAIN_QUOTES)))
    if not places:
        raise Refused("its quote is not in the mail's text; copy it word for word")
    for place in places:
        if _says_enough(text[: place.start()], place[0], text[place.end() :]):
            return " ".join(text[place.start() : place.end()].split())
    raise Refused("its quote is too short to show a promise; quote more of the words around it")


def _says_enough(before: str, quote: str, after: str) -> bool:
    """A few words are found in any mail. They count only if they stand alone, as "Will do." does."""
    words = _WORD.findall(quote)
    if len(words) >= _WORDS_THAT_SUFFICE or len("".join(words)) >= _LETTERS_THAT_SUFFICE:
        return True
    if not (before.strip() or after.strip()):
        return True
    starts_a_clause = not before.rstrip(" \t")[-1:].isalnum()
    ends_a_clause = not (quote[-1].isalnum() and after.lstrip(" \t")[:1].isalnum())
    return len(words) > 1 and starts_a_clause and ends_a_clause


def _due(given: Any, sent: datetime | None) -> str | None:
    """Return the due day or time in ISO 8601. A time with no zone is in the mail's."""
    if given is None:
        return None
    due = None
    if isinstance(given, str) and _ISO_TIME.fullmatch(given):
        with suppress(ValueError):
            due = datetime.fromisoformat(given)
    if due is None:
        raise Refused("its due must be null, a day such as 2026-03-06, or a time such as 2026-03-06T15:00")
    if sent and due.date() < sent.date():
        raise Refused(f"its due is before the mail's own day, {sent.date()}")
    if due.year > (sent or date.today()).year + _FURTHEST_DUE_YEARS:
        raise Refused(f"its due is over {_FURTHEST_DUE_YEARS} years after the mail")
    if "T" not in given:
        return due.date().isoformat()
    if due.tzinfo is None and sent:
        due = due.replace(tzinfo=sent.tzinfo)
    return due.isoformat()
