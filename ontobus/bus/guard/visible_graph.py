"""The one filter on reads: the graph as a caller may see it. Matching, walking and counting come after it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ontobus.bus.guard.guard import Guard
from ontobus.bus.guard.visibility import End, T
from ontobus.graph.edits import entity_after, written_values
from ontobus.graph.events import LINK_EVENTS, Change, Writer
from ontobus.graph.model import Direction, EntityData, RelationData, kind_of, listed, not_found
from ontobus.graph.records import subject_of
from ontobus.graph.selection import Selection
from ontobus.graph.sight import WHOLE
from ontobus.graph.stored_view import StoredView
from ontobus.graph.where import Where
from ontobus.support.jsontext import Json
from ontobus.support.secrets import holds_mask

_CHANGES_AT_ONCE = 200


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

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        return list(self._shown_links(self._stored.relations(entity_id, direction, rel)))

    def relations_at_either_end(self, entity_id: str) -> list[RelationData]:
        return list(self._shown_links(self._stored.relations_touching([entity_id])))

    def all_relations(self) -> Iterator[RelationData]:
        return self._shown_links(self._stored.all_relations())

    def shows(self, relation: RelationData) -> bool:
        return self._sees_everything or self._guard.shows(relation, self._stored, self._known_ends)

    def mask(self, value: T) -> T:
        """Stored values that the caller may see, without the secrets in them."""
        return self._guard.mask(value)

    def history(self, entity_id: str) -> list[SeenChange]:
        """The events of an id, and of the relations at either of its ends, oldest first."""
        if not self.require_id(entity_id):
            raise not_found(entity_id)
        return list(self._seen_history(entity_id))

    def changes(self, selection: Selection) -> Iterator[SeenChange]:
        """The selected events, latest first. Each is shown as in the `history` of its entity."""
        if selection.type is None:
            self._guard.note_open_read()
        else:
            self._guard.require("read", selection.type)
        events = (one for one in self._stored.writes().selected(selection) if one.event)
        histories: dict[str, dict[int, SeenChange]] = {}
        while page := list(islice(events, _CHANGES_AT_ONCE)):
            ids = [subject_of(change.record) or "" for change in page]
            living = self._stored.get_many(ids)
            for change, entity_id in zip(page, ids, strict=True):
                if self._sees_everything and not change.is_partial:
                    seen = self._seen_whole(change, living[entity_id] or change.last_state)
                else:
                    if entity_id not in histories:
                        histories[entity_id] = self._seen_by_place(entity_id, living[entity_id])
                    seen = histories[entity_id].get(change.seq)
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

    def _seen_by_place(self, entity_id: str, living: EntityData | None) -> dict[int, SeenChange]:
        """An id's events by their records' numbers. There are none if its last entity is hidden."""
        if self._guard.hides(living or self._stored.last_state(entity_id)):
            return {}
        return {seen.change.seq: seen for seen in self._seen_history(entity_id)}

    def _seen_history(self, entity_id: str) -> Iterator[SeenChange]:
        # Each state is judged by itself, since the id may have belonged to another entity before.
        state = shown = None
        for change in self._stored.history(entity_id):
            record = change.record
            if change.event in LINK_EVENTS:
                if shown and self._guard.shows_event(change, self._stored):
                    type_name = shown["type"] if record["from"] == entity_id else self._stored.type_of(change)
                    yield SeenChange(change, type_name, [], record.get("properties", {}))
                continue
            state = entity_after(state, record) or state
            shown = state and self._guard.reveal(state)
            if change.event == "deleted":
                state = None
            if not shown:
                continue
            if change.event == "updated" and self._guard.sight(shown["type"]) is not WHOLE:
                # The names that a record carries can tell of a hidden property, or of a hidden state.
                changed, _, new = self._guard.shown_update(change, self._stored, shown["type"])
                if changed:
                    yield SeenChange(change, shown["type"], changed, new)
                continue
            values = shown["properties"]
            written = {name: values[name] for name in written_values(record) if name in values}
            yield SeenChange(change, shown["type"], change.changed, written)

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
