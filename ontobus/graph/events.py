"""Records as events, where each stands with a skill, and which of them a skill has asked for."""

from collections.abc import Sequence
from typing import NamedTuple

from ontobus.graph.cells import key, load
from ontobus.graph.edits import is_partial, written_values
from ontobus.graph.model import ANY_TYPE, EntityData, changed_names, kind_of
from ontobus.graph.records import Record, Restoration, provenance, restoration_in
from ontobus.graph.sight import WHOLE, Sight
from ontobus.graph.where import Where
from ontobus.rules.values import instant
from ontobus.support.jsontext import Json

LINK_EVENTS = ("related", "unrelated")
NOBODY = ""
"""The `skill` of a feed in which nothing is ever acknowledged."""
DUE_LABEL = "@due"
DELAY_LABEL = "@after"
"""With a number, each ends the id of a timer's event. What comes before it is the record's id."""


class Change(NamedTuple):
    """A record that is an event, or the event of a timer that the record set."""

    seq: int
    """Its place in the log, from 1."""
    id: str
    event: str
    """created, updated, deleted, related, unrelated or due. To the tables, a restoration is `created`."""
    kind: str
    """Its entity's casefolded type. This and the next two are as `cells.key` gives them."""
    entity_key: str
    skill_key: str | None
    time: str | None
    """The record's."""
    body: str
    """The record as JSON."""
    detail: str | None
    """As JSON, the names that an update changed, or a deleted entity's last state.

    Where a merge gave the names other values than the record carries, it is `changed` and `values`.
    """
    label: str = ""
    """The timer's, if this is a timer's event."""

    def is_about(self, type_name: str) -> bool:
        return self.kind == key(kind_of(type_name))

    def is_by(self, skill: str) -> bool:
        return self.skill_key == key(skill)

    def is_by_any(self, writers: "tuple[Writer, ...]") -> bool:
        return any(
            self.is_by(name) and first <= self.seq and (last is None or self.seq <= last)
            for name, first, last in writers
        )

    def reverts_any(self, writers: "tuple[Writer, ...]") -> bool:
        """Whether it takes back what one of these wrote."""
        skill = provenance(self.record).get("reverts") if '"reverts"' in self.body else None
        return isinstance(skill, str) and self._replace(skill_key=key(skill)).is_by_any(writers)

    def labelled(self, label: str) -> "Change":
        """The event that the timer of that label makes of this record. With no label, the event itself."""
        if not label:
            return self
        event = "due" if label.startswith(DUE_LABEL) else self.event
        return self._replace(id=self.id + label, event=event, label=label)

    @property
    def record(self) -> Record:
        record: Record = load(self.body)
        return record

    @property
    def end_keys(self) -> tuple[str, ...]:
        """The key of its entity and, for a relation, that of the other end."""
        if self.event in LINK_EVENTS:
            return self.entity_key, key(self.record["to"])
        return (self.entity_key,)

    @property
    def restoration(self) -> Restoration | None:
        """What its record says of the deleted entity that it brings back."""
        return restoration_in(self.record) if '"restores"' in self.body else None

    @property
    def origin(self) -> str:
        """For a creation or a restoration, the id of the event that first created its entity."""
        restoration = self.restoration
        return restoration["creation"] if restoration else self.id

    @property
    def name(self) -> str:
        """Its `event`, as subscriptions and readers know it."""
        return "restored" if self.event == "created" and self.restoration else self.event

    @property
    def changed(self) -> list[str]:
        if self.event != "updated" or not self.detail:
            return []
        detail = load(self.detail)
        return list(detail["changed"] if isinstance(detail, dict) else detail)

    @property
    def values(self) -> Json:
        """What a creation's properties, or those that an update changed, became. A removed one is absent.

        Where it `is_partial`, these are only the observations that it appended.
        """
        if self.event != "updated":
            return written_values(self.record)
        detail = load(self.detail or "[]")
        if isinstance(detail, dict):
            return dict(detail["values"])
        written = written_values(self.record)
        return {name: written[name] for name in detail if name in written}

    @property
    def is_partial(self) -> bool:
        """Whether it takes the earlier events to tell what its entity's observations became."""
        return '"partial"' in self.body and is_partial(self.record)

    @property
    def last_state(self) -> EntityData | None:
        return load(self.detail) if self.event == "deleted" and self.detail else None

    @property
    def is_erased(self) -> bool:
        return '"purged"' in self.body and provenance(self.record).get("purged", False)

    @property
    def is_folded(self) -> bool:
        """Whether a compaction wrote its record anew, so that it may stand for others' later changes too."""
        return '"fold"' in self.body and "fold" in provenance(self.record)

    @property
    def is_purge(self) -> bool:
        """Whether it deletes an entity whose values were erased, so that no filter can tell if it matched."""
        return self.event == "deleted" and self.is_erased

    @property
    def cause(self) -> str | None:
        """The id of the event that its writer was handling."""
        cause = provenance(self.record).get("cause") if '"cause"' in self.body else None
        return cause if isinstance(cause, str) else None


def split_label(event_id: str) -> tuple[str, str]:
    """An event's id as its record's id and its timer's label, which is empty if it is no timer's."""
    unnumbered = event_id.rstrip("0123456789")
    for label in (DUE_LABEL, DELAY_LABEL):
        if unnumbered.endswith(label) and unnumbered != event_id:
            end = len(unnumbered) - len(label)
            return event_id[:end], event_id[end:]
    return event_id, ""


class Entry(NamedTuple):
    """A record where it stands in the log, whether or not it is an event."""

    seq: int
    id: str
    record: Record
    is_repeat: bool
    """Whether it stands earlier in the log too, and so has no effect here."""


class Creations(NamedTuple):
    """Several `created` events that are alike."""

    oldest: Change
    number: int
    restorations: list[Change]
    """Those of one of their entities. The others' took back the same skills' work."""


class Delivery(NamedTuple):
    """Where an event stands with one skill."""

    state: str | None = None
    """The op of the latest record about it: ack, fail, dead or reopen. None if there is none."""
    attempts: int | None = None
    due: str | None = None
    error: str | None = None


Standings = dict[str, tuple[Change, Delivery]]
"""By its id, each event with where it stands with one skill."""


class Timer(NamedTuple):
    """What holds a subscription's events back until a time."""

    label: str
    at: str | None
    """The property that holds the time. With none, the time is the event's own."""
    delay: float
    """Seconds past that time."""

    def due(self, change: Change) -> float | None:
        """When the event comes due, in seconds since 1970. None if the record set no time."""
        if self.at is None:
            happened = instant(change.time)
            return happened.timestamp() + self.delay if happened else 0
        moment = instant(change.values.get(self.at))
        return moment.timestamp() + self.delay if moment else None


class Install(NamedTuple):
    """The record that notes when a skill first took a type's events."""

    seq: int
    time: str | None


class Writer(NamedTuple):
    """A name under which a skill has written, and the stretch of the log in which the name was its own."""

    name: str
    first: int = 0
    last: int | None = None


class Feed(NamedTuple):
    """Which events a skill has asked for. It may see only some types, and not every relation."""

    skill: str
    """The name under which its deliveries are recorded."""
    type: str
    events: tuple[str, ...]
    where: Where
    start: str | None
    own: bool
    when: Where = Where()
    timer: Timer | None = None
    install: Install | None = None
    writers: tuple[Writer, ...] = ()
    """Empty for a skill that has only ever written as `skill`."""
    successors: tuple["Feed", ...] = ()
    """The feeds whose update is delivered in place of a creation that came to match only through it."""
    sight: Sight = WHOLE
    """What the skill may see of the type. The filters and the timer name no property outside it."""
    excepted: tuple[str, ...] = ()
    """In a feed of every type, the kinds that have feeds of their own."""

    @property
    def label(self) -> str:
        return self.timer.label if self.timer else ""

    @property
    def all_writers(self) -> tuple[Writer, ...]:
        return self.writers or (Writer(self.skill),)

    @property
    def is_every_creation(self) -> bool:
        return self == Feed(self.skill, self.type, ("created",), Where(), None, self.own)

    @property
    def is_seen_whole(self) -> bool:
        """Whether a skill that may see one of its events may see them all."""
        return self.type != ANY_TYPE and not any(event in LINK_EVENTS for event in self.events)

    @property
    def present(self) -> Where:
        """What an entity must match now for its events to be pending."""
        return Where(self.where.tests + self.sight.rows.tests) if self.sight.rows.tests else self.where

    @property
    def trigger(self) -> Where:
        """The filter of which an update must change a property, and which it must leave matching."""
        return self.when if self.when.tests else self.where

    @property
    def outlives_entity(self) -> bool:
        """Whether an event stays pending once its entity is deleted."""
        return bool(self.when.tests) and not self.present.tests and self.timer is None

    def covers(self, change: Change) -> bool:
        """Whether the event is one that was asked for, as far as its own record can tell."""
        if change.name not in self.events or change.label != self.label:
            return False
        if change.reverts_any(self.all_writers):
            return False
        if self.type != ANY_TYPE and not change.is_about(self.type):
            return False
        if any(map(change.is_about, self.excepted)):
            return False
        if self.timer and self.timer.at:
            return self._covers_due(change, self.timer.due(change))
        if (not self.own and self.is_own(change)) or self._is_before_start(change):
            return False
        if change.event == "updated" and self.trigger.tests:
            return not (self.trigger.names | self.sight.rows.names).isdisjoint(change.changed)
        last_state = change.last_state
        return last_state is None or self.matches(change, last_state)

    def matches(self, change: Change, entity: EntityData) -> bool:
        """Whether `where` lets an event through, with its entity in this state. A purge always passes."""
        return self.where.matches(entity["properties"]) or change.is_purge

    def is_succeeded_by(self, update: Change) -> bool:
        """Whether the update stands in for a creation that didn't match, if it left its entity matching."""
        is_told = any(one.covers(update.labelled(one.label)) for one in self.successors)
        return is_told and not self.present.names.isdisjoint(update.changed)

    def resumes(self, change: Change, restorations: Sequence[Change]) -> bool:
        """Whether an unhandled event that went with its entity is pending again after these restorations."""
        if not restorations or any(one.reverts_any(self.all_writers) for one in restorations):
            return False
        if self.timer and self.timer.at:
            # A timer that was still running is set anew by the restoration itself.
            due = self.timer.due(change)
            return all(self.timer.due(one) == due and _was_due(one, due) for one in restorations)
        if change.event == "updated":
            return not any(_takes_back(one, change) for one in restorations)
        # The revert has its own events for the relations, and tells those who take `restored` of the entity.
        return change.name == "created" and "restored" not in self.events

    def is_own(self, change: Change) -> bool:
        """Whether the skill wrote the record."""
        return change.is_by_any(self.all_writers)

    def _covers_due(self, change: Change, due: float | None) -> bool:
        """A due event happens at its time or, if that was past, when the time was set."""
        if due is None or _was_due(change, due):
            return False
        starts = [instant(self.start), instant(self.install.time) if self.install else None]
        is_due_later = all(due >= start.timestamp() for start in starts if start)
        return is_due_later or not self._is_before_start(change)

    def _is_before_start(self, change: Change) -> bool:
        if self.install and change.seq < self.install.seq:
            # A merge may put another branch's later work ahead of the note.
            time, installed = instant(change.time), instant(self.install.time)
            return not (time and installed and time > installed and "level" in provenance(change.record))
        if not self.start:
            return False
        # An event with no time is delivered: skipping one is worse than being told of an old one.
        time, start = instant(change.time), instant(self.start)
        return bool(time and start and time < start)


def _was_due(change: Change, due: float | None) -> bool:
    """Whether the record restores an entity that was deleted only after that time."""
    restoration = change.restoration
    deleted = instant(restoration["deleted"]) if restoration else None
    return deleted is not None and due is not None and due <= deleted.timestamp()


def _takes_back(restoration: Change, update: Change) -> bool:
    """Whether the update was the reverted skill's, and its entity has come back without it."""
    skill = provenance(restoration.record).get("reverts")
    is_reverted = update.is_by(skill) if isinstance(skill, str) else update.skill_key is None
    return is_reverted and not set(update.changed).isdisjoint(
        changed_names(update.values, restoration.values)
    )
