"""Recognises the mail that version 0.1.0 of this skill recorded. Its Messages have no `reading`."""

import re

from mail_parts import CONTENT_ID_PREFIX, Mail

import ontobus

_ID_PREFIX = "sha256:"
_WORDS_COMPARED = 200


def messages_for(skill: ontobus.Connection, mail: Mail) -> list[ontobus.Entity]:
    """Return the Messages that 0.1.0 made of a mail with no usable Message-ID.

    Its id for one hashes what it took for the own words, which today's rules can't repeat. But it stored
    those words, so the mail is known by its time, sender and subject, and by holding them in their order.
    """
    if not mail.id.startswith(CONTENT_ID_PREFIX):
        return []
    where = {"timestamp": mail.sent and mail.sent.isoformat(), "external_id": {"$contains": _ID_PREFIX}}
    return [message for message in skill.query("Message", where) if _is_made_of(skill, message, mail)]


def left_unread(mail: Mail) -> bool:
    """Whether 0.1.0 recorded the mail without looking for promises, as it did with mail from most lists."""
    return mail.headers["precedence"].lower() in ("bulk", "junk")


def _is_made_of(skill: ontobus.Connection, message: ontobus.Entity, mail: Mail) -> bool:
    stored = message.properties
    if _words(stored.get("subject", "")) != _words(mail.subject):
        return False
    email = mail.headers.addresses("from")[0].email
    senders = skill.query("Person", {"email": {"$in": [email, f"{email}.invalid"]}})
    if stored["sender"] not in [person.id for person in senders]:
        return False
    if stored["content"] in (stored.get("subject"), "(no text)"):
        # It found no own words, and without a time the headers alone prove too little.
        return mail.sent is not None or _words(mail.text) in ([], _words(mail.subject))
    then, now = _words(stored["content"]), _words(mail.text)
    if now and then[: len(now)] == now and "\nFrom " in stored["content"]:
        # It missed an mbox's next envelope, and took what followed for a part of this mail.
        return True
    remaining = iter(_words(mail.body))
    return all(word in remaining for word in then[:_WORDS_COMPARED])


def _words(text: str) -> list[str]:
    """Only ASCII counts, since 0.1.0 decoded mislabelled text in another way."""
    return re.findall(r"[A-Za-z0-9]+", text)
