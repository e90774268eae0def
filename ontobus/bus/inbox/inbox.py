"""A skill's inbox: the matching events that it has not acknowledged."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple, TypedDict

from ontobus.bus.guard.visibility import DeclaredVisibility
from ontobus.contracts.contract import Subscription
from ontobus.graph.events import LINK_EVENTS, Change, Delivery, Feed, Standings
from ontobus.graph.model import ANY_TYPE, EntityData, RelationData
from ontobus.graph.records import provenance, subject_of
from ontobus.graph.stored_view import StoredView
from ontobus.graph.where import parse_where
from ontobus.registry.access import Access
from ontobus.support.errors import ConditionFailed, Conflict, ContractViolation, InvalidInput, NotFound

MOST_HOPS = 16
HOP_LIMIT = f"a chain of causes has at most {MOST_HOPS} hops"
HOP_LIMIT_ERROR = "HopLimit"


class EventData(TypedDict):
    """An event as it is delivered."""

    id: str
    """The same at every attempt, so it can key effects outside the graph."""
    event: str
    """created, updated, deleted, related or unrelated."""
    entity: EntityData
    """As it is when the event is fetched or, if it was deleted, as it last was."""
    changed: list[str]
    """The names of the properties that an update changed."""
    relation: RelationData | None
    """The relation that was made or removed."""
    by: str | None
    """The skill that wrote the record."""
    cause: str | None
    """The id of the event that this skill was handling."""


class InboxPage(TypedDict):
    """The start of an inbox."""

    events: list[EventData]
    """Oldest first."""
    more: int | None
    """How many lie past the limit, or None if they were not counted."""


class Route(NamedTuple):
    """A subscription in a contract, and the feed of the log that serves it."""

    subscription: Subscription
    feed: Feed


class Waiting(NamedTuple):
    """A pending event, where it stands, and the route by which it came."""

    change: Change
    delivery: Delivery
    route: Route


class Inbox:
    """The events that a skill has not acknowledged. `observe` does not widen it."""

    def __init__(self, access: Access) -> None:
        if access.skill is None:
            raise InvalidInput(
                "only a skill has an inbox", fix="name one with --as SKILL", asks_for_identity=True
            )
        self.access = access
        self.skill = access.skill
        self.visibility = DeclaredVisibility(access.may_read)
        contract = access.contract
        subscriptions = contract.subscribes if contract else ()
        if subscriptions is None:
            subscriptions = tuple(
                Subscription(name, ("created",), {}) for name in (contract.reads if contract else ())
            )
        # Where several subscriptions match an event, the first with a handler gets it.
        self.routes = [
            Route(one, Feed(self.skill, one.type, one.events, parse_where(one.where), one.start, one.own))
            for one in sorted(subscriptions, key=lambda one: not one.command)
            if one.type == ANY_TYPE or self.visibility.sees_type(one.type)
        ]
        self.handled_routes = [route for route in self.routes if route.subscription.command]

    def waiting(
        self, view: StoredView, routes: Iterable[Route] | None = None, type_name: str | None = None
    ) -> Iterator[Waiting]:
        """The pending events of some routes, or of all, each once and in log order."""

        def pending_on(route: Route) -> Iterator[Waiting]:
            return (Waiting(change, delivery, route) for change, delivery in view.pending(route.feed))

        streams = [pending_on(route) for route in (self.routes if routes is None else routes)]
        last = None
        for one in _merged(streams, view):
            if one.change.seq == last or one.delivery.state in ("ack", "dead"):
                continue
            last = one.change.seq
            is_wanted = type_name is None or one.change.is_about(type_name)
            if is_wanted and self.visibility.shows_event(one.change, view):
                yield one

    def page(
        self, view: StoredView, type_name: str | None, limit: int | None, skip: set[str], *, count: bool
    ) -> InboxPage:
        """The first `limit` events whose ids are not in `skip`, and with `count` how many follow."""
        waiting = self.waiting(view, type_name=type_name)
        events = (self.event(view, one.change, one.route) for one in waiting if one.change.id not in skip)
        first = list(islice(filter(None, events), limit))
        return InboxPage(events=first, more=sum(1 for _ in waiting) if count else None)

    def event(self, view: StoredView, change: Change, route: Route) -> EventData | None:
        """The event as it is delivered. None if its entity is gone or does not match now."""
        record = change.record
        stored = change.last_state or view.get(subject_of(record) or "")
        entity = stored and self.visibility.show(stored)
        if entity is None or not change.is_about(entity["type"]):
            return None
        if not route.feed.matches(change, entity):
            return None
        ours = provenance(record)
        relation: RelationData | None = None
        if change.event in LINK_EVENTS:
            properties = record.get("properties", {})
            relation = {
                "from": record["from"],
                "rel": record["rel"],
                "to": record["to"],
                "properties": properties,
            }
        return {
            "id": change.id,
            "event": change.event,
            "entity": entity,
            "changed": change.changed,
            "relation": relation,
            "by": ours.get("skill"),
            "cause": ours.get("cause"),
        }

    def covers(self, view: StoredView, change: Change) -> bool:
        """Whether the event is one of this skill's, whatever has become of it and of its entity."""
        is_subscribed = any(route.feed.covers(change) for route in self.routes)
        return is_subscribed and self.visibility.shows_event(change, view)

    def would_deliver(self, view: StoredView, change: Change) -> bool:
        """For an event that it covers: whether its entity matches a subscription now."""
        return any(route.feed.covers(change) and self.event(view, change, route) for route in self.routes)

    def unacknowledged(self, view: StoredView, event_id: str, standings: Standings) -> Change:
        """The event, if it is this skill's to acknowledge."""
        if event_id not in standings:
            raise NotFound(f"Event not found: {event_id}", fix="`ontobus inbox` lists the pending events")
        change, delivery = standings[event_id]
        if not self.covers(view, change):
            raise ContractViolation(
                f"{self.skill} may not acknowledge {event_id}, which is not in its inbox",
                fix="`ontobus inbox` lists its pending events",
            )
        if delivery.state == "ack":
            raise already_acknowledged(self.skill, event_id)
        return change


def _merged(streams: list[Iterator[Waiting]], view: StoredView) -> Iterator[Waiting]:
    """Several feeds as one, in log order, up to where the log ends now.

    Feeds catch up one after another, so past that point one may hold an event whose forerunner another lacks.
    """
    if len(streams) == 1:
        return streams[0]
    head = view.head()
    merged = heapq.merge(*streams, key=lambda one: one.change.seq)
    return takewhile(lambda one: one.change.seq <= head, merged)


def already_acknowledged(skill: str, event_id: str) -> Conflict:
    return Conflict(f"{skill} has already acknowledged {event_id}; nothing was written")


def hops_of(change: Change) -> int:
    """How many events, each caused by the one before, led to this one."""
    hops = provenance(change.record).get("hops") if '"hops"' in change.body else 0
    return hops if type(hops) is int else 0


def causes(view: StoredView, change: Change) -> list[Change]:
    """The chain that led to an event, oldest first and ending with it."""
    chain: dict[str, Change] = {}
    link: Change | None = change
    while link is not None and link.id not in chain:
        chain[link.id] = link
        cause = provenance(link.record).get("cause")
        link = view.change(cause) if isinstance(cause, str) else None
    return list(reversed(chain.values()))


def chain_text(view: StoredView, change: Change) -> str:
    """The writers along an event's chain of causes. Its reader may have no right to see their types."""
    authors = [provenance(link.record) for link in causes(view, change)]
    return " -> ".join(str(ours.get("skill") or ours.get("level", "unattributed")) for ours in authors)


def check_hops(view: StoredView, change: Change) -> int:
    """How many hops a write that this event causes has behind it."""
    hops = hops_of(change) + 1
    if hops > MOST_HOPS:
        raise ConditionFailed(
            f"the hop limit is reached: {chain_text(view, change)}",
            rule=HOP_LIMIT,
            fix="these skills keep triggering each other; narrow a subscription with `where`",
        )
    return hops
