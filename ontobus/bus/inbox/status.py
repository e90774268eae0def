"""How each consumer stands."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, NotRequired, TypedDict

from ontobus.bus.inbox import ledger
from ontobus.bus.inbox.causes import LIMIT_ERRORS, chain_text
from ontobus.bus.inbox.inbox import Inbox, Waiting
from ontobus.bus.inbox.liveness import Liveness, liveness
from ontobus.bus.inbox.roster import Roster
from ontobus.graph.events import Change, Creations, Delivery
from ontobus.graph.model import kind_of
from ontobus.graph.records import subject_of
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import Access, all_access
from ontobus.support.clock import seconds_now, time_text
from ontobus.support.wording import told_apart
from ontobus.support.workspace import Workspace

_LAST_SECOND = 253_402_300_799
"""That of the year 9999."""
_NAME_IS_SHARED = "another skill has its name, so `ontobus watch` runs neither; rename or remove one"


class EventSummary(TypedDict):
    """An event without any of its entity's values."""

    id: str
    event: str
    """created, updated, deleted, restored, related, unrelated or due."""
    type: str | None
    entity: str
    """The entity's id."""
    timestamp: str | None
    """When it happened or came due. None for a record that another program wrote without a time."""


class DeadLetter(EventSummary):
    """An event that is no longer tried."""

    attempts: int | None
    error: str | None
    """The class of the last error."""
    chain: str | None
    """The writers that led to it, if it was the hop limit or the loop limit that stopped it."""
    reason: str | None
    """What the handler said, if it gave up, or why the entity doesn't fit the skill's schema."""


class Retrying(EventSummary):
    """A pending event whose handler has run, and is to run again."""

    attempts: int | None
    conflicts: int
    error: str | None
    due: str | None


class ConsumerStatus(TypedDict):
    """How one skill stands with its events."""

    skill: str
    folder: NotRequired[str]
    """Its folder, if another skill has its name."""
    backlog: int
    """How many events are pending."""
    handler_backlog: int
    """How many of those are for its handlers."""
    oldest: EventSummary | None
    retrying: int
    """How many of the pending ones have failed before."""
    retries: list[Retrying]
    conflicts: int
    """How many conflicts those have met."""
    timers: int
    """How many events are not due yet."""
    next_timer: str | None
    dead_letters: list[DeadLetter]
    handlers: bool
    """Whether its contract names a handler. If not, it pulls its own inbox."""
    dispatcher: bool
    """Whether some `watch` is delivering to its handlers now."""
    stalled: bool
    """Whether the one that should has stopped running, so that no other can take over."""
    paused: str | None
    """Why it can't deliver."""


class _BacklogCount(NamedTuple):
    """How many events are pending for a skill, the first of them, and those that wait for a retry."""

    size: int
    oldest: Change | None
    retrying: list[Waiting]
    for_handlers: int = 0


def consumer_statuses(
    workspace: Workspace, store: Store, only: list[Access] | None = None
) -> list[ConsumerStatus]:
    """How each skill stands, in order of name. One that consumes nothing is left out."""
    roster = Roster(workspace, store.read(lambda view: view.notes()))
    consumers = [Inbox(access, roster) for access in only or all_access(workspace, with_namesakes=True)]
    creations: dict[str, list[Creations]] = {}

    def status_of(inbox: Inbox, dispatcher: Liveness, view: StoredView) -> ConsumerStatus:
        is_untouched = not view.has_deliveries(inbox.consumer.name)
        is_plain = all(route.feed.is_every_creation for route in inbox.routes)
        if is_untouched and is_plain and not inbox.handled_routes:
            backlog = _untouched_backlog(view, inbox, creations)
        else:
            backlog = _backlog(view, inbox)
        retries = [
            _retrying(view, inbox, waiting)
            for waiting in view.ahead(backlog.retrying, lambda one: _needs(one.change))
        ]
        timers, next_timer = _timers(view, inbox)
        return ConsumerStatus(
            skill=inbox.skill,
            backlog=backlog.size,
            handler_backlog=backlog.for_handlers,
            oldest=summary(view, inbox, backlog.oldest) if backlog.oldest else None,
            retrying=len(retries),
            retries=retries,
            conflicts=sum(retry["conflicts"] for retry in retries),
            timers=timers,
            next_timer=time_text(min(next_timer, _LAST_SECOND)) if next_timer else None,
            dead_letters=[_dead_letter(view, inbox, *found) for found in in_state(view, inbox, "dead")],
            handlers=_has_handlers(inbox),
            dispatcher=dispatcher.is_alive,
            stalled=dispatcher.is_stalled,
            paused=dispatcher.paused,
        )

    statuses = []
    listed: set[tuple[str, str]] = set()
    for inbox in sorted(consumers, key=lambda inbox: inbox.skill):
        if inbox.subscriptions:
            dispatcher = liveness(store, inbox.skill) if _has_handlers(inbox) else Liveness()
            status = store.read(partial(status_of, inbox, dispatcher))
            if folder := inbox.access.telling_folder:
                _mark_namesake(status, folder, listed)
            statuses.append(status)
    return statuses


def _mark_namesake(status: ConsumerStatus, folder: str, listed: set[tuple[str, str]]) -> None:
    """Namesakes share an inbox, so a dead letter that is `listed` for one is left out for the next."""
    name = status["skill"]
    status["folder"] = folder
    status["dead_letters"] = [one for one in status["dead_letters"] if (name, one["id"]) not in listed]
    listed.update((name, one["id"]) for one in status["dead_letters"])
    if status["handlers"]:
        status["paused"] = _NAME_IS_SHARED


def consumer_text(status: ConsumerStatus) -> str:
    """Return the skill's name for people."""
    return told_apart(status["skill"], status.get("folder"))


def in_state(view: StoredView, inbox: Inbox, state: ledger.Undone) -> Iterator[tuple[Change, Delivery]]:
    deliveries = view.ahead(view.deliveries(inbox.consumer.name, state), lambda found: _needs(found[0]))
    return (found for found in deliveries if inbox.covers(view, found[0]))


def summary(view: StoredView, inbox: Inbox, change: Change) -> EventSummary:
    timer = inbox.timer_of(change)
    due = timer.due(change) if timer else None
    return {
        "id": change.id,
        "event": change.name,
        "type": view.type_of(change),
        "entity": subject_of(change.record) or "",
        "timestamp": time_text(min(max(due, 0), _LAST_SECOND)) if due else change.time,
    }


def _needs(change: Change) -> tuple[Change, str]:
    """What is looked up for an event that has failed: its entity, and the record of its delivery."""
    return change, change.id


def _has_handlers(inbox: Inbox) -> bool:
    return any(one.command for one in inbox.subscriptions)


def _backlog(view: StoredView, inbox: Inbox) -> _BacklogCount:
    size, oldest, retrying, for_handlers = 0, None, [], 0
    for waiting in inbox.waiting(view):
        oldest = oldest or waiting.change
        size += 1
        for_handlers += bool(waiting.route.subscription.command)
        if waiting.delivery.state == "fail":
            retrying.append(waiting)
    return _BacklogCount(size, oldest, retrying, for_handlers)


def _timers(view: StoredView, inbox: Inbox) -> tuple[int, float | None]:
    """How many of the skill's events are not due yet, and when the first will be."""
    now = seconds_now()
    number, firsts = 0, []
    for feed in (route.feed for route in inbox.routes if route.feed.timer):
        if feed.is_seen_whole:
            number += view.timers_waiting(feed, now)
            firsts.append(view.next_due(feed, now))
            continue
        for due, change, _ in view.ahead(view.come_due(feed, _LAST_SECOND), lambda found: [found[1]]):
            if due > now and inbox.visibility.shows_event(change, view):
                number += 1
                firsts.append(due)
    return number, min(filter(None, firsts), default=None)


def _untouched_backlog(
    view: StoredView, inbox: Inbox, creations: dict[str, list[Creations]]
) -> _BacklogCount:
    """The backlog of a skill that hears of every creation and has never acknowledged one.

    Most readers are such. One count for each type, kept in `creations`, serves them all and stores nothing.
    """
    alike: dict[Change, int] = {}
    for kind in {kind_of(route.feed.type) for route in inbox.routes}:
        if kind not in creations:
            creations[kind] = view.creations(kind)
        for oldest, number, restorations in creations[kind]:
            is_back = not restorations or inbox.routes[0].feed.resumes(oldest, restorations)
            if is_back and inbox.covers(view, oldest):
                alike[oldest] = number
    return _BacklogCount(sum(alike.values()), min(alike, default=None), [])


def _retrying(view: StoredView, inbox: Inbox, waiting: Waiting) -> Retrying:
    change, delivery = waiting.change, waiting.delivery
    return {
        **summary(view, inbox, change),
        "attempts": delivery.attempts,
        "conflicts": ledger.setbacks_in(view.delivery_record(inbox.consumer.name, change.id)).conflicts,
        "error": delivery.error,
        "due": delivery.due,
    }


def _dead_letter(view: StoredView, inbox: Inbox, change: Change, delivery: Delivery) -> DeadLetter:
    return {
        **summary(view, inbox, change),
        "attempts": delivery.attempts,
        "error": delivery.error,
        "chain": chain_text(view, change) if delivery.error in LIMIT_ERRORS.values() else None,
        "reason": _reason(view, inbox, change, delivery),
    }


def _reason(view: StoredView, inbox: Inbox, change: Change, delivery: Delivery) -> str | None:
    """A dead letter's stored reason, unless it quotes a property that the skill may no longer read."""
    if delivery.error not in ledger.WITH_REASON:
        return None
    record = view.delivery_record(inbox.consumer.name, change.id)
    reason: str | None = record.get("reason") if record else None
    if reason and delivery.error == ledger.INVALID:
        from ontobus.graph.schema.fit import quoted_properties  # It loads the schema's code.

        rights, type_name = inbox.access.rights, view.type_of(change) or change.kind
        if not all(rights.may_read_property(type_name, name) for name in quoted_properties(reason)):
            return None
    return reason
