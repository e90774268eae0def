"""A read-only connection to an IMAP server, always over verified TLS."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, timedelta
from email.utils import quote
from typing import Any

from imap_url import PASSWORD_VARIABLE, Mailbox
from mail_parts import BrokenMail
from output import Failure, printable
from set_aside import SetAside

import ontobus

_UNAVAILABLE = ontobus.StoreUnavailable.exit_code
_MAILS_PER_FETCH = 50
_BYTES_PER_FETCH = 10_000_000
_WHOLE_MAIL = ["FLAGS", "BODY.PEEK[]"]
_EARLIEST_SEARCH = date(1971, 1, 1)


class Server:
    """The few things that are asked of a server. None of them changes a mail or a flag."""

    def __init__(self, log_in: Callable[[], Any], errors: tuple[type[Exception], ...]) -> None:
        """`log_in` returns a new client, and `errors` are what that raises when a command fails."""
        self._log_in = log_in
        self._errors = errors
        self._client = log_in()
        self._examined = ("", 0)

    def log_out(self) -> None:
        with suppress(*self._errors):
            self._client.logout()

    def folders(self) -> list[str]:
        return [name for flags, _, name in self._client.list_folders() if rb"\Noselect" not in flags]

    def sent_folder(self) -> str | None:
        name: str | None = self._client.find_special_folder(rb"\Sent")
        return name

    def examine(self, folder: str) -> int:
        """Open a folder read-only, and return its UIDVALIDITY."""
        uid_validity = int(self._client.select_folder(folder, readonly=True)[b"UIDVALIDITY"])
        self._examined = (folder, uid_validity)
        return uid_validity

    def uids(self, first: int, since: date) -> list[int]:
        """Return the UIDs from `first` on of the mail that may be dated `since` or later."""
        criteria: list[object] = ["UID", f"{first}:*"]
        if since > _EARLIEST_SEARCH:
            # The server goes by the day of arrival in its own zone, which may be behind the sender's.
            criteria += ["SINCE", since - timedelta(days=2)]
        # A range that ends in * always holds the last mail.
        return sorted(uid for uid in self._client.search(criteria) if uid >= first)

    def mails(self, uids: list[int]) -> Iterator[tuple[int, bytes | SetAside | BrokenMail]]:
        """Yield each UID in order, with its mail or the reason why it is not read."""
        for batch in self._batches(uids):
            fetched = self._fetch(batch, _WHOLE_MAIL)
            for uid in batch:
                if uid not in fetched and len(batch) > 1:
                    # One mail that the server can't give fails its whole batch.
                    fetched |= self._fetch([uid], _WHOLE_MAIL)
                yield uid, _content(fetched.get(uid, {}))

    def _fetch(self, uids: list[int], items: list[str]) -> dict[int, dict[bytes, Any]]:
        """Return what the server gives of these mails: nothing if it refuses or hangs up, as Dovecot does."""
        try:
            return dict(self._client.fetch(uids, items))
        except TimeoutError:
            raise
        except self._errors:
            self._open_again()
            return {}

    def _open_again(self) -> None:
        """Return to the examined folder, over a new connection if the old one is gone."""
        folder, uid_validity = self._examined
        try:
            self._client.noop()
        except self._errors:
            _close(self._client)
            self._client = self._log_in()
        if self.examine(folder) != uid_validity:
            raise Failure(
                f"the server renumbered {printable(folder)} as it was read. Run again", _UNAVAILABLE
            )

    def _batches(self, uids: list[int]) -> Iterator[list[int]]:
        for start in range(0, len(uids), _MAILS_PER_FETCH):
            some = uids[start : start + _MAILS_PER_FETCH]
            sizes = self._fetch(some, ["RFC822.SIZE"])
            batch: list[int] = []
            total = 0
            for uid in some:
                size = sizes.get(uid, {}).get(b"RFC822.SIZE", _BYTES_PER_FETCH)
                if batch and total + size > _BYTES_PER_FETCH:
                    yield batch
                    batch, total = [], 0
                batch.append(uid)
                total += size
            yield batch


@contextmanager
def connected(mailbox: Mailbox, timeout: float) -> Iterator[Server]:
    """Log in, and turn what goes wrong with the server inside the block into a Failure."""
    # These are loaded only for IMAP: the library is optional, and ssl is slow to import.
    import ssl

    try:
        from imapclient import IMAPClient, exceptions
    except ImportError:
        raise Failure("reading IMAP needs the IMAPClient library: install ontobus[mail]") from None

    password = _password()
    host = mailbox.host

    def log_in() -> Any:
        context = ssl.create_default_context()
        uses_starttls = mailbox.scheme == "imap"
        client = IMAPClient(
            host.strip("[]"), mailbox.port, ssl=not uses_starttls, ssl_context=context, timeout=timeout
        )
        connections.callback(_close, client)
        if uses_starttls:
            if not client.has_capability("STARTTLS"):
                raise Failure(f"{host} does not offer STARTTLS, so the password was not sent; try imaps://")
            client.starttls(context)
        _authenticate(client, mailbox.user, password)
        return client

    try:
        with ExitStack() as connections:
            server = Server(log_in, (OSError, exceptions.IMAPClientError))
            yield server
            server.log_out()
    except ssl.SSLCertVerificationError as error:
        raise Failure(
            f"the certificate of {host} is not trusted ({error.verify_message}), so the password was not "
            "sent. For a private authority, name its certificate in SSL_CERT_FILE"
        ) from None
    except (OSError, UnicodeError, exceptions.IMAPClientError) as error:
        reason = _reason(error, password)
        # The library reports a connection that is lost during the login as a refused login.
        is_lost = isinstance(error.__context__, exceptions.IMAPClientAbortError)
        if isinstance(error, exceptions.LoginError) and not is_lost:
            raise Failure(
                f"{host} refused the login of {mailbox.user}: {reason}. Check {PASSWORD_VARIABLE}; "
                "many providers want an app password"
            ) from None
        raise Failure(
            f"reading from {host}:{mailbox.port} failed: {reason}. The next run goes on from here",
            _UNAVAILABLE,
        ) from None


def _close(client: Any) -> None:
    with suppress(OSError):
        client.shutdown()


def _reason(error: Exception, password: str) -> str:
    """Return the error's text, unless the server has repeated the password in it, however it is escaped."""
    # The library gives a refused login's text as the repr of its bytes.
    text = re.sub(r"""^b(['"])(.*)\1$""", r"\2", str(error))
    if password.replace("\\", "") in text.replace("\\", ""):
        return "[an answer that holds the password]"
    return printable(text).rstrip(".")[:300]


def _password() -> str:
    password = os.environ.get(PASSWORD_VARIABLE, "").rstrip("\r\n")
    if not password:
        raise Failure(f"set {PASSWORD_VARIABLE} in the environment to the account's password")
    if re.search("[\r\n\ud800-\udfff]", password):
        raise Failure(f"{PASSWORD_VARIABLE} must be one line of UTF-8")
    return password


def _authenticate(client: Any, user: str, password: str) -> None:
    if client.has_capability("AUTH=PLAIN"):
        # Unlike LOGIN, it carries any character.
        client.plain_login(user, password)
    elif (user + password).isascii():
        # The library quotes only the password, and a name such as DOMAIN\ana needs it too.
        client.login(f'"{quote(user)}"', password)
    else:
        raise Failure("this server takes only ASCII in a user's name and password")


def _content(data: dict[bytes, Any]) -> bytes | SetAside | BrokenMail:
    flags = [flag.lower() for flag in data.get(b"FLAGS", ()) if isinstance(flag, bytes)]
    if rb"\deleted" in flags:
        return SetAside.TRASH
    if rb"\draft" in flags:
        return SetAside.DRAFT
    body: bytes | None = data.get(b"BODY[]")
    if not body:
        return BrokenMail("the server did not give it")
    return body.replace(b"\r\n", b"\n")
