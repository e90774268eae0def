"""Turns a mail's bytes into who wrote what and when, with secrets masked."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import getaddresses, parsedate_to_datetime
from typing import NamedTuple

from own_words import own_words, text_of_html

import ontobus

_MOST_RECIPIENTS = 50
_LONGEST_HEADER = 20_000
_LONGEST_NAME = 500
_LONGEST_TEXT = 200_000
_PASSWORD = re.compile(
    r"(?i)(\b(?:password|passphrase|passcode|pwd)(?: ?[:=]| is:| is(?= \S{0,40}[\d_@#$%]))[ \t]{0,9})"
    r"(?!\[redacted)\S+"
)
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)


class BrokenMail(Exception):
    """Its text says what is wrong, and quotes nothing of the mail."""


class Address(NamedTuple):
    name: str
    email: str


class Mail(NamedTuple):
    id: str
    sender: Address
    recipients: list[Address]
    sent: datetime | None
    subject: str
    text: str
    """The sender's own words."""
    is_automatic: bool


def parse_mail(raw: bytes) -> Mail:
    try:
        return _parse(message_from_bytes(raw, policy=policy.default))
    except BrokenMail:
        raise
    except Exception as error:
        # The email package raises errors of many kinds on malformed mail.
        raise BrokenMail(f"its structure can't be read ({type(error).__name__})") from None


def masked(text: str) -> str:
    return _PASSWORD.sub(r"\1[redacted password]", ontobus.redact(text))


def _parse(message: EmailMessage) -> Mail:
    senders = _addresses(_header(message, "from"))
    if not senders:
        raise BrokenMail(
            "it has no From address" if message.keys() else "it is not a mail: it has no headers"
        )
    recipients = _addresses(_header(message, "to")) + _addresses(_header(message, "cc"))
    sent = _time(_header(message, "date"))
    subject = _one_line(_header(message, "subject"))
    text = masked(own_words(_cleaned(_body(message))[:_LONGEST_TEXT]))
    message_id = _header(message, "message-id").strip("<> ")
    if not message_id or message_id != _cleaned(message_id)[:_LONGEST_NAME]:
        content = repr([message_id, senders[0].email, str(sent), subject, text.split()])
        message_id = f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"
    is_automatic = _header(message, "auto-submitted").lower() not in ("", "no")
    is_automatic |= _header(message, "precedence").lower() in ("bulk", "junk", "auto_reply")
    return Mail(message_id, senders[0], recipients[:_MOST_RECIPIENTS], sent, subject, text, is_automatic)


def _header(message: EmailMessage, name: str) -> str:
    """Unparsed, so that one malformed header costs only itself."""
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return " ".join(value.encode("utf-8", "surrogateescape").decode(errors="replace").split())[
        :_LONGEST_HEADER
    ]


def _addresses(header: str) -> list[Address]:
    # Outlook separates addresses with semicolons.
    pairs = getaddresses([re.sub(r"[;,]\s*", ", ", header).strip(", ")])
    if not any("@" in email for _, email in pairs):
        pairs = [("", email) for email in re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,255}", header)]
    found = [(_one_line(name), _one_line(email).lower()) for name, email in pairs if "@" in email]
    return [Address(name or email, email) for name, email in found]


def _one_line(header: str) -> str:
    """Return a header's text with its encoded words decoded."""
    text = str(policy.default.header_factory("subject", header))
    return _cleaned(" ".join(text.split()))[:_LONGEST_NAME]


def _time(header: str) -> datetime | None:
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            sent = read(header)
            return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return None


def _body(message: EmailMessage) -> str:
    if message.get_content_maintype() == "multipart" and not message.is_multipart():
        raise BrokenMail("it is multipart, but its parts can't be found")
    for subtype in ("plain", "html"):
        part = message.get_body((subtype,))
        payload = part.get_payload(decode=True) if part is not None else None
        if part is not None and isinstance(payload, bytes) and payload.strip():
            text = _decoded(payload, part.get_content_charset("utf-8")).replace("\r\n", "\n")
            if str(part.get_param("delsp")).lower() == "yes":
                text = re.sub(r"(?m)(?<!^--) \n(?![>\n])", "", text)
            return text_of_html(text) if subtype == "html" else text
    return ""


def _decoded(data: bytes, charset: str) -> str:
    try:
        return data.decode(charset, "replace")
    except (LookupError, ValueError):
        raise BrokenMail("its charset is unknown") from None


def _cleaned(text: str) -> str:
    """Masked before anything is cut, so that no part of a secret is left behind."""
    return masked(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " "))
