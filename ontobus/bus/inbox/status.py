"""How each consumer stands, and reopening events that it is done with."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypedDict

from ontobus.bus.inbox import ledger
from ontobus.bus.inbox.inbox import HOP_LIMIT_ERROR, Inbox, chain_text
from ontobus.graph.events import Change, Delivery
from ontobus.graph.model import kind_of, now
from ontobus.graph.records import Author, Logged, subject_of, transaction
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import Access, all_access
from ontobus.rules.values import instant
from ontobus.support.errors import InvalidInput, NotFound
from ontobus.support.workspace import Workspace


class EventSummary(TypedDict):
    """An event without any of its entity's values."""

    id: str
    event: str
    """created, updated, deleted, related or unrelated."""
    type: str | None
    entity: str
    """The entity's id."""
    timestamp: str | None
    """None for a record that another program wrote without a time."""


class DeadLetter(EventSummary):
    """An event that is no longer tried."""

    attempts: int | None
    error: str | None
    """The class of the last error."""
    chain: str | None
    """The writers that led to it, if it was the hop limit that stopped it."""


class Reopened(EventSummary):
    """An event that is pending again for a skill."""

    skill: str


class ConsumerStatus(TypedDict):
    """How one skill stands with its events."""

    skill: str
    backlog: int
    """How many events are pending."""
    oldest: EventSummary | None
    retrying: int
    """How many of the pending ones have failed before."""
    dead_letters: list[DeadLetter]
    handlers: bool
    """Whether its contract names a handler. If not, it pulls its own inbox."""
    dispatcher: bool
    """Whether some `watch` is delivering to its handlers now."""


class _BacklogCount(NamedTuple):
    """How many events are pending for a skill, the first of them, and how many wait for a retry."""

    size: int
    oldest: Change | None
    retrying: int


def consumer_statuses(
    workspace: Workspace, store: Store, only: list[Access] | None = None
) -> list[ConsumerStatus]:
    """How each skill stands, in order of name. One that consumes nothing is left out."""
    inboxes = [inbox for inbox in map(Inbox, only or all_access(workspace)) if inbox.routes]
    creations: dict[str, list[tuple[Change, int]]] = {}

    def status_of(inbox: Inbox, is_dispatching: bool, view: StoredView) -> ConsumerStatus:
        is_untouched = not view.has_deliveries(inbox.skill)
        if is_untouched and all(route.feed.is_every_creation for route in inbox.routes):
            backlog = _untouched_backlog(view, inbox, creations)
        else:
            backlog = _backlog(view, inbox)
        return ConsumerStatus(
            skill=inbox.skill,
            backlog=backlog.size,
            oldest=_summary(view, backlog.oldest) if backlog.oldest else None,
            retrying=backlog.retrying,
            dead_letters=[_dead_letter(view, *found) for found in _in_state(view, inbox, "dead")],
            handlers=bool(inbox.handled_routes),
            dispatcher=is_dispatching,
        )

    statuses = []
    for inbox in sorted(inboxes, key=lambda inbox: inbox.skill):
        is_dispatching = bool(inbox.handled_routes) and store.is_dispatching(inbox.skill)
        statuses.append(store.read(partial(status_of, inbox, is_dispatching)))
    return statuses


def _backlog(view: StoredView, inbox: Inbox) -> _BacklogCount:
    size = retrying = 0
    oldest = None
    for waiting in inbox.waiting(view):
        oldest = oldest or waiting.change
        size += 1
        retrying += waiting.delivery.state == "fail"
    return _BacklogCount(size, oldest, retrying)


def _untouched_backlog(
    view: StoredView, inbox: Inbox, creations: dict[str, list[tuple[Change, int]]]
) -> _BacklogCount:
    """The backlog of a skill that hears of every creation and has never acknowledged one.

    Most readers are such. One count for each type, kept in `creations`, serves them all and stores nothing.
    """
    alike: dict[Change, int] = {}
    for kind in {kind_of(route.feed.type) for route in inbox.routes}:
        if kind not in creations:
            creations[kind] = view.creations(kind)
        alike |= {oldest: number for oldest, number in creations[kind] if inbox.covers(view, oldest)}
    return _BacklogCount(sum(alike.values()), min(alike, default=None), 0)


def retry(
    store: Store, consumers: list[Access], event_ids: Collection[str], author: Author
) -> list[Reopened]:
    """Give dead letters a new round of attempts: those named, or else all."""

    def decide(view: StoredView) -> tuple[list[Logged], list[Reopened]]:
        chosen = [
            (inbox.skill, change)
            for inbox in map(Inbox, consumers)
            for change, _ in _in_state(view, inbox, "dead")
            if not event_ids or change.id in event_ids
        ]
        for missing in sorted(set(event_ids) - {change.id for _, change in chosen}):
            raise NotFound(f"Dead letter not found: {missing}", fix="`ontobus status` lists them")
        return _reopened(view, chosen, "dead", author)

    reopened = store.read(lambda view: decide(view)[1])
    return store.write(decide) if reopened else []


def replay(
    store: Store, consumer: Access, since: str, type_name: str | None, *, dry_run: bool
) -> list[Reopened]:
    """Open a new round for the events from that time on that the skill has acknowledged."""
    start = instant(since)
    if start is None:
        raise InvalidInput(f"{since!r} is not a time", fix="write it like 2030-01-31 or 2030-01-31T09:00:00Z")
    inbox = Inbox(consumer)

    def decide(view: StoredView) -> tuple[list[Logged], list[Reopened]]:
        chosen = []
        for change, _ in sorted(_in_state(view, inbox, "ack")):
            is_wanted = _is_since(change, start) and (type_name is None or change.is_about(type_name))
            if is_wanted and inbox.would_deliver(view, change):
                chosen.append((inbox.skill, change))
        return _reopened(view, chosen, "ack", Author(None, "operator"))

    reopened = store.read(lambda view: decide(view)[1])
    return store.write(decide) if reopened and not dry_run else reopened


def _is_since(change: Change, start: datetime) -> bool:
    time = instant(change.time)
    return time is None or time >= start


def _in_state(view: StoredView, inbox: Inbox, state: ledger.Settled) -> Iterator[tuple[Change, Delivery]]:
    return (found for found in view.deliveries(inbox.skill, state) if inbox.covers(view, found[0]))


def _reopened(
    view: StoredView, chosen: list[tuple[str, Change]], state: ledger.Settled, author: Author
) -> tuple[list[Logged], list[Reopened]]:
    """The records that reopen each skill's event, and what to tell the caller of them."""
    records = [ledger.reopening(skill, change.id, undoes=state) for skill, change in chosen]
    summaries: list[Reopened] = [{"skill": skill, **_summary(view, change)} for skill, change in chosen]
    return transaction(records, author, now()), summaries


def _summary(view: StoredView, change: Change) -> EventSummary:
    return {
        "id": change.id,
        "event": change.event,
        "type": view.type_of(change),
        "entity": subject_of(change.record) or "",
        "timestamp": change.time,
    }


def _dead_letter(view: StoredView, change: Change, delivery: Delivery) -> DeadLetter:
    chain = chain_text(view, change) if delivery.error == HOP_LIMIT_ERROR else None
    return {**_summary(view, change), "attempts": delivery.attempts, "error": delivery.error, "chain": chain}
