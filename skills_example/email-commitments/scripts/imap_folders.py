"""Reads an IMAP account's folders, each from where the last run stopped."""

import unicodedata
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta

from imap_server import Server, connected
from imap_url import Mailbox
from intake import Intake, Outcome
from output import Failure, printable, warn

import ontobus

_FIRST_RUN = timedelta(days=30)
_MAILS_PER_SAVE = 200


@dataclass
class Position:
    """A MailCursor's claim: all mail from the day `since`, up to `last_uid`, is dealt with but for `unread`.

    It is saved whole and only after the mail, so it is true after a crash and when two runs race.
    """

    uid_validity: int
    since: str
    last_uid: int = 0
    unread: list[int] = field(default_factory=list)


class Cursor:
    """The stored Position of one folder. With no skill, nothing is loaded or saved."""

    def __init__(self, skill: ontobus.Connection | None, account: str, folder: str) -> None:
        self._skill = skill
        self._key = {"account": account, "folder": folder}

    def load(self) -> Position | None:
        found = self._skill.query("MailCursor", self._key, limit=1) if self._skill else []
        if not found:
            return None
        stored = found[0].properties
        return Position(stored["uid_validity"], stored["since"], stored["last_uid"], stored["unread"])

    def save(self, position: Position) -> None:
        if self._skill:
            values = asdict(position)
            cursor = self._skill.ensure("MailCursor", self._key, values)
            if any(cursor.properties.get(name) != value for name, value in values.items()):
                self._skill.update(cursor.id, values)


def read_account(intake: Intake, mailboxes: list[Mailbox], since: date | None, timeout: float) -> None:
    """Take in the new mail of these folders, which are all of one account."""
    account = mailboxes[0].account
    with connected(mailboxes[0], timeout) as server:
        folders = [folder for mailbox in mailboxes for folder in _folders(server, mailbox)]
        intake.take_waiting(account, since)
        for folder in dict.fromkeys(folders):
            _read_folder(intake, server, account, folder, since)


def _folders(server: Server, mailbox: Mailbox) -> list[str]:
    """Return the server's name for the URL's folder, or else for the inbox and for sent mail."""
    if mailbox.folder == "INBOX":
        return ["INBOX"]
    if mailbox.folder:
        names = server.folders()
        matching = [name for name in names if unicodedata.normalize("NFC", name) == mailbox.folder]
        if not matching:
            raise Failure(f"{mailbox.account} has no such folder. It has: {printable(', '.join(names))}")
        return matching
    sent = server.sent_folder()
    if sent is None:
        warn(f"note: no folder of sent mail was found; for your own promises, add {mailbox.account}/FOLDER")
        return ["INBOX"]
    return ["INBOX", sent]


def _read_folder(intake: Intake, server: Server, account: str, folder: str, since: date | None) -> None:
    cursor = Cursor(intake.skill, account, folder)
    position = _start(cursor.load(), server.examine(folder), since, folder)
    covered_since = date.fromisoformat(position.since)
    since = since or covered_since

    first = min([position.last_uid + 1, *position.unread])
    unread = set(position.unread)
    due = [uid for uid in server.uids(first, covered_since) if uid > position.last_uid or uid in unread]
    wanted = due
    if since > covered_since:
        # What a later --since passes over stays unread, for a run without it.
        wanted = sorted(set(due).intersection(server.uids(first, since)))
    remaining = set(due)

    def save() -> None:
        position.unread = sorted(uid for uid in remaining if uid <= position.last_uid)
        cursor.save(position)

    try:
        for count, (uid, content) in enumerate(server.mails(wanted), 1):
            outcome = intake.take((f"{account}/{folder};UID={uid}", content), since, account)
            is_passed_over = outcome is Outcome.TOO_OLD and since > covered_since
            if outcome is not Outcome.SKIPPED and not is_passed_over:
                remaining.remove(uid)
            position.last_uid = max(position.last_uid, uid)
            if count % _MAILS_PER_SAVE == 0:
                save()
    finally:
        save()


def _start(stored: Position | None, uid_validity: int, since: date | None, folder: str) -> Position:
    """Return where to go on. Mail that is fetched a second time is known by its id, and adds nothing."""
    if stored is None:
        if since is None:
            since = date.today() - _FIRST_RUN
            warn(
                f"note: {printable(folder)} is read from {since} on; an earlier --since reaches further back"
            )
        return Position(uid_validity, since.isoformat())
    earliest = min(stored.since, since.isoformat()) if since else stored.since
    if stored.uid_validity != uid_validity:
        warn(f"note: the server has renumbered {printable(folder)}, so its mail is fetched again")
    elif earliest == stored.since:
        return stored
    return Position(uid_validity, earliest)
