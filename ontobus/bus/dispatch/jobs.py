"""An event on its way through a handler: the job, what the handler made of it, and the report on that."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from ontobus.bus.api.transaction import Staged
from ontobus.bus.inbox.inbox import EventData, Route


class Job(NamedTuple):
    """An event that is due, and the subscription whose handler gets it."""

    event: EventData
    route: Route
    attempts: int
    """How many have failed so far."""


class Failure(NamedTuple):
    """Why a job came to nothing."""

    error: str
    """The error's class: all that the log keeps, since the text may quote a value."""
    text: str
    is_conflict: bool = False
    """Whether another writer came first, which costs no attempt."""


Result = tuple[Job, Staged | Failure]


class DeliveryReport(TypedDict):
    """What became of one job. `watch --json` prints it as it is."""

    timestamp: str
    skill: str
    id: str
    """The event's id."""
    event: str
    type: str
    entity: str
    """The entity's id."""
    attempt: int
    """Counted from 1."""
    outcome: Literal["delivered", "conflict", "retrying", "dead"]
    operations: NotRequired[int]
    """If delivered: how many the handler staged."""
    warnings: NotRequired[list[str]]
    """If delivered: the schema rules that it broke, and that only warn."""
    error: NotRequired[str]
    """Otherwise: the error's class."""
    message: NotRequired[str]
    """Otherwise: the error's text, without secrets."""
    due: NotRequired[str]
    """If retrying: when."""
