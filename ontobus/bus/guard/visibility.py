"""The one rule for what a skill may see. Reads, events, replies to writes and messages all go by it."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeVar

from ontobus.bus.guard.sights import read_sight
from ontobus.contracts.rights import Rights
from ontobus.graph.edits import completed
from ontobus.graph.events import LINK_EVENTS, Change, Writer
from ontobus.graph.model import ANY_TYPE, EntityData, RelationData, triple_of
from ontobus.graph.records import subject_of
from ontobus.graph.sight import WHOLE, Sight
from ontobus.graph.stored_view import StoredView
from ontobus.support.jsontext import Json
from ontobus.support.secrets import masked

T = TypeVar("T")


class End(NamedTuple):
    """How an id looks to a skill, as one end of a relation."""

    is_shown: bool | None
    """Whether the last entity that had the id is shown. None if no entity ever had it."""
    hidden_until: int
    """The number of the record that deleted the latest hidden entity to have the id before that one, or 0."""


class Update(NamedTuple):
    """The properties that an update changed, and their values before and after it."""

    changed: list[str]
    old: Json
    new: Json


class Visibility(ABC):
    """What one skill may see. `part_of` decides on an entity; relations, events and ids follow from that."""

    def __init__(self) -> None:
        self._stored: StoredView | None = None
        self._own: set[tuple[str, str | None]] = set()
        """The id and time of entities that the skill is known to have created."""

    def look_into(self, stored: StoredView) -> None:
        """Say which graph the entities that it is asked about are in. Only its log knows their creators."""
        self._stored = stored

    @abstractmethod
    def sight(self, type_name: str) -> Sight | None:
        """What the skill may see of this type. None for nothing, and WHOLE itself for all."""

    def sees_type(self, type_name: str) -> bool:
        """Whether the skill may see entities of this type at all."""
        return self.sight(type_name) is not None

    def show(self, entity: EntityData) -> EntityData | None:
        """What the skill may see of an entity: the same object if that is all of it, and None if nothing."""
        return self.mask(self.part_of(entity))

    def mask(self, value: T) -> T:
        """A stored value without the secrets that another program may have put in the log."""
        return masked(value)

    def part_of(self, entity: EntityData) -> EntityData | None:
        """As `show`, but with no secret masked."""
        sight = self.sight(entity["type"])
        if sight is WHOLE:
            return entity
        return sight.part_of(entity) if sight and self.is_within(sight, entity) else None

    def known_as_own(self, entity: EntityData) -> EntityData:
        """Note that the skill created the entity, or is creating it, and return it."""
        self._own.add((entity["id"], entity["created"]))
        return entity

    def is_within(self, sight: Sight, entity: EntityData) -> bool:
        # A purge leaves no values, and having none passes a test such as `$ne`.
        if sight.rows.tests and (not sight.rows.matches(entity["properties"]) or self._is_purged(entity)):
            return False
        return not sight.own or self._has_created(entity)

    @abstractmethod
    def writers(self) -> tuple[Writer, ...]:
        """The names under which the skill has written."""

    def shown_update(self, change: Change, stored: StoredView, type_name: str) -> Update:
        """What the skill may see of an update that left its entity in sight.

        One that brought it into sight gave it all its properties, for all that the skill may know.
        """
        sight = self.sight(type_name) or Sight(names=())
        if sight.rows.tests and not sight.rows.matches(stored.values_before(change, sight.rows.names)):
            new = self.mask(sight.values_in(stored.properties_after(change)))
            return Update(list(new), {}, new)
        changed = list(filter(sight.shows_name, change.changed))
        old, new = stored.values_before(change, changed), sight.values_in(change.values)
        if changed and change.is_partial:
            new = completed(old, change.record)
        return Update(self.mask(changed), self.mask(old), self.mask(new))

    def hides(self, entity: EntityData | None) -> bool:
        """Whether there is an entity, and the skill may see nothing of it."""
        return entity is not None and self.part_of(entity) is None

    def may_mention(self, entity: EntityData | None, *names: str) -> bool:
        """Whether a message may name or quote the entity, and tell of these properties of it."""
        if entity is None:
            return True
        sight = self.sight(entity["type"])
        return sight is not None and not self.hides(entity) and all(map(sight.shows_name, names))

    def shows(self, relation: RelationData, stored: StoredView, known_ends: dict[str, End]) -> bool:
        """Whether the skill may see a relation, which needs both its ends.

        An end that never existed has nothing to hide, but then the other end must be shown. `known_ends`
        saves looking an id up twice in one `stored` view.
        """
        ends = []
        for entity_id in (relation["from"], relation["to"]):
            if entity_id not in known_ends:
                known_ends[entity_id] = self._end(entity_id, stored)
            ends.append(known_ends[entity_id])
        source, target = ends
        if source.is_shown is False or target.is_shown is False:
            return False
        if source.is_shown is None and target.is_shown is None:
            return self.sees_type(ANY_TYPE)
        # Another program's delete leaves relations behind, and taking over the id must not reveal them.
        hidden_until = max(source.hidden_until, target.hidden_until)
        if hidden_until:
            linked_at = stored.linked_at(triple_of(relation))
            return linked_at is None or linked_at >= hidden_until
        return True

    def shows_event(self, change: Change, stored: StoredView) -> bool:
        """Whether the skill may know of an event. A relation's needs both ends in sight, then and now."""
        # A printable kind is stored as it is spelled, which saves looking the entity up.
        if change.event not in LINK_EVENTS and change.kind.isprintable():
            return self.sees_type(change.kind)
        self.look_into(stored)
        holders = _holders(change, stored)
        return not any(map(self.hides, holders)) and all(self._saw(one, change.seq) for one in holders)

    def has_shown_event(self, change: Change, stored: StoredView) -> bool:
        """Whether the skill may ever have been told of an event, though its entity is out of sight now."""
        if change.kind.isprintable() and change.event not in LINK_EVENTS:
            sight = self.sight(change.kind)
            if sight is None or sight is WHOLE:
                return sight is WHOLE
        self.look_into(stored)
        if change.event in LINK_EVENTS:
            return all(self._saw(one, change.seq) for one in _holders(change, stored))
        if change.event in ("updated", "deleted"):
            return self.sees_change(change, stored)
        # A creation or a time is told once its entity is in sight.
        if change.event == "created" and self.sees_change(change, stored):
            return True
        since = stored.changes_of(subject_of(change.record) or "", change.seq - 1)
        return any(self.sees_change(one, stored) for one in since)

    def sees_change(self, change: Change, stored: StoredView) -> bool:
        """Whether a creation, an update or a deletion altered what the skill may see of its entity."""
        self.look_into(stored)
        entity = stored.holder_at(subject_of(change.record) or "", change)
        sight = self.sight(entity["type"]) if entity else None
        if entity is None or sight is None:
            return False
        is_shown = self._saw(entity, change.seq)
        if change.event != "updated":
            return is_shown
        if is_shown != self._saw(entity, change.seq - 1):
            return True
        return is_shown and any(map(sight.shows_name, change.changed))

    def _saw(self, entity: EntityData, seq: int) -> bool:
        """Whether an entity was in sight right after the record `seq`. If it came later, whether it is."""
        assert self._stored is not None
        sight = self.sight(entity["type"])
        if sight is None or sight is WHOLE:
            return sight is WHOLE
        then = self._stored.values_at(entity["id"], sight.rows.names, seq) if sight.rows.tests else None
        if then is None or self._is_purged(entity):
            return self.is_within(sight, entity)
        return sight.rows.matches(then) and (not sight.own or self._has_created(entity))

    def _is_purged(self, entity: EntityData) -> bool:
        return not entity["properties"] and self._stored is not None and self._stored.is_purged(entity)

    def _has_created(self, entity: EntityData) -> bool:
        if (entity["id"], entity["created"]) in self._own:
            return True
        assert self._stored is not None
        creations = self._stored.creations_of(entity)
        return bool(creations) and all(one.is_by_any(self.writers()) for one in creations)

    def _end(self, entity_id: str, stored: StoredView) -> End:
        holders = stored.holders(entity_id)
        if not holders:
            return End(None, 0)
        *earlier, last = holders
        deletions = [holder.deleted_at or 0 for holder in earlier if self.hides(holder.entity)]
        return End(not self.hides(last.entity), max(deletions, default=0))


def _holders(change: Change, stored: StoredView) -> list[EntityData]:
    """The last state of an event's entity and, for a relation, of its other end."""
    record = change.record
    ids = [end for end in (subject_of(record), record.get("to")) if isinstance(end, str)]
    return list(filter(None, (stored.holder_at(entity_id, change) for entity_id in ids)))


class DeclaredVisibility(Visibility):
    """What a skill's contract alone lets it see. Being under `observe` does not widen it."""

    def __init__(self, rights: Rights, writers: tuple[Writer, ...]) -> None:
        super().__init__()
        self._writers = writers
        self._rights = rights
        self._sights: dict[str, Sight | None] = {}

    def sight(self, type_name: str) -> Sight | None:
        if type_name not in self._sights:
            self._sights[type_name] = read_sight(self._rights, type_name)
        return self._sights[type_name]

    def writers(self) -> tuple[Writer, ...]:
        return self._writers
