"""Turns a mail's bytes into who wrote what and when, with secrets masked."""

import hashlib
import re
from datetime import datetime
from email import message_from_bytes, policy
from email.headerregistry import BaseHeader
from email.message import EmailMessage, MIMEPart
from functools import lru_cache
from typing import NamedTuple

import senders
import set_aside
from mail_headers import LONGEST_NAME, Address, Headers, cleaned, masked
from own_words import own_words, text_of_html

CONTENT_ID_PREFIX = "content:"
_MOST_RECIPIENTS = 50
_LONGEST_TEXT = 200_000
_UNQUOTED_BOUNDARY = re.compile(r'(?i)(;\s*boundary\s*=\s*)([^\s";][^";]*?)\s*(?=;|$)')
_SCRUBBED_BY_MAILMAN = re.compile(r"(?m)^-{14} next part -{14}$")
# Each label stands for a superset of itself, as in browsers: mailers use the larger set under the old name.
_SUPERSETS = {
    "us-ascii": "utf-8",
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
}
# Labels in use that Python knows by other names. "unknown-8bit" says no more than a missing label.
_ALIASES = {
    "windows-874": "cp874",
    "windows-31j": "cp932",
    "iso-8859-8-i": "iso-8859-8",
    "unknown-8bit": "utf-8",
    "x-unknown": "utf-8",
}
_CODECS = _SUPERSETS | _ALIASES


class BrokenMail(Exception):
    """Its text says what is wrong, and quotes nothing of the mail."""


class Mail(NamedTuple):
    id: str
    sender: Address
    recipients: list[Address]
    addressees: list[Address]
    """Those to whom it speaks: its To, or else its Cc."""
    sent: datetime | None
    subject: str
    body: str
    """All of its text."""
    text: str
    """The sender's own words."""
    is_automatic: bool
    headers: Headers


def parse_mail(raw: bytes) -> Mail | set_aside.SetAside:
    """Return the mail, or why it is not to be read. Raises BrokenMail."""
    try:
        message = message_from_bytes(raw, policy=_POLICY)
        headers = Headers(message)
        return set_aside.by_headers(headers) or _parse(message, headers)
    except BrokenMail:
        raise
    except Exception as error:
        # The email package raises errors of many kinds on malformed mail.
        raise BrokenMail(f"its structure can't be read ({type(error).__name__})") from None


@lru_cache(maxsize=64)
def _parsed_header(name: str, value: str) -> BaseHeader:
    """Parse a header, with the quotes that some mailers leave off a boundary such as `----=_Part_1`."""
    header: BaseHeader = policy.default.header_factory(name, _UNQUOTED_BOUNDARY.sub(r'\1"\2"', value))
    return header


_POLICY = policy.default.clone(header_factory=_parsed_header)


def _parse(message: EmailMessage, headers: Headers) -> Mail:
    in_from = headers.addresses("from")
    if not in_from:
        raise BrokenMail(
            "it has no From address" if message.keys() else "it is not a mail: it has no headers"
        )
    sender = senders.author(headers, in_from[0])
    to = [senders.as_recipient(address) for address in headers.addresses("to")]
    cc = [senders.as_recipient(address) for address in headers.addresses("cc")]
    sent = headers.time("date")
    subject = headers.text("subject")
    source, is_html = _body(message)
    body = cleaned(text_of_html(source) if is_html else source)[:_LONGEST_TEXT]

    message_id = headers["message-id"].strip("<> ")
    if not message_id or message_id != cleaned(message_id)[:LONGEST_NAME]:
        # Only what the mail itself holds, so that better rules for senders or own words don't change the id.
        content = ascii([message_id, headers["from"], str(sent), headers["subject"], source.split()])
        message_id = CONTENT_ID_PREFIX + hashlib.sha256(content.encode()).hexdigest()
    return Mail(
        id=message_id,
        sender=sender,
        recipients=(to + cc)[:_MOST_RECIPIENTS],
        addressees=(to or cc)[:_MOST_RECIPIENTS],
        sent=sent,
        subject=subject,
        body=body,
        text=masked(own_words(_SCRUBBED_BY_MAILMAN.split(body)[0])),
        is_automatic=senders.is_machine(headers, sender),
        headers=headers,
    )


def _body(message: EmailMessage) -> tuple[str, bool]:
    """Return the mail's text, and whether it is HTML."""
    if message.get_content_maintype() == "multipart" and not message.is_multipart():
        raise BrokenMail("it is multipart, but its parts can't be found")
    for subtype in ("plain", "html"):
        part = message.get_body((subtype,))
        if part is not None:
            text = "\n".join(map(_text_of, [part, *_continuations(message, part)]))
            if text.strip():
                return text, subtype == "html"
    return "", False


def _continuations(message: EmailMessage, first: MIMEPart) -> list[MIMEPart]:
    """Return the parts in which the text goes on. Apple Mail starts one after each picture or file."""
    for container in message.walk():
        parts = list(container.iter_parts())
        if container.get_content_type() == "multipart/mixed" and first in parts:
            return [
                part
                for part in parts[parts.index(first) + 1 :]
                if part.get_content_type() == first.get_content_type()
                and not (part.is_attachment() or part.get_filename())
            ]
    return []


def _text_of(part: MIMEPart) -> str:
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes) or not data.strip():
        return ""
    charset = part.get_content_charset("utf-8")
    try:
        text = data.decode(_CODECS.get(charset, charset), "replace").replace("\r\n", "\n")
    except (LookupError, ValueError):
        raise BrokenMail("its charset is unknown") from None
    if str(part.get_param("delsp")).lower() == "yes":
        return re.sub(r"(?m)(?<!^--) \n(?![>\n])", "", text)
    return text
