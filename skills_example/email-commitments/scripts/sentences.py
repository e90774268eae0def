"""Cuts mail text into sentences, and tells the writer's words from those in quotation marks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_SENTENCE = 2_000

_QUOTATION = re.compile(r'(?<!\d)"[^"]{0,800}"|``.{0,800}?\'\'|(?<!\w)\'(?=[^\W\d]).{0,500}?\'(?!\w)')
_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_LIST_HEADING = re.compile(r"(?i)\b(?P<stem>(?:I|we)(?:'ll| will| plan to|(?:'m| am|'re| are) going to)) ?:$")
_SENTENCE_END = re.compile(r"[.!?][\")]? |; |(?<=[a-z]{2})[.!?](?=I[ '])")
_ABBREVIATION = re.compile(
    r"(?i)\b(?:[a-z]\.[a-z]|(?-i:[A-Z])|mrs?|ms|dr|prof|st|vs|etc|inc|ltd|corp|co|dept|approx|no|mon|tues?|wed"
    r"|thu(?:rs?)?|fri|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$"
)
_BEFORE_A_NAME = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])\.$")
_PLAIN_QUOTES = str.maketrans("’‘´“”", "'''\"\"")


class Sentence(NamedTuple):
    written: str
    spoken: str
    """The same with quotations blanked, at the same length: a promise may still quote a title."""


def sentences_in(text: str) -> Iterator[Sentence]:
    for paragraph in _paragraphs(_with_lists_spelled_out(text.translate(_PLAIN_QUOTES))):
        spoken = _QUOTATION.sub(_blanked, paragraph)
        start = 0
        for end in _sentence_ends(spoken):
            span = slice(start, min(end, start + _LONGEST_SENTENCE))
            yield Sentence(paragraph[span], spoken[span])
            start = end


def _with_lists_spelled_out(text: str) -> Iterator[str]:
    """The lines, with an "I will:" moved to each item of the list below it."""
    stem = ""
    for line in map(str.strip, text.split("\n")):
        item = _ITEM.match(line)
        heading = _LIST_HEADING.search(line[-40:])
        if heading:
            stem = heading["stem"]
        elif item and stem:
            line = f"{item[0]}{stem} {line[item.end() :].lstrip()}"
        elif line[:1].isupper():
            stem = ""
        yield line


def _paragraphs(wrapped: Iterator[str]) -> Iterator[str]:
    """Wrapped lines are joined. A list item, or a capital after a short line, starts afresh."""
    lines: list[str] = []
    for line in [*wrapped, ""]:
        follows_short_line = lines and len(lines[-1]) < 50 and line[:1].isupper()
        is_unfinished = lines and lines[-1].endswith(
            (",", " by", " on", " to", " the", " next", " and", " with")
        )
        if not line or _ITEM.match(line) or (follows_short_line and not is_unfinished):
            yield " ".join(" ".join(lines).split())
            lines = []
        if line:
            lines.append(line)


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
