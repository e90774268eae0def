"""Finding and parsing a SKILL.md's frontmatter, mending the slips that leave its contract in no doubt."""

import json
import re
from typing import NamedTuple

from frontmatter.default_handlers import YAMLHandler

from ontobus.support import limits
from ontobus.support.errors import InvalidInput, is_syntax_error
from ontobus.support.files import size_in_words
from ontobus.support.findings import Finding
from ontobus.support.yamltext import Document, parse_yaml

_OPENING_FENCE = r"\A\s*-{3,}[ \t]*(?:#[^\n]*)?\n"
_CLOSING_FENCE = r"(?<=\n)(?:-{3,}|\.\.\.)[ \t]*(?:\n|\Z)"
_FENCES = YAMLHandler(re.compile(f"{_OPENING_FENCE}|{_CLOSING_FENCE}"))
_LATE_OPENING = re.compile(r"---[ \t]*\n(?:name|description|ontology|metadata):")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# Text pasted from a web page has no-break spaces where YAML needs plain ones.
_PASTED_SPACE = re.compile(r"\u00a0(?<![^\s:,-]\u00a0)")
_ENTRY = re.compile(r"^(?!ontology|metadata)([\w-]+):[ \t]+(\S.*(?:\n+[ \t].*)*)", re.MULTILINE)
_CONTRACT_KEY = re.compile(r"\n[ \t]*(?:ontology[\w.]*|metadata|reads|writes):")


class Frontmatter(NamedTuple):
    """A parsed frontmatter, with what was mended in it. The Markdown starts at the offset `body`."""

    document: Document
    body: int
    findings: list[Finding]


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def read_frontmatter(text: str, path: str) -> Frontmatter:
    """Parse a SKILL.md's frontmatter. Raises InvalidInput, with the line, where it can't be read."""
    if not _FENCES.detect(text):
        _refuse_late_opening(text, path)
        return Frontmatter(Document({}, {}), 0, [])
    fence_line = line_at(text, text.index("-"))
    try:
        source, body = _FENCES.split(text)
    except ValueError:
        raise InvalidInput(
            "unclosed frontmatter", path=path, line=fence_line, fix="end it with a line of ---"
        ) from None
    if len(source.encode()) > limits.FRONTMATTER_BYTES:
        problem = f"the frontmatter is over the size limit of {size_in_words(limits.FRONTMATTER_BYTES)}"
        raise InvalidInput(problem, path=path, line=fence_line, fix="shorten it, or close it with ---")
    first_line = fence_line + 1
    findings: list[Finding] = []
    document = _parse_mending(source, path, first_line, findings)
    if document.data is None:
        document = Document({}, {})
    if not isinstance(document.data, dict):
        raise InvalidInput(
            "the frontmatter is not a mapping", path=path, line=first_line, fix="write `key: value` lines"
        )
    return Frontmatter(document, len(text) - len(body), findings)


def _refuse_late_opening(text: str, path: str) -> None:
    late = _LATE_OPENING.search(text)
    # After a code fence it is most likely an example.
    if late and text.find("```", 0, late.start()) < 0:
        raise InvalidInput(
            "text before frontmatter hides it",
            path=path,
            line=line_at(text, late.start()),
            fix="start the file with the line of ---",
        )


def _parse_mending(source: str, path: str, first_line: int, findings: list[Finding]) -> Document:
    """Parse a frontmatter's YAML, adding a finding for each slip that had to be mended."""

    def note(position: int, message: str) -> None:
        line = first_line + source.count("\n", 0, position)
        findings.append(Finding("repaired-frontmatter", "warning", path, line, message))

    def quoted_if_invalid(entry: re.Match[str]) -> str:
        # Quoting an entry that has swallowed a contract would hide that contract.
        if _CONTRACT_KEY.search(entry[2]) or _is_valid(entry[0]):
            return entry[0]
        if len(findings) < 10:
            note(entry.start(), f"{entry[1]} is not valid YAML and was read as text; put it in quotes")
        value = json.dumps(" ".join(entry[2].split()), ensure_ascii=False)
        return f"{entry[1]}: {value}" + "\n" * entry[0].count("\n")

    if pasted := _PASTED_SPACE.search(source):
        note(pasted.start(), "a no-break space was read as a plain one; replace it")
        source = _PASTED_SPACE.sub(" ", source)
    if control := _CONTROL.search(source):
        note(control.start(), f"the control character U+{ord(control[0]):04X} was read as a space; remove it")
        source = _CONTROL.sub(" ", source)
    try:
        return parse_yaml(source, path=path, limit=limits.FRONTMATTER_BYTES, first_line=first_line)
    except InvalidInput as error:
        if not is_syntax_error(error):
            raise
    mended = _ENTRY.sub(quoted_if_invalid, source)
    return parse_yaml(mended, path=path, limit=limits.FRONTMATTER_BYTES, first_line=first_line)


def _is_valid(entry: str) -> bool:
    try:
        parse_yaml(entry, path="", limit=limits.FRONTMATTER_BYTES)
    except InvalidInput:
        return False
    return True
