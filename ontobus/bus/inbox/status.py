"""How each consumer stands, and reopening events that it is done with."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from ontobus.bus.inbox.inbox import HOP_LIMIT_ERROR, Inbox, chain_text
from ontobus.graph.events import Change, Delivery
from ontobus.graph.model import kind_of, now
from ontobus.graph.records import Author, Logged, subject_of, transaction
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import Access, all_access
from ontobus.rules.values import instant
from ontobus.support.errors import InvalidInput, NotFound
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace


class _Backlog(NamedTuple):
    size: int
    oldest: Change | None
    retrying: int


def consumer_statuses(workspace: Workspace, store: Store, only: list[Access] | None = None) -> list[Json]:
    """By name. A skill that consumes nothing is left out."""
    inboxes = [inbox for inbox in map(Inbox, only or all_access(workspace)) if inbox.routes]
    creations: dict[str, list[tuple[Change, int]]] = {}

    def look(view: StoredView, inbox: Inbox) -> Json:
        is_untouched = not view.has_deliveries(inbox.skill)
        if is_untouched and all(route.feed.is_every_creation for route in inbox.routes):
            backlog = _untouched_backlog(view, inbox, creations)
        else:
            backlog = _backlog(view, inbox)
        return {
            "backlog": backlog.size,
            "oldest": backlog.oldest and _summary(view, backlog.oldest),
            "retrying": backlog.retrying,
            "dead_letters": [_dead_letter(view, *found) for found in _in_state(view, inbox, "dead")],
        }

    return [
        {
            "skill": inbox.skill,
            **store.read(partial(look, inbox=inbox)),
            "handlers": bool(inbox.handled_routes),
            "dispatcher": bool(inbox.handled_routes) and store.is_dispatching(inbox.skill),
        }
        for inbox in sorted(inboxes, key=lambda inbox: inbox.skill)
    ]


def _backlog(view: StoredView, inbox: Inbox) -> _Backlog:
    size = retrying = 0
    oldest = None
    for waiting in inbox.waiting(view):
        oldest = oldest or waiting.change
        size += 1
        retrying += waiting.delivery.state == "fail"
    return _Backlog(size, oldest, retrying)


def _untouched_backlog(
    view: StoredView, inbox: Inbox, creations: dict[str, list[tuple[Change, int]]]
) -> _Backlog:
    """Most readers never look at their inbox. One count for each type serves them all, and stores nothing."""
    alike: dict[Change, int] = {}
    for kind in {kind_of(route.feed.type) for route in inbox.routes}:
        if kind not in creations:
            creations[kind] = view.creations(kind)
        alike |= {oldest: number for oldest, number in creations[kind] if inbox.covers(view, oldest)}
    return _Backlog(sum(alike.values()), min(alike, default=None), 0)


def retry(store: Store, consumers: list[Access], event_ids: Collection[str], author: Author) -> list[Json]:
    """Give dead letters a new round of attempts: those named, or else all."""

    def decide(view: StoredView) -> tuple[list[Logged], list[Json]]:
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


def replay(store: Store, consumer: Access, since: str, type_name: str | None, *, dry_run: bool) -> list[Json]:
    """Open a new round for the events from that time on that the skill has acknowledged."""
    start = instant(since)
    if start is None:
        raise InvalidInput(f"{since!r} is not a time", fix="write it like 2030-01-31 or 2030-01-31T09:00:00Z")
    inbox = Inbox(consumer)

    def decide(view: StoredView) -> tuple[list[Logged], list[Json]]:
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


def _in_state(view: StoredView, inbox: Inbox, state: str) -> Iterator[tuple[Change, Delivery]]:
    return (found for found in view.deliveries(inbox.skill, state) if inbox.covers(view, found[0]))


def _reopened(
    view: StoredView, chosen: list[tuple[str, Change]], state: str, author: Author
) -> tuple[list[Logged], list[Json]]:
    changes = [
        {"op": "reopen", "consumer": skill, "event": change.id, "undoes": state} for skill, change in chosen
    ]
    summaries = [{"skill": skill, **_summary(view, change)} for skill, change in chosen]
    return transaction(changes, author, now()) if changes else [], summaries


def _summary(view: StoredView, change: Change) -> Json:
    return {
        "id": change.id,
        "event": change.event,
        "type": view.type_of(change),
        "entity": subject_of(change.record) or "",
        "timestamp": change.time,
    }


def _dead_letter(view: StoredView, change: Change, delivery: Delivery) -> Json:
    chain = chain_text(view, change) if delivery.error == HOP_LIMIT_ERROR else None
    return _summary(view, change) | {"attempts": delivery.attempts, "error": delivery.error, "chain": chain}
