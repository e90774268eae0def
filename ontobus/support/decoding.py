"""Turning bytes into text, and reporting the bytes that aren't Unicode.

No encoding is guessed. Such a *stray* byte stays in the text as a lone surrogate, and whoever reads the text
judges it: harmless in a comment, refused in a key or value.
"""

import json
import re

from ontobus.support.errors import InvalidInput
from ontobus.support.findings import Finding

STRAY = "[\udc80-\udcff]"
"""A pattern for what `decode` leaves in place of a stray byte."""


def decode(data: bytes) -> str:
    """Return UTF-8, UTF-16 or UTF-32 as text. Raises UnicodeDecodeError for damaged UTF-16 or UTF-32."""
    return data.decode(json.detect_encoding(data), errors="surrogateescape")


def file_text(data: bytes, path: str) -> str:
    """Return a file's content as text with `\\n` line ends. `path` is what errors call the file."""
    try:
        return with_plain_line_ends(decode(data))
    except UnicodeDecodeError as error:
        raise not_unicode(path, decode(data[: error.start]).count("\n") + 1) from None


def with_plain_line_ends(text: str) -> str:
    """Return the text with `\\n` line ends, and without a repeated byte-order mark."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")


def stray_lines(text: str) -> list[int]:
    """Return the numbers of the lines that hold a stray byte."""
    if text.isascii() or not re.search(STRAY, text):
        return []
    return [number for number, line in enumerate(text.split("\n"), 1) if re.search(STRAY, line)]


def not_unicode(path: str, line: int) -> InvalidInput:
    """Return the refusal of a stray byte in a place that matters."""
    return InvalidInput("this line is not UTF-8", path=path, line=line, fix="save it as UTF-8")


def encoding_warnings(text: str, path: str) -> list[Finding]:
    """Return a `not-utf8` warning for the first line that holds a stray byte, if any does."""
    message = "this line is not UTF-8; save the file as UTF-8"
    return [Finding("not-utf8", "warning", path, line, message) for line in stray_lines(text)[:1]]
