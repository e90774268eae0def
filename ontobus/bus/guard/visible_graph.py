"""The one filter on reads: the graph as a caller may see it. Matching, walking and counting come after it."""

from collections.abc import Iterable, Iterator
from typing import Any

from ontobus.bus.guard.guard import Guard
from ontobus.graph.events import LINK_EVENTS, Change
from ontobus.graph.model import ANY_TYPE, Direction, EntityData, RelationData, kind_of, triple_of
from ontobus.graph.stored_view import Holder, StoredView
from ontobus.graph.where import Where
from ontobus.support.errors import NotFound


def not_found(entity_id: str, fix: str | None = None) -> NotFound:
    return NotFound(f"Entity not found: {entity_id}", fix=fix)


class VisibleGraph:
    def __init__(self, stored: StoredView, guard: Guard) -> None:
        self._stored = stored
        self._guard = guard
        self._sees_all = guard.sees(ANY_TYPE) and not guard.access.denied
        self._holders: dict[str, list[Holder]] = {}

    def get(self, entity_id: str) -> EntityData:
        """Asking for an unreadable entity by its id is refused."""
        entity = self._stored.get(entity_id)
        if entity is None:
            raise not_found(entity_id)
        self._guard.require("read", entity["type"])
        return entity

    def require_id(self, entity_id: str) -> bool:
        """Like `get`, for an entity that may have been deleted. False if it never existed."""
        type_name = self._stored.last_type(entity_id)
        if type_name is not None:
            self._guard.require("read", type_name)
        return type_name is not None

    def peek(self, entity_id: str) -> EntityData | None:
        """None for an unreadable entity, as for a missing one."""
        return next(self._shown(filter(None, [self._stored.get(entity_id)])), None)

    def find(self, type_name: str | None, where: Where) -> Iterator[EntityData]:
        if type_name is None:
            return self._shown(self._stored.find(None, where))
        self._guard.require("read", type_name)
        return self._stored.find(type_name, where)

    def having(self, name: str, value: Any, type_name: str | None = None) -> Iterator[EntityData]:
        return self._shown(self._stored.having(name, value, type_name))

    def with_words(self, words: list[str], type_name: str | None = None) -> Iterator[EntityData]:
        found = self._stored.with_words(words)
        if type_name is None:
            return self._shown(found)
        self._guard.require("read", type_name)
        return (entity for entity in found if kind_of(entity["type"]) == kind_of(type_name))

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        return list(filter(self.shows, self._stored.relations(entity_id, direction, rel)))

    def relations_at_either_end(self, entity_id: str) -> list[RelationData]:
        return list(filter(self.shows, self._stored.relations_touching([entity_id])))

    def all_relations(self) -> Iterator[RelationData]:
        return filter(self.shows, self._stored.all_relations())

    def shows(self, relation: RelationData) -> bool:
        """An end that never existed has no type to hide, but then the other end must be readable."""
        if self._sees_all:
            return True
        ends = (self._sees_end(relation, relation["from"]), self._sees_end(relation, relation["to"]))
        return False not in ends and (True in ends or self._guard.sees(ANY_TYPE))

    def history(self, entity_id: str) -> Iterator[Change]:
        if not self.require_id(entity_id):
            raise not_found(entity_id)
        # The id may have belonged to an entity of another type before.
        readable = False
        for change in self._stored.history(entity_id):
            record: Any = change.record
            if change.event == "created":
                readable = self._guard.reveals(record["entity"]["type"])
            is_link = change.event in LINK_EVENTS
            ends = [self._stored.type_at(record[end], change) for end in ("from", "to") if is_link]
            if readable and all(self._guard.sees(end) for end in ends if end is not None):
                yield change

    def _sees_end(self, relation: RelationData, entity_id: str) -> bool | None:
        if entity_id not in self._holders:
            self._holders[entity_id] = self._stored.holders(entity_id)
        if not (holders := self._holders[entity_id]):
            return None
        # Another program's delete leaves relations behind, and taking over the id must not reveal them.
        for earlier in holders[:-1]:
            if not self._guard.sees(earlier.type):
                linked_at = self._stored.linked_at(triple_of(relation))
                if linked_at and earlier.deleted_at and linked_at < earlier.deleted_at:
                    return False
        return self._guard.sees(holders[-1].type)

    def _shown(self, entities: Iterable[EntityData]) -> Iterator[EntityData]:
        readable: dict[str, bool] = {}
        for entity in entities:
            type_name = entity["type"]
            if type_name not in readable:
                readable[type_name] = self._guard.sees(type_name)
                if readable[type_name]:
                    self._guard.require("read", type_name)
            if readable[type_name]:
                yield entity
