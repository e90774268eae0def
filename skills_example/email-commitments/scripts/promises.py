"""Finds promises in English text, by the rules that SKILL.md states."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from due_dates import due_date

_LONGEST_SENTENCE = 2_000
_LONGEST_DESCRIPTION = 300

_OPENER = re.compile(
    r"(?i)\b(?:I|we)(?:'ll| will| shall|(?:'m|'re| am| are) going to| promise to)"
    r"(?: (?:also|definitely|certainly|then|just|now|still|personally|(?:make|be) sure to))* "
)
_NO_ACTION = re.compile(
    r"(?i)(?:not|never|no|hardly|be(?! \w+ing\b)|be (?:travell?ing|working from|missing)"
    r"|need|have to|miss|try|probably|likely|possibly|see(?! to\b)|bet|admit|say|assume"
    r"|leave (?:it|that)|let you (?:decide|go))\b|\W"
)
_DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|probably|hopefully|if|unless|whether|think|thought|guess|doubt|hope|suppose"
    r"|not sure|unlikely|said|says|(?:can't|cannot|don't|won't) (?:promise|guarantee|say|know))\b"
)
_CONDITION = re.compile(r"(?i)(?<!check )(?<!ask )(?<!know )(?<!out )\b(?:if|unless)\b")
_QUOTATION = re.compile(r'"[^"]{0,500}"|(?<!\w)\'(?=\w).{0,500}?\'(?!\w)')
_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_SENTENCE_END = re.compile(
    r"(?i)(?<!\b[a-z]\.[a-z])(?<!\b(?:mr|ms|dr|vs))"
    r"(?<!\b(?:mrs|jan|feb|mar|apr|aug|sep|oct|nov|dec))[.!?]\"? "
    r"|(?<=[ap]\.m)\. (?=(?-i:I\b|We\b))|; "
)
_PLAIN_QUOTES = str.maketrans("’‘´“”", "'''\"\"")


class Promise(NamedTuple):
    description: str
    due: str | None


def find_promises(text: str, sent: datetime | None) -> list[Promise]:
    found = (
        Promise(_description(action), due_date(action, sent) or due_date(lead, sent, is_lead=True))
        for paragraph in _paragraphs(text.translate(_PLAIN_QUOTES))
        for lead, action in _promises_in(paragraph)
    )
    return list(dict.fromkeys(found))


def _paragraphs(text: str) -> Iterator[str]:
    """Wrapped lines are joined. A list item, or a capital after a short line, starts afresh."""
    lines: list[str] = []
    for line in [*map(str.strip, text.split("\n")), ""]:
        follows_short_line = lines and len(lines[-1]) < 50 and line[:1].isupper()
        is_unfinished = lines and lines[-1].endswith((",", " by", " on", " to", " the", " next", " and"))
        if not line or _ITEM.match(line) or (follows_short_line and not is_unfinished):
            yield " ".join(" ".join(lines).split())
            lines = []
        if line:
            lines.append(line)


def _promises_in(paragraph: str) -> Iterator[tuple[str, str]]:
    """The words before each promise, and its action."""
    # Quotations are blanked in a copy of the same length, so that a promise may still quote a title.
    spoken = _QUOTATION.sub(_blanked, paragraph)
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(spoken)), len(spoken)]:
        sentence, written = spoken[start:end][:_LONGEST_SENTENCE], paragraph[start:end][:_LONGEST_SENTENCE]
        start = end
        openers = list(_OPENER.finditer(sentence))
        if not openers or sentence.rstrip('!" ').endswith("?"):
            continue
        lead = re.split(r"\bbut\b", sentence[: openers[0].start()])[-1]
        for opener, stop in zip(openers, [*(one.start() for one in openers[1:]), None], strict=True):
            action = sentence[opener.end() : stop]
            if action and not (_DOUBT.search(lead) or _NO_ACTION.match(action) or _CONDITION.search(action)):
                yield lead, written[opener.end() : stop]


def _blanked(quotation: re.Match[str]) -> str:
    ending = quotation[0][-2] if quotation[0][-2] in ".!?" else "_"
    return "_" * (len(quotation[0]) - 2) + ending + '"'


def _description(action: str) -> str:
    text = re.sub(r"(?:,? (?:and|but|so|then))+$", "", action.rstrip(" .,;:!"))
    if len(text) > _LONGEST_DESCRIPTION:
        text = text[: _LONGEST_DESCRIPTION - 1] + "…"
    return text[:1].upper() + text[1:]
