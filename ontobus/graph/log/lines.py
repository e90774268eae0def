"""Cuts a log's bytes into JSON values, however they were wrapped, glued or torn."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from ontobus.graph.log.dialects import TIME_KEYS
from ontobus.graph.log.encoding import line_text
from ontobus.graph.records import FOREIGN_START, OUR_START
from ontobus.support import limits
from ontobus.support.files import size_in_words

_OURS, _FOREIGN = OUR_START.encode(), FOREIGN_START.encode()
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_RECORD_NESTING = limits.NESTING + 2
"""A record wraps an entity, which wraps the properties."""
_TOO_DEEP = f"it is over the nesting limit of {limits.NESTING} levels"
_MOST_GLUED = 8
_NOT_JSON = "it is not valid JSON"
_CONFLICT_MARKER = r"(<{7}|={7}|>{7}|\|{7})(\s|$)"
_IN_CONFLICT = "it is a conflict marker of git's; both sides count, and `ontobus doctor --repair` removes it"

_strict = json.JSONDecoder().raw_decode
_lenient = json.JSONDecoder(strict=False).raw_decode


class Piece:
    """A stretch of the file: usually one line. One with neither values nor a fault is a comment."""

    __slots__ = ("end", "fault", "line", "newlines", "start", "text", "torn", "values")

    def __init__(
        self,
        start: int,
        end: int,
        line: int,
        newlines: int,
        values: list[Any],
        text: str | None = None,
        fault: str | None = None,
        torn: bool = False,
    ) -> None:
        self.start = start
        self.end = end
        self.line = line
        self.newlines = newlines
        self.values = values
        self.text = text
        """Set where the stretch is exactly one value in ASCII."""
        self.fault = fault
        self.torn = torn
        """Whether it is the start of a record of ours, whose write was cut short."""


def pieces(
    file: BinaryIO, start: int, end: int, line: int, *, limit: int = limits.RECORD_BYTES
) -> Iterator[Piece]:
    """Everything but blank lines from `start`, which is on line `line`, to `end`."""
    file.seek(start)
    longest = limit + 2
    while start < end and (raw := file.readline(longest if end - start > longest else end - start)):
        stop = start + len(raw)
        newlines = 1 if raw[-1] == 10 else 0
        if (whole := _whole_value(raw)) is not None:
            yield Piece(start, stop, line, newlines, [whole[0]], whole[1])
        elif not newlines and stop < end:
            stop, newlines = _skip_line(file, stop, end)
            if not raw.isspace():
                fault = f"it is over the record size limit of {size_in_words(limit)}"
                yield Piece(start, stop, line, newlines, [], fault=fault)
        elif not raw.isspace():
            raw += _continuation(file, raw, min(end - stop, limit))
            stop, newlines = start + len(raw), raw.count(b"\n")
            yield from _salvage(raw, start, line)
        start, line = stop, line + newlines


def _whole_value(raw: bytes) -> tuple[Any, str] | None:
    """Return the value and text of a line that is one JSON object in ASCII, as nearly all are."""
    if raw[0] != 123 or not raw.isascii():
        return None
    text = raw.decode().rstrip()
    if text.count("{") + (text.count("[") if "[" in text else 0) > _RECORD_NESTING:
        return None
    try:
        value, stop = _strict(text)
    except ValueError:
        return None
    return (value, text) if stop == len(text) else None


def _skip_line(file: BinaryIO, position: int, end: int) -> tuple[int, int]:
    while position < end and (raw := file.readline(min(end - position, 1 << 20))):
        position += len(raw)
        if raw.endswith(b"\n"):
            return position, 1
    return position, 0


def _brackets(text: str) -> str:
    return re.sub(r"[^\[\]{}]+", "", re.sub(_STRING, "", text))


def _opened(raw: bytes) -> int:
    """Return how many more brackets a line opens than it closes."""
    brackets = _brackets(raw.decode("latin-1"))
    return 2 * (brackets.count("{") + brackets.count("[")) - len(brackets)


def _continuation(file: BinaryIO, first: bytes, most: int) -> bytes:
    """The further lines of a record that is spread over several. Nothing, if it is never closed."""
    opening = first.removeprefix(codecs.BOM_UTF8).strip()
    if opening == b"[" or not opening.startswith((b"{", b"[")) or (depth := _opened(first)) <= 0:
        return b""
    lines: list[bytes] = []
    size = 0
    while 0 < depth <= _RECORD_NESTING and size < most and (raw := file.readline(most - size)):
        size += len(raw)
        if raw.startswith((_OURS, _FOREIGN)) and not opening.startswith(b"["):
            break
        lines.append(raw)
        depth += _opened(raw)
    rest = b"".join(lines)
    # Whole records after a broken line must not be swallowed because a later stray brace evens the count.
    if depth <= 0 and (_values(first + rest)[0] or not any(line.startswith(b"{") for line in lines)):
        return rest
    file.seek(-size, 1)
    return b""


def _salvage(raw: bytes, start: int, line: int) -> Iterator[Piece]:
    """Yield the pieces of an irregular stretch. Each has values or a fault, never both."""
    bare = raw.removeprefix(codecs.BOM_UTF8).strip()
    is_comment = bare.startswith((b"#", b"//")) or bare in (b"", b"[", b"]")
    values, fault = ([], None) if is_comment else _values(raw)
    cuts = _cuts(raw, values, fault) if values or fault else []
    if not values:
        cuts = [found.end() for found in re.finditer(rb"\r(?=[^\r\n])", raw)] or cuts
    if cuts:
        for offset, stop in zip([0, *cuts], [*cuts, len(raw)], strict=True):
            yield from _salvage(raw[offset:stop], start + offset, line)
            line += raw.count(b"\n", offset, stop)
    elif bare:
        torn = bool(fault) and _starts_like_ours(raw) and not raw.endswith((b"\n", b"\r"))
        values = [item for value in values for item in (value if _is_records(value) else [value])]
        yield Piece(start, start + len(raw), line, raw.count(b"\n"), values, None, fault, torn)


def _cuts(raw: bytes, values: list[Any], fault: str | None) -> list[int]:
    """Where a stretch that holds several things should be parted."""
    if fault is None:
        # A line of ours that lost only its newline may be uncommitted, and is then blanked without the rest.
        is_glued = 1 < len(values) <= _MOST_GLUED and raw.startswith(_OURS) and raw.count(b"\n") <= 1
        return [_lenient(raw.decode("latin-1"))[1]] if is_glued else []
    if values:
        stop = _scan(raw.replace(codecs.BOM_UTF8, b"   ").decode("latin-1"))[1]
        return [stop] if 0 < stop < len(raw) else []
    # Either a record was torn and the next was appended to its line, or the line is simply broken.
    starts = _starts_within(raw) if raw.count(b"\n") <= 1 else []
    if starts and _starts_like_ours(raw[: starts[0]]):
        return starts
    return starts[-1:] if starts and raw.endswith(b"\n") and _values(raw[starts[-1] :])[1] is None else []


def _starts_within(raw: bytes) -> list[int]:
    indent = len(raw) - len(raw.removeprefix(codecs.BOM_UTF8).lstrip())
    starts = re.finditer(re.escape(_OURS) + b"|" + re.escape(_FOREIGN), raw)
    return [found.start() for found in starts if found.start() > indent]


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _starts_like_ours(raw: bytes) -> bool:
    raw = raw.lstrip()
    return raw.startswith(_OURS) or _OURS.startswith(raw)


def _values(raw: bytes) -> tuple[list[Any], str | None]:
    """The values that a stretch starts with, and what is wrong with the rest of it."""
    text = line_text(raw.removeprefix(codecs.BOM_UTF8))
    if re.match(_CONFLICT_MARKER, text):
        return [], _IN_CONFLICT
    if _is_too_deep(text):
        return [], _TOO_DEEP
    values, position = _scan(text)
    is_whole = position == len(text) or (values and _is_leftover(text[position:]))
    return values, None if is_whole else _NOT_JSON


def _scan(text: str) -> tuple[list[Any], int]:
    """The values that follow each other from the start, and where they stop."""
    values: list[Any] = []
    position = 0
    between = re.compile("[\\s,\ufeff\x1a]*")
    while (gap := between.match(text, position)) and (position := gap.end()) < len(text):
        if values and text[position] not in "{[":
            break
        try:
            value, position = _lenient(text, position)
        except (ValueError, RecursionError):
            break
        values.append(value)
    return values, position


def _is_too_deep(text: str) -> bool:
    depth = 0
    for bracket in _brackets(text) if text.count("{") + text.count("[") > _RECORD_NESTING else "":
        depth += 1 if bracket in "{[" else -1
        if depth > _RECORD_NESTING:
            return True
    return False


def _is_leftover(text: str) -> bool:
    """Return whether text loses no content: stray closing brackets, or a closed record's times."""
    members = text.strip("}] \t\r\n,")
    try:
        return all(name in TIME_KEYS for name in json.loads(f"{{{members}}}"))
    except ValueError:
        return False
