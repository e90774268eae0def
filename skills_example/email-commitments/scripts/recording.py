"""Writes mails, people and promises to the graph. Each mail is read once, by the rules or by the model."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

import older_records
from mail_headers import Address
from mail_parts import Mail

import ontobus

LONGEST_CONTENT = 20_000
_TRIES = 100

Result = TypeVar("Result")


class Reading(StrEnum):
    """A Message's `reading`: who has looked for its promises."""

    WAITING = "waiting"
    BY_RULES = "by_rules"
    BY_MODEL = "by_model"
    LEFT_OUT = "left_out"


class Finding(NamedTuple):
    """A promise that is ready to be recorded."""

    description: str
    due: str | None
    quote: str | None = None


def record_mail(
    skill: ontobus.Connection, mail: Mail, reading: Reading, findings: Sequence[Finding], account: str | None
) -> bool:
    """Record a mail with its promises in one transaction. Return whether it was new to this reader."""
    return _retried(lambda: _record_mail(skill, mail, reading, findings, account))


def record_reading(
    skill: ontobus.Connection, message_id: str, reading: Reading, findings: Sequence[Finding]
) -> bool:
    """Record a waiting mail's promises, and that it is read. Return False if another has read it first."""

    def attempt() -> bool:
        with skill.transaction() as tx:
            message = tx.get(message_id)
            if message.properties.get("reading") != Reading.WAITING:
                return False
            tx.update(message.id, {"reading": reading.value})
            _create_commitments(tx, message.id, message.properties, findings)
        return True

    return _retried(attempt)


def reopen_for_model(skill: ontobus.Connection, since: date | None) -> None:
    """Have the mails in which the rules found nothing wait for the model."""
    sources = {one.properties.get("source_message") for one in skill.query("Commitment")}
    for message in skill.query("Message", {"reading": Reading.BY_RULES.value}):
        if message.id not in sources and not is_before(sent_at(message), since):
            # Another run may have come first, and an imported Message is not this skill's to change.
            with suppress(ontobus.Conflict, ontobus.ContractViolation):
                skill.update(message.id, {"reading": Reading.WAITING.value}, if_version=message.version)


def mark_me(skill: ontobus.Connection, email: str) -> None:
    person = skill.ensure("Person", {"email": email}, {"name": email, "me": True})
    if person.properties.get("me") is not True:
        skill.update(person.id, {"me": True})


def unmark_me(skill: ontobus.Connection, email: str) -> bool:
    """Return whether the address was marked as the user's."""
    people = [one for one in skill.query("Person", {"email": email}) if one.properties.get("me")]
    for person in people:
        skill.update(person.id, unset=["me"])
    return bool(people)


def sent_at(message: ontobus.Entity) -> datetime | None:
    timestamp = message.properties.get("timestamp")
    return datetime.fromisoformat(timestamp) if timestamp else None


def is_before(sent: datetime | None, since: date | None) -> bool:
    """Whether `--since` leaves a mail out. One with no date is read."""
    return sent is not None and since is not None and sent.date() < since


def sender_of(skill: ontobus.Connection, message: ontobus.Entity) -> Address:
    try:
        person = skill.get(message.properties["sender"]).properties
    except ontobus.NotFound:
        person = {}
    return Address(person.get("name", "unknown"), person.get("email", ""))


def _retried(attempt: Callable[[], Result]) -> Result:
    """After a Conflict, the next try finds what the other run wrote."""
    for _ in range(_TRIES - 1):
        with suppress(ontobus.Conflict):
            return attempt()
    return attempt()


def _record_mail(
    skill: ontobus.Connection, mail: Mail, reading: Reading, findings: Sequence[Finding], account: str | None
) -> bool:
    key = {"external_id": mail.id}
    known = skill.query("Message", key, limit=1) or older_records.messages_for(skill, mail)
    if not known:
        with skill.transaction() as tx:
            properties = _message_properties(tx, mail, reading, account)
            message = tx.ensure("Message", key, properties)
            if message.created:
                # Only a stored entity has its time yet.
                raise ontobus.Conflict("another run has recorded this mail since the query")
            _create_commitments(tx, message.id, properties, findings)
        return True

    message = known[0]
    if "reading" in message.properties:
        is_taken_over = message.properties["reading"] == Reading.WAITING and reading is Reading.BY_RULES
        return is_taken_over and record_reading(skill, message.id, reading, findings)
    if reading is not Reading.LEFT_OUT and older_records.left_unread(mail):
        # The contract refuses this where the Message was imported, or made by another skill.
        with suppress(ontobus.ContractViolation), skill.transaction() as tx:
            properties = _message_properties(tx, mail, reading, account)
            tx.update(message.id, properties | key, if_version=message.version)
            _create_commitments(tx, message.id, properties, findings)
        return "reading" in skill.get(message.id).properties
    _add_promised_to(skill, message, mail)
    return False


def _message_properties(
    tx: ontobus.Transaction, mail: Mail, reading: Reading, account: str | None
) -> dict[str, Any]:
    sender = _person(tx, mail.sender)
    people = {address: _person(tx, address) for address in mail.recipients}
    return _present(
        subject=mail.subject,
        content=mail.text[:LONGEST_CONTENT] or mail.subject or "(no text)",
        sender=sender,
        recipients=_distinct(people.values()),
        addressees=_distinct(people[address] for address in mail.addressees),
        timestamp=mail.sent and mail.sent.isoformat(),
        platform="email",
        account=account,
        reading=reading.value,
    )


def _create_commitments(
    tx: ontobus.Transaction, message_id: str, message: dict[str, Any], findings: Sequence[Finding]
) -> None:
    from_the_mail = {
        "status": "pending",
        "owner": message["sender"],
        "promised_to": message.get("addressees", []),
        "source_message": message_id,
    }
    for finding in findings:
        tx.create("Commitment", _present(**finding._asdict()) | from_the_mail)


def _add_promised_to(skill: ontobus.Connection, message: ontobus.Entity, mail: Mail) -> None:
    """Complete the Commitments that 0.1.0 made of this mail."""
    commitments = skill.query("Commitment", {"source_message": message.id})
    lacking = [one for one in commitments if "promised_to" not in one.properties]
    if lacking:
        with skill.transaction() as tx:
            addressees = _distinct(_person(tx, address) for address in mail.addressees)
            for commitment in lacking:
                tx.update(commitment.id, {"promised_to": addressees})


def _distinct(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ids))


def _person(tx: ontobus.Transaction, address: Address) -> str:
    if address.is_shared:
        return tx.ensure("Person", {"name": address.name, "via": address.email}).id
    person = tx.ensure("Person", {"email": address.email}, {"name": address.name})
    if person.properties.get("name") == address.email != address.name:
        tx.update(person.id, {"name": address.name})
    return person.id


def _present(**properties: Any) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value}
