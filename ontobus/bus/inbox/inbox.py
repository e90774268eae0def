"""A skill's inbox: the matching events that it has not acknowledged."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple, TypedDict

from ontobus.bus.guard.visibility import DeclaredVisibility, Update
from ontobus.bus.inbox.causes import Lineage, lineage
from ontobus.bus.inbox.roster import Roster, folder_of
from ontobus.bus.inbox.routes import Route, routes_of, subscriptions_of, unstarted_kinds
from ontobus.graph.events import LINK_EVENTS, NOBODY, Change, Delivery, Feed, Standings, Timer
from ontobus.graph.model import EntityData, RelationData
from ontobus.graph.records import provenance, subject_of
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import Access
from ontobus.registry.shapes.schemas import own_schemas
from ontobus.rules.values import instant
from ontobus.support.clock import seconds_now
from ontobus.support.errors import Conflict, ContractViolation, InvalidInput, NotFound, asking_for_identity
from ontobus.support.jsontext import Json


class EventData(TypedDict):
    """An event as it is delivered."""

    id: str
    """The same at every attempt, so it can key effects outside the graph."""
    event: str
    """created, updated, deleted, restored, related, unrelated or due."""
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
    old: Json
    new: Json
    """The changed properties before and after an update. An added or removed one is absent on one side."""
    invalid: str | None
    """Why the entity doesn't fit the skill's own schema. No handler is given such an event."""


class InboxPage(TypedDict):
    """The start of an inbox."""

    events: list[EventData]
    """Oldest first."""
    more: int | None
    """How many lie past the limit, or None if they were not counted."""


class Waiting(NamedTuple):
    """A pending event, where it stands, and the route by which it came."""

    change: Change
    delivery: Delivery
    route: Route
    due: float | None = None
    """For a timer's event: when it came due."""


class Inbox:
    """The events that a skill has not acknowledged. `observe` does not widen it."""

    def __init__(self, access: Access, roster: Roster) -> None:
        if access.skill is None or access.path is None:
            raise asking_for_identity(
                InvalidInput("only a skill has an inbox", fix="name one with --as SKILL")
            )
        self.access = access
        self.skill = access.skill
        self._schemas = own_schemas(access.contract)
        self.roster = roster
        self.subscriptions = subscriptions_of(access)
        folder = folder_of(roster.workspace, access.path)
        self.consumer = roster.consumer(self.skill, folder, self.subscriptions)
        has_own_rules = access.contract and (access.contract.read_where or access.contract.write_where)
        if not self.subscriptions and not has_own_rules:
            # Nothing would change for it with its name.
            self.consumer = self.consumer._replace(note=None)
        self.visibility = DeclaredVisibility(access.rights, self.consumer.all_writers)
        self.unstarted = unstarted_kinds(self.subscriptions, self.consumer)
        self.routes = routes_of(self.subscriptions, self.consumer, access.rights)
        self.handled_routes = [route for route in self.routes if route.subscription.command]

    def waiting(
        self,
        view: StoredView,
        routes: Iterable[Route] | None = None,
        type_name: str | None = None,
        now: float | None = None,
        busy: Collection[str] = (),
        wanted: int | None = None,
    ) -> Iterator[Waiting]:
        """The pending events of some routes, or of all, once each: in log order, timers by their time.

        Those of the entities whose keys are in `busy`, which may grow meanwhile, need not be among them.
        `wanted` is how many the caller expects to take, which saves fetching more.
        """
        routes = [one for one in (self.routes if routes is None else routes) if _may_have_events(view, one)]
        moment = seconds_now() if now is None else now

        def pending_on(route: Route) -> Iterator[Waiting]:
            found = view.pending(route.feed, busy, wanted)
            return (Waiting(change, delivery, route) for change, delivery in found)

        def due_on(route: Route) -> Iterator[Waiting]:
            found = view.come_due(route.feed, moment)
            return (Waiting(change, delivery, route, due) for due, change, delivery in found)

        # Feeds catch up one after another, so past this one may hold an event whose forerunner another lacks.
        head = view.head() if len(routes) > 1 else None
        plain: Iterable[Waiting] = heapq.merge(
            *(pending_on(one) for one in routes if not one.feed.timer), key=_place
        )
        timed: Iterable[Waiting] = heapq.merge(*(due_on(one) for one in routes if one.feed.timer), key=_place)
        if head is not None:
            plain = takewhile(lambda one: one.change.seq <= head, plain)
            timed = (one for one in timed if one.change.seq <= head)
        last = None
        for one in view.ahead(
            _interleaved(iter(plain), iter(timed)), lambda one: [one.change], wanted=wanted
        ):
            if one.change.id == last or one.delivery.state in ("ack", "dead"):
                continue
            last = one.change.id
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
        entity_id = subject_of(record) or ""
        if route.feed.outlives_entity:
            stored = change.last_state or view.holder_at(entity_id, change)
        else:
            stored = change.last_state or view.get(entity_id)
        self.visibility.look_into(view)
        entity = stored and self.visibility.show(stored)
        if entity is None or not change.is_about(entity["type"]):
            return None
        if not self.still_matches(view, change, route.feed, entity):
            return None
        changed, old, new = Update([], {}, {})
        if change.event == "updated":
            changed, old, new = self.visibility.shown_update(change, view, entity["type"])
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
            "event": change.name,
            "entity": entity,
            "changed": changed,
            "relation": self.visibility.mask(relation),
            "by": ours.get("skill"),
            "cause": ours.get("cause"),
            "old": old,
            "new": new,
            "invalid": self._misfit(view, entity) if self._schemas else None,
        }

    def _misfit(self, view: StoredView, entity: EntityData) -> str | None:
        from ontobus.graph.schema.fit import misfit

        return misfit(self._schemas, entity, view)

    def still_matches(self, view: StoredView, change: Change, feed: Feed, entity: EntityData) -> bool:
        """Whether `where` lets the event through now, or would but for what its own handler has changed."""
        return feed.matches(change, entity) or self.was_set_while_handling(view, change, feed.where.names)

    def was_set_while_handling(self, view: StoredView, change: Change, names: Collection[str]) -> bool:
        """Whether the last change to these properties of the event's entity was made in handling it."""
        last = view.last_setting(change, names)
        return last is not None and self.is_from_handling(last, change)

    def is_from_handling(self, write: Change, event: Change) -> bool:
        return write.cause == event.id and any(route.feed.is_own(write) for route in self.routes)

    def timer_of(self, change: Change) -> Timer | None:
        """The timer by which an event comes, if it is one of this skill's."""
        return next((one.feed.timer for one in self.routes if one.feed.label == change.label), None)

    def lineage(self, view: StoredView, change: Change) -> Lineage:
        return lineage(view, change, self.skill, self.timer_of(change))

    def covers(self, view: StoredView, change: Change) -> bool:
        """Whether the event is one of this skill's, whatever has become of it and of its entity."""
        is_subscribed = any(route.feed.covers(change) for route in self.routes)
        return is_subscribed and self.visibility.has_shown_event(change, view)

    def deliverable(self, view: StoredView, is_wanted: Callable[[Waiting], bool]) -> Iterator[Waiting]:
        """The wanted events that would be pending now if the skill had never acknowledged any."""
        writers = self.consumer.all_writers
        routes = [one._replace(feed=one.feed._replace(skill=NOBODY, writers=writers)) for one in self.routes]
        for one in filter(is_wanted, self.waiting(view, routes)):
            event = self.event(view, one.change, one.route)
            if event and one.route.feed.matches(one.change, event["entity"]):
                yield one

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


def _may_have_events(view: StoredView, route: Route) -> bool:
    """False for the type that a dotted right names whole, which seldom exists and is not worth a feed."""
    feed = route.feed
    return (
        "." not in feed.type
        or feed.events != ("created",)
        or feed.outlives_entity
        or any(view.entities(feed.type))
    )


def _place(waiting: Waiting) -> tuple[float, int, str]:
    return waiting.due or 0, waiting.change.seq, waiting.change.label


def _interleaved(plain: Iterator[Waiting], timed: Iterator[Waiting]) -> Iterator[Waiting]:
    """Both in the order in which they happened. A timer never overtakes the record that set it."""
    timer = next(timed, None)
    for one in plain:
        happened = instant(one.change.time) if timer else None
        while timer and timer.change.seq < one.change.seq:
            if happened and happened.timestamp() < (timer.due or 0):
                break
            yield timer
            timer = next(timed, None)
        yield one
    if timer:
        yield timer
        yield from timed


def already_acknowledged(skill: str, event_id: str) -> Conflict:
    return Conflict(f"{skill} has already acknowledged {event_id}; nothing was written")
