"""The one rule for what a skill may see. Reads, events, replies to writes and messages all go by it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from ontobus.graph.events import LINK_EVENTS, Change
from ontobus.graph.model import ANY_TYPE, EntityData, RelationData, triple_of
from ontobus.graph.records import subject_of
from ontobus.graph.stored_view import StoredView


class End(NamedTuple):
    """How an id looks to a skill, as one end of a relation."""

    is_shown: bool | None
    """Whether the last entity that had the id is shown. None if no entity ever had it."""
    hidden_until: int
    """The number of the record that deleted the latest hidden entity to have the id before that one, or 0."""


class Visibility(ABC):
    """What one skill may see. `show` decides on an entity; relations, events and ids follow from that."""

    @abstractmethod
    def sees_type(self, type_name: str) -> bool:
        """Whether the skill may see entities of this type at all."""

    def show(self, entity: EntityData) -> EntityData | None:
        """What the skill may see of an entity: the same object if that is all of it, and None if nothing."""
        return entity if self.sees_type(entity["type"]) else None

    def hides(self, entity: EntityData | None) -> bool:
        """Whether there is an entity, and the skill may see nothing of it."""
        return entity is not None and self.show(entity) is None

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
        """Whether the skill may know of an event: of its entity and, for a relation, of the other end."""
        # A printable kind is stored as it is spelled, which saves looking the entity up.
        if change.event not in LINK_EVENTS and change.kind.isprintable():
            return self.sees_type(change.kind)
        record = change.record
        ends = [end for end in (subject_of(record), record.get("to")) if isinstance(end, str)]
        return not any(self.hides(stored.holder_at(end, change)) for end in ends)

    def _end(self, entity_id: str, stored: StoredView) -> End:
        holders = stored.holders(entity_id)
        if not holders:
            return End(None, 0)
        *earlier, last = holders
        deletions = [holder.deleted_at or 0 for holder in earlier if self.hides(holder.entity)]
        return End(not self.hides(last.entity), max(deletions, default=0))


class DeclaredVisibility(Visibility):
    """What a skill's contract alone lets it see. Being under `observe` does not widen it."""

    def __init__(self, may_read: Callable[[str], bool]) -> None:
        self._may_read = may_read

    def sees_type(self, type_name: str) -> bool:
        return self._may_read(type_name)
