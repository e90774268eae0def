"""Finds the mails in files and folders, as mail programs and archives keep them. Only ever reads."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple, cast

import set_aside
from mail_parts import BrokenMail
from set_aside import SetAside

_ENVELOPE = re.compile(rb"From \S+ .*\b[A-Z][a-z]{2} [A-Z][a-z]{2} +\d\d? \d\d:\d\d\S*( \S+)? \d{4}")
# A sentence may look like this too, since not every writer escapes "From". So a header must follow.
_LOOSE_ENVELOPE = re.compile(rb"From (\S+ .*\d:\d\d.*\d{4}|\S+ .*\d{4}.*\d:\d\d|-? ?$)")
_HEADER = re.compile(rb"[A-Za-z][\w-]*:")
_ESCAPED_FROM = re.compile(rb">+From ")
_APPLE_LENGTH = re.compile(rb"\d+\s*")
_APPLE_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})<")
_MAIL_NAME = re.compile(r"(?i).*\.(eml|emlx|mbox|mbx)(\.gz)?")
_NUMBERED_NAME = re.compile(r"\d+\.?")
_FOLDER_ENDING = re.compile(r"(?i)(\.(mbox|sbd|mozmsgs|gz))+$")
_GZIP = b"\x1f\x8b"
_MOST_GZIP_LAYERS = 2
_OTHER_FORMATS = {
    (b"PK\x03\x04", b"BZh9", b"\xfd7zXZ"): "it is an archive; unpack it first",
    (b"!BDN", b"\xd0\xcf\x11\xe0"): "it is in Outlook's own format; export it as .eml or mbox",
}
_READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeDecodeError, BrokenMail)


class FolderLeftOut(NamedTuple):
    name: str


Found = tuple[str, bytes | BrokenMail | SetAside | FolderLeftOut]
"""A place, with the mail there or the reason why it is not read."""


def mails_in(path: str) -> Iterator[Found]:
    try:
        if path != "-" and os.path.isdir(path):
            for entry in sorted(Path(path).iterdir()):
                yield from _mails_in_entry(entry)
        else:
            with _lines_of(path) as lines:
                yield from _split("standard input" if path == "-" else path, lines)
    except _READ_ERRORS as error:
        yield path, BrokenMail(_reason(error))


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "it is damaged UTF-16 or UTF-32; save it as UTF-8"
    if isinstance(error, EOFError | zlib.error | gzip.BadGzipFile):
        return "it is a damaged or incomplete gzip file"
    return str(error.strerror if isinstance(error, OSError) else error)


def _mails_in_entry(entry: Path) -> Iterator[Found]:
    """Yield the mails of something that was found in a folder, and not named by the user."""
    if entry.name.startswith("."):
        if (entry / "cur").is_dir():
            yield str(entry), FolderLeftOut(entry.name)
    elif entry.is_file() and entry.parent.name in ("cur", "new"):
        reason = set_aside.by_maildir_name(entry.name)
        yield from [(str(entry), reason)] if reason else mails_in(str(entry))
    elif _may_hold_mail(entry):
        if set_aside.by_name(_FOLDER_ENDING.sub("", entry.name)):
            yield str(entry), FolderLeftOut(entry.name)
        else:
            yield from mails_in(str(entry))


def _may_hold_mail(entry: Path) -> bool:
    if entry.is_dir():
        is_being_delivered = entry.name == "tmp" and entry.with_name("cur").is_dir()
        is_apple_attachments = entry.name == "Attachments" and entry.with_name("Messages").is_dir()
        is_search_copies = entry.suffix == ".mozmsgs"
        return not (entry.is_symlink() or is_being_delivered or is_apple_attachments or is_search_copies)
    return entry.is_file() and bool(_MAIL_NAME.fullmatch(entry.name) or _starts_like_mail(entry))


def _starts_like_mail(file: Path) -> bool:
    """Thunderbird's mboxes have no ending, Mailman's end in .txt, and MH numbers its mails."""
    try:
        with _opened(str(file)) as stream:
            start = stream.read(1024)
    except PermissionError:
        # It may be mail, so the attempt to read it shall be reported.
        return True
    except _READ_ERRORS:
        return file.name.endswith(".txt.gz")
    text = start.decode(json.detect_encoding(start), "replace")
    first, second, *_ = [*text.lstrip("\ufeff\r\n").encode().splitlines(), b"", b""]
    return _is_envelope(first, second) or bool(_NUMBERED_NAME.fullmatch(file.name) and _HEADER.match(first))


@contextmanager
def _opened(path: str) -> Iterator[io.BufferedReader]:
    """Open a file or standard input, and unpack it. Web servers often gzip a Mailman archive again."""
    with ExitStack() as stack:
        file = stack.enter_context(
            open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")
        )
        for _ in range(_MOST_GZIP_LAYERS):
            if file.peek(2).startswith(_GZIP):
                file = cast(io.BufferedReader, stack.enter_context(gzip.open(file)))
        yield file


@contextmanager
def _lines_of(path: str) -> Iterator[Iterator[bytes]]:
    """Give UTF-8 lines with plain ends and no byte-order marks. Other bytes pass through unchanged."""
    with _opened(path) as file:
        start = file.peek(8)
        for marks, advice in _OTHER_FORMATS.items():
            if start.startswith(marks):
                raise BrokenMail(advice)
        with io.TextIOWrapper(file, json.detect_encoding(start), "surrogateescape") as text:
            yield (line.encode("utf-8", "surrogateescape").removeprefix(codecs.BOM_UTF8) for line in text)


def _split(name: str, all_lines: Iterator[bytes]) -> Iterator[Found]:
    """The standard library's mbox opens its file for writing, and loses a first mail that follows a BOM."""
    lines: list[bytes] = []
    place, is_mbox = name, False
    for number, (line, following) in enumerate(pairwise(chain(all_lines, [b""])), 1):
        if (is_mbox or not lines) and _is_envelope(line, following):
            if is_mbox:
                yield place, b"".join(lines)
            lines, place, is_mbox = [], f"{name}:{number}", True
        elif lines or line.strip():
            lines.append(line[1:] if is_mbox and _ESCAPED_FROM.match(line) else line)
    if lines and not is_mbox and _APPLE_LENGTH.fullmatch(lines[0]):
        yield place, _apple_mail(b"".join(lines[1:]))
    elif lines or is_mbox or not name.removesuffix(".gz").endswith("mbox"):
        yield place, b"".join(lines)


def _is_envelope(line: bytes, following: bytes) -> bool:
    if not line.startswith(b"From "):
        return False
    return bool(
        _ENVELOPE.match(line[:200]) or (_LOOSE_ENVELOPE.match(line[:200]) and _HEADER.match(following))
    )


def _apple_mail(content: bytes) -> bytes | SetAside:
    """Return what precedes an .emlx's property list. Its stated length is wrong once line ends change."""
    mail, _, properties = content.rpartition(b"<?xml")
    if b"<plist" not in properties:
        return content
    flags = _APPLE_FLAGS.search(properties)
    return set_aside.by_apple_flags(int(flags[1]) if flags else 0) or mail
