"""A transaction as it comes to the committer, and what its caller gets back."""

from collections.abc import Callable
from typing import NamedTuple, TypedDict

from ontobus.graph.model import View
from ontobus.graph.operations import Operation
from ontobus.support.jsontext import Json


class Request(NamedTuple):
    """One transaction."""

    operations: list[Operation]
    ack: tuple[str, ...] = ()
    """The ids of the events that it acknowledges."""
    expect: dict[str, str | None] = {}  # noqa: RUF012 (never changed in place)
    """The version of each entity that the caller fetched; None for one that it found missing."""
    claims: tuple[str, ...] = ()
    """The ids that `ensure` steps must create, because the caller has acted on finding no match."""
    cause: str | None = None
    """The event being handled, where this transaction is not the one that acknowledges it."""
    lenient: bool = False
    """For `import` and `purge`: schema violations only warn. Secrets are refused all the same."""
    still_due: Callable[[View], None] | None = None
    """For the dispatcher: raises Conflict if the event is no longer the one that the handler saw."""


class Receipt(TypedDict):
    """What a transaction did, or in a dry run would do."""

    results: list[Json]
    """One for each operation: the entity or relation, as far as the caller may see it."""
    names: dict[str, str | None]
    """The entity's id for each step of the plan that has a `name`."""
    changed: bool
    """Whether the graph is any different."""
    acknowledged: list[str]
    """The ids of the events that left the caller's inbox."""
    warnings: list[str]
    """The schema rules that it broke and that only warn, and whether it made a workspace."""
