"""Finds the mails in files, mboxes and Maildirs. Only ever reads."""

import codecs
import errno
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The time tells an envelope from a sentence that starts with "From", which not every writer escapes.
_ENVELOPE = re.compile(rb"From \S+ .*\d:\d\d.*\d{4}|From \S+ .*\d{4}.*\d:\d\d")
_ESCAPED_FROM = re.compile(rb">+From ")
_DRAFT_OR_TRASHED = re.compile(r"[:;!]2,[A-Z]*[DT]")


def mails_in(path: str) -> Iterator[tuple[str, bytes | OSError]]:
    """Each mail's place, with its bytes or the reason why they can't be read."""
    try:
        if path == "-":
            yield from _split(
                "standard input", io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
            )
        elif os.path.isdir(path):
            for entry in sorted(Path(path).iterdir()):
                if _holds_mail(entry):
                    yield from mails_in(str(entry))
        else:
            with open(path, "rb") as file:
                yield from _split(path, file)
    except OSError as error:
        yield path, error
    except UnicodeDecodeError:
        yield path, OSError(errno.EILSEQ, "it is damaged UTF-16 or UTF-32; save it as UTF-8")


def _holds_mail(entry: Path) -> bool:
    if entry.name.startswith("."):
        return False
    if entry.is_dir():
        is_being_delivered = entry.name == "tmp" and entry.with_name("cur").is_dir()
        return not entry.is_symlink() and not is_being_delivered
    if entry.parent.name in ("cur", "new"):
        return entry.is_file() and not _DRAFT_OR_TRASHED.search(entry.name)
    return entry.is_file() and entry.name.lower().rpartition(".")[2] in ("eml", "mbox")


def _split(name: str, file: io.BufferedReader) -> Iterator[tuple[str, bytes]]:
    """The standard library's mbox opens its file for writing, and loses a first mail that follows a BOM."""
    lines: list[bytes] = []
    place, is_mbox = name, False
    for number, line in enumerate(_lines(file), 1):
        if (is_mbox or not lines) and _ENVELOPE.match(line[:200]):
            if is_mbox:
                yield place, b"".join(lines)
            lines, place, is_mbox = [], f"{name}:{number}", True
        elif lines or line.strip():
            lines.append(line[1:] if is_mbox and _ESCAPED_FROM.match(line) else line)
    if lines or is_mbox or not name.endswith("mbox"):
        yield place, b"".join(lines)


def _lines(file: io.BufferedReader) -> Iterator[bytes]:
    """Yield UTF-8 lines with plain ends and no byte-order marks. Other bytes pass through unchanged."""
    with io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "surrogateescape") as text:
        for line in text:
            yield line.encode("utf-8", "surrogateescape").removeprefix(codecs.BOM_UTF8)
