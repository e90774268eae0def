"""Records as events, where each stands with a skill, and which of them a skill has asked for."""

from typing import NamedTuple

from ontobus.graph.cells import key, load
from ontobus.graph.model import ANY_TYPE, EntityData, kind_of
from ontobus.graph.records import Record, provenance
from ontobus.graph.where import Where
from ontobus.rules.values import instant

LINK_EVENTS = ("related", "unrelated")


class Change(NamedTuple):
    """A record that is an event."""

    seq: int
    """Its place in the log, from 1."""
    id: str
    event: str
    """created, updated, deleted, related or unrelated."""
    kind: str
    """Its entity's casefolded type. This and the next two are as `cells.key` gives them."""
    entity_key: str
    skill_key: str | None
    time: str | None
    body: str
    """The record as JSON."""
    detail: str | None
    """As JSON, the names that an update changed, or a deleted entity's last state."""

    def is_about(self, type_name: str) -> bool:
        return self.kind == key(kind_of(type_name))

    def is_by(self, skill: str) -> bool:
        return self.skill_key == key(skill)

    @property
    def record(self) -> Record:
        record: Record = load(self.body)
        return record

    @property
    def changed(self) -> list[str]:
        return load(self.detail) if self.event == "updated" and self.detail else []

    @property
    def last_state(self) -> EntityData | None:
        return load(self.detail) if self.event == "deleted" and self.detail else None

    @property
    def is_purge(self) -> bool:
        """Whether it deletes an entity whose values were erased, so that no filter can tell if it matched."""
        return self.event == "deleted" and provenance(self.record).get("purged", False)


class Entry(NamedTuple):
    """A record where it stands in the log, whether or not it is an event."""

    seq: int
    id: str
    record: Record
    is_repeat: bool
    """Whether it stands earlier in the log too, and so has no effect here."""


class Delivery(NamedTuple):
    """Where an event stands with one skill."""

    state: str | None = None
    """The op of the latest record about it: ack, fail, dead or reopen. None if there is none."""
    attempts: int | None = None
    due: str | None = None
    error: str | None = None


class Feed(NamedTuple):
    """Which events a skill has asked for. Whether it may see them is not decided here."""

    skill: str
    type: str
    events: tuple[str, ...]
    where: Where
    start: str | None
    own: bool

    @property
    def is_every_creation(self) -> bool:
        return self.events == ("created",) and not self.where.tests and not self.start

    def covers(self, change: Change) -> bool:
        """Whether the event is one that was asked for, as far as that never changes with its entity."""
        if change.event not in self.events or (change.is_by(self.skill) and not self.own):
            return False
        if self.type != ANY_TYPE and not change.is_about(self.type):
            return False
        # An event with no time is delivered: skipping one is worse than being told of an old one.
        if self.start:
            time, start = instant(change.time), instant(self.start)
            if time and start and time < start:
                return False
        if change.event == "updated" and self.where.tests:
            return any(test.name in change.changed for test in self.where.tests)
        last_state = change.last_state
        return last_state is None or self.matches(change, last_state)

    def matches(self, change: Change, entity: EntityData) -> bool:
        """Whether the filter lets an event through, with its entity in this state. A purge always passes."""
        return self.where.matches(entity["properties"]) or change.is_purge


Standings = dict[str, tuple[Change, Delivery]]
