"""The one filter on reads: the graph as a caller may see it. Matching, walking and counting come after it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ontobus.bus.guard.guard import Guard
from ontobus.bus.guard.visibility import End, T
from ontobus.graph.edits import entity_after, written_values
from ontobus.graph.events import LINK_EVENTS, Change, Writer
from ontobus.graph.model import (
    OBSERVATIONS,
    Direction,
    EntityData,
    RelationData,
    ends_of,
    kind_of,
    listed,
    not_found,
)
from ontobus.graph.records import subject_of
from ontobus.graph.sight import WHOLE
from ontobus.graph.stored_view import StoredView
from ontobus.graph.where import Where
from ontobus.support.jsontext import Json
from ontobus.support.secrets import holds_mask

if TYPE_CHECKING:
    from ontobus.graph.selection import Selection

_MOST_KNOWN_ENDS = 10_000


class SeenChange(NamedTuple):
    """A past event, as far as the caller may see it."""

    change: Change
    type: str | None
    """Its entity's, as that spells it."""
    changed: list[str]
    values: Json
    """Those that it wrote."""


class VisibleGraph:
    """The stored graph at one moment, with every entity and relation passed through the caller's guard.

    Asking for an unreadable type, or for such an entity by its id, is refused. Any other read leaves it out.
    """

    def __init__(self, stored: StoredView, guard: Guard) -> None:
        self._stored = stored
        self._guard = guard
        guard.look_into(stored)
        self._sees_everything = guard.sees_everything
        self._known_ends: dict[str, End] = {}

    def get(self, entity_id: str) -> EntityData:
        entity = self._stored.get(entity_id)
        if entity is None:
            raise not_found(entity_id)
        return self._guard.read(entity)

    def require_id(self, entity_id: str) -> bool:
        """Like `get`, for an entity that may have been deleted. False if it never existed."""
        entity = self._stored.last_state(entity_id)
        if entity is not None:
            self._guard.read(entity)
        return entity is not None

    def peek(self, entity_id: str) -> EntityData | None:
        """Like `get`, but None for an unreadable entity, as for a missing one."""
        entity = self._stored.get(entity_id)
        shown = entity and self._guard.show(entity)
        return next(self._noting_reads([shown])) if shown else None

    def find(self, type_name: str | None, where: Where) -> Iterator[EntityData]:
        """The entities of a type, or of any, that match a filter."""
        if type_name is None:
            self._guard.note_open_read()
            candidates = self._stored.candidates(None, where, also=self._with_secrets)
            return self._noting_reads(self._matching(candidates, where))
        self._guard.require("read", type_name)
        return self._matching(self._candidates(type_name, where), where)

    def type_names(self) -> list[str]:
        """The types of which the caller's rights show an entity. Naming one does not count as reading it."""
        kinds = (entity["type"] for entity in self._stored.one_of_each_type())
        firsts = (next(self._shown(self._candidates(kind, Where())), None) for kind in kinds)
        return [entity["type"] for entity in firsts if entity]

    def having(self, name: str, value: str, type_name: str | None = None) -> Iterator[EntityData]:
        """The entities whose property `name` is exactly this id or label, or is a list that holds it."""

        def has_it(entity: EntityData) -> bool:
            return value in listed(entity["properties"].get(name))

        if holds_mask(value):
            # No index holds a mask.
            return self._noting_reads(filter(has_it, self._shown(self._stored.entities(type_name))))
        found = filter(has_it, self._stored.having(name, value, type_name))
        return self._noting_reads(self._shown(found, has_it))

    def with_words(self, words: list[str], type_names: Collection[str] = ()) -> Iterator[EntityData]:
        """The candidates for a search. The caller must still look for the words in what is shown."""
        found = self._stored.with_words(words, self._with_secrets)
        if not type_names:
            self._guard.note_open_read()
            return self._noting_reads(self._shown(found))
        for type_name in type_names:
            self._guard.require("read", type_name)
        kinds = set(map(kind_of, type_names))
        return self._shown(entity for entity in found if kind_of(entity["type"]) in kinds)

    def ahead(self, items: Iterable[T], needs: Callable[[T], Iterable[Any]]) -> Iterator[T]:
        """The same items, with what they need looked up for many at once. See `StoredView.ahead`."""
        return self._stored.ahead(items, needs)

    def around(
        self,
        entities: list[T],
        ids_of: Callable[[T], list[str]],
        rel: str | None,
        directions: tuple[Direction, ...],
    ) -> Iterator[tuple[T, list[RelationData]]]:
        """Each entity with its relations, oldest first. Their ends are looked up ahead.

        `ids_of` gives an entity's id, and then any others that the caller will look up for it.
        """

        def stored_relations(entity: T) -> tuple[T, list[RelationData]]:
            entity_id = ids_of(entity)[0]
            if len(directions) > 1:
                return entity, self._stored.relations_at_either_end(entity_id, rel)
            return entity, self._stored.relations(entity_id, directions[0], rel)

        def needs(found: tuple[T, list[RelationData]]) -> list[str]:
            return [*ids_of(found[0]), *(end for relation in found[1] for end in ends_of(relation))]

        with_relations = map(stored_relations, self.ahead(entities, lambda one: ids_of(one)[:1]))
        for entity, relations in self._stored.ahead(with_relations, needs, even_for_one=True):
            yield entity, list(self._shown_links(relations))

    def relations_at_either_end(self, entity_id: str) -> list[RelationData]:
        relations = self._stored.relations_at_either_end(entity_id, None)
        return list(self._shown_links(self.ahead(relations, ends_of)))

    def all_relations(self) -> Iterator[RelationData]:
        return self._shown_links(self.ahead(self._stored.all_relations(), ends_of))

    def shows(self, relation: RelationData) -> bool:
        if len(self._known_ends) > _MOST_KNOWN_ENDS:
            self._known_ends.clear()
        return self._sees_everything or self._guard.shows(relation, self._stored, self._known_ends)

    def mask(self, value: T) -> T:
        """Stored values that the caller may see, without the secrets in them."""
        return self._guard.mask(value)

    def history(self, entity_id: str) -> list[SeenChange]:
        """The events of an id, and of the relations at either of its ends, oldest first."""
        if not self.require_id(entity_id):
            raise not_found(entity_id)
        return list(self._seen_history(entity_id))

    def changes(self, selection: "Selection") -> Iterator[SeenChange]:
        """The selected events, latest first. Each is shown as in the `history` of its entity."""
        if selection.type is None:
            self._guard.note_open_read()
        else:
            self._guard.require("read", selection.type)
        events = (one for one in self._stored.writes().selected(selection) if one.event)
        for change in self.ahead(events, lambda one: [one]):
            entity_id = subject_of(change.record) or ""
            if self._sees_everything and not change.is_partial:
                seen = self._seen_whole(change, self._stored.get(entity_id) or change.last_state)
            else:
                seen = self._seen_alone(change, self._stored.last_state(entity_id))
            if seen and seen.type:
                self._guard.require("read", seen.type)
                yield seen

    def _seen_whole(self, change: Change, holder: EntityData | None) -> SeenChange | None:
        """An event for a caller from whom nothing is hidden, which spares going through its entity's past."""
        record = change.record
        if holder is None or not change.is_about(holder["type"]):
            holder = self._stored.holder_at(subject_of(record) or "", change)
        if holder is None:
            return None
        values = written_values(record) | change.values
        shown = self._guard.reveal({**holder, "properties": values})
        return SeenChange(change, shown["type"], change.changed, shown["properties"]) if shown else None

    def _seen_alone(self, change: Change, last: EntityData | None) -> SeenChange | None:
        """An event as `_seen_history` gives it. Of its entity's state then, it looks up only what decides."""
        if last is None or self._guard.hides(last):
            return None
        state: EntityData | None
        if change.is_about(last["type"]) and self._guard.sight(last["type"]) is WHOLE:
            # Nothing in its past can have hidden it.
            state = change.last_state or {**last, "properties": change.values}
        else:
            state = change.last_state or self._stored.as_created(change)
        if state and change.event not in ("created", "deleted"):
            sight = self._guard.sight(state["type"])
            looked_up = set(sight.rows.names if sight else ())
            if change.is_partial:
                looked_up.add(OBSERVATIONS)
            values = written_values(change.record) | change.values if change.event == "updated" else {}
            values = {name: value for name, value in values.items() if name not in looked_up}
            if looked_up:
                values |= self._stored.values_at(state["id"], looked_up, change.seq) or {}
            state = {**state, "properties": values}
        shown = state and self._guard.reveal(state)
        return self._seen(change, state["id"], shown) if state and shown else None

    def _seen_history(self, entity_id: str) -> Iterator[SeenChange]:
        # Each state is judged by itself, since the id may have belonged to another entity before.
        state = shown = None
        for change in self.ahead(self._stored.history(entity_id), lambda one: [one]):
            if change.event not in LINK_EVENTS:
                state = entity_after(state, change.record) or state
                shown = state and self._guard.reveal(state)
            if change.event == "deleted":
                state = None
            seen = self._seen(change, entity_id, shown) if shown else None
            if seen:
                yield seen

    def _seen(self, change: Change, entity_id: str, shown: EntityData) -> SeenChange | None:
        """An event of an id, or of a relation at either end, given what was shown of its entity then."""
        record = change.record
        if change.event in LINK_EVENTS:
            if not self._guard.shows_event(change, self._stored):
                return None
            type_name = shown["type"] if record["from"] == entity_id else self._stored.type_of(change)
            return SeenChange(change, type_name, [], record.get("properties", {}))
        if change.event == "updated" and self._guard.sight(shown["type"]) is not WHOLE:
            # The names that a record carries can tell of a hidden property, or of a hidden state.
            changed, _, new = self._guard.shown_update(change, self._stored, shown["type"])
            return SeenChange(change, shown["type"], changed, new) if changed else None
        values = shown["properties"]
        written = {name: values[name] for name in written_values(record) if name in values}
        return SeenChange(change, shown["type"], change.changed, written)

    @cached_property
    def _with_secrets(self) -> dict[int, EntityData]:
        """The entities that the caller sees masked, by their seqs. Knowing them saves searching all others.

        They are always candidates: the indexes go by the secret, which must not decide what is found.
        """
        return self._stored.with_secrets() if self._guard.masks_secrets else {}

    def _shown_links(self, relations: Iterable[RelationData]) -> Iterator[RelationData]:
        return map(self._guard.mask, filter(self.shows, relations))

    def _candidates(self, type_name: str, where: Where) -> Iterator[EntityData]:
        """All the entities that the caller may see to match, and as few others as the indexes allow."""
        sight = self._guard.sight(type_name)
        if sight is None:
            return iter(())
        kind = kind_of(type_name)
        also = [seq for seq, entity in self._with_secrets.items() if kind_of(entity["type"]) == kind]
        if sight.own and not any(test.name == "id" for test in where.tests):
            first, *others = self._guard.writers()
            if not others and first == Writer(first.name):
                own = self._stored.created_by(first.name, type_name, where, also)
                return map(self._guard.known_as_own, own)
        return self._stored.candidates(type_name, where, sight.rows, also)

    def _matching(self, entities: Iterable[EntityData], where: Where) -> Iterator[EntityData]:
        """What is shown of each, if that matches. A hidden property must neither pass a test nor fail it."""
        shown = entities if self._sees_everything and not self._with_secrets else self._shown(entities)
        return filter(where.matches_entity, shown) if where.tests else iter(shown)

    def _shown(
        self, entities: Iterable[EntityData], matches: Callable[[EntityData], bool] | None = None
    ) -> Iterator[EntityData]:
        """What the caller may see of each. One that is shown in part must match by that part alone."""
        show, part_of = self._guard.show, self._guard.part_of
        to_mask = {entity["id"] for entity in self._with_secrets.values()}
        if self._guard.has_own_rules:
            entities = self.ahead(entities, lambda entity: [entity["id"]])
        for entity in entities:
            shown = show(entity) if entity["id"] in to_mask else part_of(entity)
            if shown is entity or (shown and (matches is None or matches(shown))):
                yield shown

    def _noting_reads(self, entities: Iterable[EntityData]) -> Iterator[EntityData]:
        """The same entities. Each type among them counts as read, though the caller did not name it."""
        noted = set()
        for entity in entities:
            if entity["type"] not in noted:
                noted.add(entity["type"])
                self._guard.require("read", entity["type"])
            yield entity
