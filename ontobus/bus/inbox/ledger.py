"""The records that say where an event stands with a skill. The latest one about it counts.

These are a stored format. Each function gives a record, to which `records.transaction` adds its author.
"""

from typing import Literal

from ontobus.graph.records import Record

Settled = Literal["ack", "dead"]
"""The states in which an event has left the inbox."""


def acknowledgement(skill: str, event_id: str) -> Record:
    """The skill is done with the event."""
    return {"op": "ack", "consumer": skill, "event": event_id}


def failure(skill: str, event_id: str, attempts: int, error: str, due: str | None) -> Record:
    """The skill's handler failed, and runs again when it is `due`. With no such time, it is a dead letter.

    `error` is only the error's class, since its text may quote a value.
    """
    op = "fail" if due else "dead"
    return {"op": op, "consumer": skill, "event": event_id, "attempts": attempts, "error": error, "due": due}


def reopening(skill: str, event_id: str, undoes: Settled) -> Record:
    """The event is pending again, with a new round of attempts."""
    return {"op": "reopen", "consumer": skill, "event": event_id, "undoes": undoes}
