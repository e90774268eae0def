"""Knows drafts, spam and deleted mail by the marks that mail programs leave on them."""

import re
import unicodedata
from enum import Enum

from mail_headers import Headers


class SetAside(Enum):
    """Why a mail is not read. The value follows a number in the output."""

    DRAFT = "in drafts"
    SPAM = "in spam"
    TRASH = "in trash"


# Folders and Gmail's labels are named in the account's language.
_NAMES = {
    SetAside.DRAFT: "draft, drafts, templates, outbox, unsent messages, entwürfe, entwurf, brouillons, "
    "brouillon, borradores, borrador, bozze, rascunhos, concepten, utkast, черновики, 下書き, 草稿",
    SetAside.SPAM: "spam, junk, junk e-mail, junk email, junk mail, bulk mail, courrier indésirable, "
    "correo no deseado, posta indesiderata, skräppost, спам, 迷惑メール, 垃圾邮件",
    SetAside.TRASH: "trash, bin, deleted, deleted items, deleted messages, papierkorb, gelöschte elemente, "
    "corbeille, papelera, cestino, lixeira, prullenbak, papperskorgen, корзина, ゴミ箱, 已删除邮件",
}
_REASONS = {name: reason for reason, names in _NAMES.items() for name in names.split(", ")}
_THUNDERBIRD_DELETED = {"x-mozilla-status": 0x8, "x-mozilla-status2": 0x200000}
_APPLE_FLAGS = {SetAside.TRASH: 1 << 1, SetAside.DRAFT: 1 << 6, SetAside.SPAM: 1 << 24}
_MAILDIR_FLAGS = re.compile(r"[:;!]2,([A-Z]*)")


def by_name(name: str) -> SetAside | None:
    """Judge a folder or a label."""
    return _REASONS.get(unicodedata.normalize("NFC", name).strip().lower())


def by_headers(headers: Headers) -> SetAside | None:
    for label in headers.text("x-gmail-labels").split(","):
        reason = by_name(label.strip(' "\\'))
        if reason:
            return reason
    # Thunderbird leaves deleted and moved mail in the file until the folder is compacted.
    for name, bit in _THUNDERBIRD_DELETED.items():
        if re.fullmatch(r"[0-9a-fA-F]{1,8}", headers[name]) and int(headers[name], 16) & bit:
            return SetAside.TRASH
    if re.fullmatch(r"[AFT]*D[AFT]*", headers["x-status"]):
        return SetAside.TRASH
    # These marks may stay on a draft once it is sent.
    was_delivered = headers.has_any("received", "list-id")
    if not was_delivered and (headers.has_any("x-mozilla-draft-info") or headers["x-unsent"] == "1"):
        return SetAside.DRAFT
    return None


def by_maildir_name(name: str) -> SetAside | None:
    flags = "".join(_MAILDIR_FLAGS.findall(name))
    if "T" in flags:
        return SetAside.TRASH
    return SetAside.DRAFT if "D" in flags else None


def by_apple_flags(flags: int) -> SetAside | None:
    return next((reason for reason, bit in _APPLE_FLAGS.items() if flags & bit), None)
