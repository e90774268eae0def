"""A mail's headers as text, addresses and times, with secrets masked."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from email import policy
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import NamedTuple

import ontobus

LONGEST_NAME = 500
_LONGEST_HEADER = 20_000
_PASSWORD = re.compile(
    r"(?i)(\b(?:password|passphrase|passcode|pwd)(?: ?[:=]| is:| is(?= \S{0,40}[\d_@#$%]))[ \t]{0,9})"
    r"(?!\[redacted)\S+"
)
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]{0,20}m|"  # a terminal's colour code, in pasted output
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
# Archives hide addresses from spammers, and Mailman translates the "at".
_HIDDEN_AT = re.compile(
    r"(?<=[\w+-])(?: (?:at|en|em|bei|op|à|a|på) |\(a\)| ?[(\[]at[)\]] ?|＠| @ )"
    r"(?=[\w-]{1,63}(?:\.[\w-]{1,63}){1,9}(?:$|[>,;]| \())"
)
_NAME_AS_COMMENT = re.compile(r"([^\s<>(),;]+@[^\s<>(),;]+) \(([^@]*)\)")


class Address(NamedTuple):
    name: str
    email: str
    is_shared: bool = False
    """The address is that of a list, which has hidden this person's own."""


class Headers:
    """The headers by lower-case name. They are kept unparsed, so that a malformed one costs only itself."""

    def __init__(self, message: Message) -> None:
        self._values: dict[str, str] = {}
        for name, value in message.raw_items():
            key = name.lower()
            if key not in self._values:
                self._values[key] = value
            elif key in ("to", "cc") and len(self._values[key]) < _LONGEST_HEADER:
                self._values[key] += f", {value}"

    def __getitem__(self, name: str) -> str:
        """Return the header on one line, or an empty string."""
        text = self._values.get(name, "").encode("utf-8", "surrogateescape").decode(errors="replace")
        return " ".join(text.split())[:_LONGEST_HEADER]

    def has_any(self, *names: str) -> bool:
        return any(name in self._values for name in names)

    def text(self, name: str) -> str:
        """Return the header with its encoded words decoded."""
        return _decoded(self[name])

    def addresses(self, name: str) -> list[Address]:
        header = self[name]
        if "@" not in header.replace(" @ ", ""):
            header = _HIDDEN_AT.sub("@", header)
        pairs = [(name, email) for name, email in _pairs(header) if "@" in email]
        if not pairs:
            pairs = [("", email) for email in re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,255}", header)]
        # Some lists add ".invalid" to an address, so that the sender's domain does not disown the mail.
        found = [
            (_decoded(name), re.sub(r"(@.+\.\w+)\.invalid$", r"\1", _decoded(email).lower()))
            for name, email in pairs
        ]
        return [Address(name or email, email) for name, email in found]

    def time(self, name: str) -> datetime | None:
        for read in (parsedate_to_datetime, datetime.fromisoformat):
            with suppress(ValueError, OverflowError):
                moment = read(self[name])
                return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return None


def masked(text: str) -> str:
    return _PASSWORD.sub(r"\1[redacted password]", ontobus.redact(text))


def cleaned(text: str) -> str:
    """Return the text in NFC, masked, and without invisible characters. Clean first, and only then cut."""
    return masked(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " "))


def one_line(text: str) -> str:
    return cleaned(" ".join(text.split()))


def _pairs(header: str) -> list[tuple[str, str]]:
    commented = _NAME_AS_COMMENT.fullmatch(header)
    if commented:
        return [(commented[2], commented[1])]
    # Outlook separates addresses with semicolons.
    return getaddresses([re.sub(r"[;,]\s*", ", ", header).strip(", ")])


def _decoded(header: str) -> str:
    if "=?" in header:
        header = str(policy.default.header_factory("subject", header))
    return one_line(header)[:LONGEST_NAME]
