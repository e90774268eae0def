"""The IMAP address that a user gives as a source of mail."""

import argparse
import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote

PASSWORD_VARIABLE = "IMAP_PASSWORD"
_URL = re.compile(
    r"(?i)(?P<scheme>imaps?)://(?P<user>[^/]+)@(?P<host>[\w.-]+|\[[0-9a-f:]+\])"
    r"(?::(?P<port>\d{1,5}))?(?:/(?P<folder>.*))?"
)
_PASSWORD_IN_URL = re.compile(r"(?i)://[^/]*:(?!\d+/[^@]*$).*@|[?&;]pass(word)?=")
_PORTS = {"imaps": 993, "imap": 143}


class Mailbox(NamedTuple):
    """What an IMAP URL says."""

    scheme: str
    user: str
    host: str
    port: int
    folder: str | None

    @property
    def account(self) -> str:
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{self.user}@{self.host}{port}"


def parse_url(url: str) -> Mailbox:
    """No error repeats the URL, since it may hold a password."""
    if _PASSWORD_IN_URL.search(url):
        raise argparse.ArgumentTypeError(
            f"take the password out of the URL, and put it in {PASSWORD_VARIABLE}"
        )
    found = _URL.fullmatch(url)
    if not found or not unquote(url).isprintable() or int(found["port"] or 0) > 65_535:
        raise argparse.ArgumentTypeError("an IMAP address is imaps://USER@HOST[:PORT][/FOLDER], or imap://…")
    scheme = found["scheme"].lower()
    folder = unicodedata.normalize("NFC", unquote(found["folder"] or "")).rstrip("/")
    if folder.upper() == "INBOX":
        folder = "INBOX"
    port = int(found["port"] or _PORTS[scheme])
    return Mailbox(scheme, unquote(found["user"]), found["host"].lower(), port, folder or None)
