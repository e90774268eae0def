"""Finds promises in English text, by the rules that SKILL.md states."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from due_dates import due_date

_LONGEST_SENTENCE = 2_000
_LONGEST_DESCRIPTION = 300

_ASIDE = (
    "also|definitely|certainly|then|just|now|still|personally|however|therefore|of course|gladly|happily"
    "|unfortunately|sadly|regrettably|obviously|actually|(?:make|be) sure to|be (?:happy|glad) to"
)
_OPENER = re.compile(
    r"(?i)\b(?:I|we)(?:'ll| will| shall|(?:'m|'re| am| are) going to| promise to)"
    rf"(?:,? \*?(?:{_ASIDE})\b\*?,?)* "
)
_NO_ACTION = re.compile(
    r"(?i)(?:not|never|no|hardly|always|be(?! \w+ing\b| in touch)"
    r"|be (?:travell?ing|working from|missing|leaving|taking (?:\w+ ){1,3}off)"
    r"|need|have to|miss|try|do (?:my|our) best|probably|(?:most )?likely|possibly|maybe|perhaps|hopefully"
    r"|see(?! to\b)|bet|admit|say|assume|pass(?=\W*$)|take (?:it|that) as|talk to you (?:later|soon)"
    r"|leave (?:it|that)|let you (?:decide|go))\b|\W"
)
_CONDITION = re.compile(
    r"(?i)(?<!check )(?<!ask )(?<!know )(?<!out )(?<!confirm )\b(?:if|unless)\b"
    r"(?! that(?:'s| is)? (?:ok|okay|fine|alright|works|suits))"
)
# A condition reaches over commas ("If it rains, I'll drive"), and an opinion ends with its clause.
_DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|probably|hopefully|(?<!know )if|unless|whether|not sure|unlikely"
    r"|(?:can't|cannot|don't|won't) (?:promise|guarantee|say|know))\b"
    r"|(?<!as I )(?<!like I )\b(?:said|says)\b"
    r"|\b(?:think|thought|guess|doubt|hope|suppose)\b(?!.+(?:,| [–—-]) )"
)
# In "I'll fix it, as the release is on Friday" the date belongs to the release.
_OTHER_CLAUSE = re.compile(
    r"(?i)(?:,| [–—-]| because| since) (?!which|that)(?:\w+ ){1,4}(?:is|are|was|were|will)\b| and \w+ will\b"
)
_QUOTATION = re.compile(r'(?<!\d)"[^"]{0,500}"|(?<!\w)\'(?=[^\W\d]).{0,500}?\'(?!\w)')
_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_SENTENCE_END = re.compile(r"[.!?]\"? |; ")
_ABBREVIATION = re.compile(
    r"(?i)\b(?:[a-z]\.[a-z]|(?-i:[A-Z])|mrs?|ms|dr|prof|st|vs|etc|inc|ltd|corp|co|dept|approx|no|mon|tues?|wed"
    r"|thu(?:rs?)?|fri|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$"
)
_BEFORE_A_NAME = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])\.$")
_PLAIN_QUOTES = str.maketrans("’‘´“”", "'''\"\"")


class Promise(NamedTuple):
    description: str
    due: str | None


def find_promises(text: str, sent: datetime | None, subject: str = "") -> list[Promise]:
    """The promises in a sender's own words."""
    found = (
        Promise(_description(action), _due(lead, action, sent))
        for paragraph in _paragraphs(text.translate(_PLAIN_QUOTES))
        for lead, action in _promises_in(paragraph)
    )
    return list(dict.fromkeys(found))


def _due(lead: str, action: str, sent: datetime | None) -> str | None:
    return due_date(_OTHER_CLAUSE.split(action)[0], sent) or due_date(lead, sent, is_lead=True)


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
    for end in _sentence_ends(spoken):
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


def _sentence_ends(text: str) -> Iterator[int]:
    for found in _SENTENCE_END.finditer(text):
        last_word = text[max(0, found.start() - 9) : found.start() + 1]
        following = text[found.end() : found.end() + 3]
        is_name = _BEFORE_A_NAME.search(last_word) and not re.match(r"(?:I|We)\b", following)
        goes_on = _ABBREVIATION.search(last_word) and not following[:1].isupper()
        if not is_name and not goes_on:
            yield found.end()
    yield len(text)


def _blanked(quotation: re.Match[str]) -> str:
    ending = quotation[0][-2] if quotation[0][-2] in ".!?" else "_"
    return "_" * (len(quotation[0]) - 2) + ending + '"'


def _description(action: str) -> str:
    text = re.sub(r"(?:,? (?:and|but|so|then))+$", "", action.rstrip(" .,;:!"))
    if len(text) > _LONGEST_DESCRIPTION:
        text = text[: _LONGEST_DESCRIPTION - 1] + "…"
    return text[:1].upper() + text[1:]
