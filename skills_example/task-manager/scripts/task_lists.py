"""Which tasks are unfinished or overdue, and how they are listed: by who owes whom, with their mail."""

from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import ontobus

_UNFINISHED = {"status": {"$in": ["open", "in_progress", "blocked"]}}
_I_OWE, _OWED_TO_ME, _BETWEEN_OTHERS = _HEADINGS = ("I owe", "Owed to me", "Between others")

Properties = dict[str, Any]


def unfinished_tasks(skill: ontobus.Connection) -> list[ontobus.Entity]:
    return skill.query("Task", _UNFINISHED, order="due")


def overdue_tasks(skill: ontobus.Connection) -> list[ontobus.Entity]:
    now = datetime.now().astimezone()
    return [task for task in unfinished_tasks(skill) if _has_passed(task.properties.get("due"), now)]


def _has_passed(due: Any, now: datetime) -> bool:
    """Whether a time is past, or a plain date's whole day is, in this machine's zone."""
    with suppress(TypeError, ValueError):
        return date.fromisoformat(due) < now.date()
    with suppress(TypeError, ValueError):
        time = datetime.fromisoformat(due)
        return time.replace(tzinfo=time.tzinfo or UTC) < now
    return False


def listing(skill: ontobus.Connection, tasks: list[ontobus.Entity]) -> list[str]:
    """One line for each task. Once a Person is marked `me`, they stand under headings."""
    people = {person.id: person.properties for person in skill.query("Person")}
    me = {person_id for person_id, person in people.items() if person.get("me") is True}
    sections: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
    for task in tasks:
        commitment = _commitment_of(skill, task)
        message = _source_of(skill, commitment)
        # A Commitment that names nobody was made to those who got its mail.
        promised_to = _ids(commitment.get("promised_to", message.get("recipients")))
        assignee = str(task.properties.get("assignee"))
        heading, who = _BETWEEN_OTHERS, people.get(assignee, {}).get("name", "unassigned")
        if assignee in me:
            heading = _I_OWE
            who = _to_whom([people[each].get("name") for each in promised_to if each in people]) or who
        elif me.intersection(promised_to):
            heading = _OWED_TO_ME
        sections[heading].append(_line(task, who, message))
    if not me:
        return sections[_BETWEEN_OTHERS]
    lines = []
    for heading, section in sections.items():
        if section:
            lines += ["", f"{heading}:", *section]
    return lines[1:]


def _commitment_of(skill: ontobus.Connection, task: ontobus.Entity) -> Properties:
    links = skill.related(task.id, "fulfills")
    return links[0].entity.properties if links else {}


def _source_of(skill: ontobus.Connection, commitment: Properties) -> Properties:
    """The Message that a Commitment came from, unless it has none or that is gone."""
    message_id = commitment.get("source_message")
    if message_id and isinstance(message_id, str):
        with suppress(ontobus.NotFound, ontobus.ContractViolation):
            return skill.get(message_id).properties
    return {}


def _ids(value: Any) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else []


def _to_whom(names: list[Any]) -> str:
    if len(names) > 1:
        return f"to {names[0]} and {len(names) - 1} more"
    return f"to {names[0]}" if names else ""


def _line(task: ontobus.Entity, who: str, message: Properties) -> str:
    line = f"{task.id}  {task.properties.get('due') or 'no date'}  {who}: {task.properties.get('title')}"
    day = str(message.get("timestamp") or "")[:10]
    source = ", ".join(str(part) for part in (message.get("subject"), day) if part)
    if source:
        line += f"  [{source}]"
    # Names, titles and subjects are other people's text, and must not repaint the terminal.
    return "".join(letter if letter.isprintable() else " " for letter in line)
