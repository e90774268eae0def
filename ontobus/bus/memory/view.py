"""Reading by name. Names are worked out among what the caller may see, so none betrays a hidden entity."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ontobus.bus.guard.guard import Guard
from ontobus.bus.guard.visible_graph import VisibleGraph
from ontobus.bus.guarded_store import GuardedStore
from ontobus.bus.memory.observations import LABELS, label_of, observations_of
from ontobus.bus.memory.shapes import TEXTS, any_text, list_of, optional
from ontobus.graph.model import OBSERVATIONS, EntityData, RelationData, ends_of, ids_in, kind_of
from ontobus.graph.operations import text_of
from ontobus.graph.records import LINK_OPS, subject_of
from ontobus.graph.sight import WHOLE
from ontobus.graph.stored_view import StoredView
from ontobus.graph.text import exact_first, fold, words_of
from ontobus.graph.where import Where
from ontobus.support.errors import ContractViolation
from ontobus.support.jsontext import Json

if TYPE_CHECKING:
    from ontobus.graph.schema import Schema

T = TypeVar("T")
Keep = Callable[[Iterable[Any]], Iterable[Any]]
"""Takes in all the items at once, as `list` does, and gives them back."""

_MOST_BRACKETS = 8


class MemoryView:
    """The visible graph at one moment, with entities known by name.

    A label is the name of the entity that has it as its id too, else of the first one made with it. Any other
    entity with that label is named `label (id)`.
    """

    def __init__(self, stored: StoredView, guard: Guard, schema: Callable[[], "Schema"]) -> None:
        self.graph = VisibleGraph(stored, guard)
        self._stored = stored
        self._guard = guard
        self._schema = None if guard.access.skill is None else schema()
        """None for the operator, from whom nothing is hidden."""
        self._entities: dict[str, EntityData | None] = {}
        self._holders: dict[str, EntityData | None] = {}
        self._names: dict[str, str] = {}
        """By id, the names that `everything` has worked out."""

    def read(self, names: Any, query: Any, types: Any, limit: int | None, offset: int | None) -> Json:
        names, query = optional(TEXTS)(names, "names"), optional(any_text)(query, "query")
        types = {kind_of(name): name for name in optional(list_of(text_of))(types, "entityTypes") or ()}
        if names is None and query is None and not types and limit is None and not offset:
            entities, links = self.everything(list)
            return {"entities": entities, "relations": links, "more": False}
        for type_name in types.values():
            self._guard.require("read", type_name)
        if names is not None:
            found: Iterable[EntityData] = self._in_order(
                filter(None, map(self.find, self.graph.ahead(names, lambda name: [name])))
            )
        elif words := words_of(query or ""):
            found = exact_first(query, self._matching(words, list(types.values())))
        else:
            found = chain.from_iterable(self.graph.find(name, Where()) for name in types.values() or [None])
        rest = islice((one for one in found if not types or kind_of(one["type"]) in types), offset, None)
        page = list(islice(rest, limit))
        self._entities.update((entity["id"], entity) for entity in page)
        ends = [end for one in self._naming(page) for end in self.ends_for(self.name_of(one))]
        relations = self.relations(ends)
        self._look_up(end for relation in relations for end in ends_of(relation))
        return {
            "entities": list(map(self.shown, self._naming(page))),
            "relations": list(self._shown_links(relations)),
            "more": next(rest, None) is not None,
        }

    def everything(self, keep: Keep) -> list[Iterable[Json]]:
        """All entities and all relations, as `keep` holds them. Only their names must fit in memory."""
        entities = keep(self._all_shown(*self._all_entities(keep)))
        links = self._visible(self._stored.all_relations())
        return [entities, keep(self._shown_links(links))]

    def changes_since(self, mark: int | None) -> tuple[int, bool]:
        """Where the log ends now, and whether the caller can see any change after `mark`."""
        head = self._stored.head()
        if mark is None or head <= mark:
            return head, mark is not None and head < mark
        return head, self._shows_any(mark)

    def expecting(self, work: Callable[[], T], needs: Iterable[Any]) -> T:
        """Do work that asks about many names and relations, which are then looked up together."""
        return next(one() for one in self._stored.ahead([work], lambda _: needs, even_for_one=True))

    def _look_up(self, entity_ids: Iterable[str]) -> None:
        """Fetch these entities and work out their names, together rather than as each is asked for."""
        ids = self.graph.ahead(list(dict.fromkeys(entity_ids)), lambda entity_id: [entity_id])
        for entity in self._naming(list(filter(None, map(self.get, ids)))):
            self.name_of(entity)

    def get(self, entity_id: str) -> EntityData | None:
        if entity_id not in self._entities:
            self._entities[entity_id] = self.graph.peek(entity_id)
        return self._entities[entity_id]

    def named(self, name: str) -> EntityData | None:
        holder = self._holder(name)
        if holder or not name.endswith(")"):
            return holder
        # The label and the id may each hold brackets of their own.
        parts = name.removesuffix(")").split(" (", _MOST_BRACKETS)
        entities = (self.get(" (".join(parts[start:])) for start in range(1, len(parts)))
        return next((entity for entity in entities if entity and self.name_of(entity) == name), None)

    def find(self, name: str) -> EntityData | None:
        """The entity with this name or else this id, since `ref` properties show ids."""
        return self.named(name) or self.get(name)

    def name_of(self, entity: EntityData) -> str:
        label = label_of(entity)
        holder = entity if label == entity["id"] else self._holder(label)
        return _name(label, entity["id"], holder["id"] if holder else None)

    def ends_for(self, name: str) -> list[str]:
        """The ids that a relation may hold for a name: its entity's first, then the dangling name."""
        entity = self.find(name)
        ends = [entity["id"]] if entity else []
        return ends if self.get(name) else [*ends, name]

    def relations(self, ends: Iterable[str]) -> list[RelationData]:
        return list(self._visible(self._stored.relations_touching(ends)))

    def has_relation(self, source: str, rel: str, target: str) -> bool:
        relation = self._stored.relation((source, rel, target))
        return relation is not None and self._shows_link(relation)

    def is_taken(self, entity_id: str) -> bool:
        """Whether any entity has the id, readable or not. A create would tell the caller as much."""
        return self._stored.get(entity_id) is not None

    def sees_whole(self, type_name: str) -> bool:
        """Whether the caller may read every entity of the type, with all its properties."""
        return self._guard.sight(type_name) is WHOLE

    def shown(self, entity: EntityData, name: str | None = None) -> Json:
        name, observations = name or self.name_of(entity), observations_of(self.seen(entity))
        return {"name": name, "entityType": entity["type"], "observations": observations}

    def seen(self, entity: EntityData) -> EntityData:
        """The entity without the ids of unreadable ones in its refs, since an id is often a name."""
        for name in self._schema.refs(entity["type"]) if self._schema else ():
            value = entity["properties"].get(name)
            if hidden := list(filter(self._is_hidden, ids_in(value))):
                rest = [item for item in value if item not in hidden] if isinstance(value, list) else None
                entity = {**entity, "properties": entity["properties"] | {name: rest or None}}
        return entity

    def require_observations(self, entity: EntityData) -> None:
        """Raises unless the caller sees the entity's observations, since a new list replaces them all."""
        sight = self._guard.sight(entity["type"])
        if sight and not sight.shows_name(OBSERVATIONS):
            right = f"{entity['type']}.{OBSERVATIONS}"
            raise ContractViolation(
                f"{self._guard.access.skill} may not read {right}, so it can't edit them",
                fix=f"add {right} to reads, unless the policy denies it",
            )

    def hidden_under(self, name: str) -> str | None:
        """The id of an unreadable entity with this label, where the name stands for no other entity."""
        if self._schema is None or self.is_taken(name) or self.named(name):
            return None
        labelled = chain.from_iterable(self._stored.having(field, name) for field in LABELS)
        hidden = (entity for entity in labelled if label_of(entity) == name and self._guard.hides(entity))
        return next((entity["id"] for entity in hidden), None)

    def _is_hidden(self, entity_id: str) -> bool:
        return self._guard.hides(self._stored.last_state(entity_id))

    def _naming(self, entities: Iterable[EntityData]) -> Iterator[EntityData]:
        """The same entities, with what `shown` asks about them looked up ahead."""

        def needs(entity: EntityData) -> list[str]:
            refs = self._schema.refs(entity["type"]) if self._schema else ()
            named = (one for name in refs for one in ids_in(entity["properties"].get(name)))
            return [entity["id"], label_of(entity), *named]

        return self.graph.ahead(entities, needs)

    def _visible(self, links: Iterable[RelationData]) -> Iterator[RelationData]:
        return filter(self._shows_link, self.graph.ahead(links, ends_of))

    def _shows_link(self, link: RelationData) -> bool:
        """Whether the caller may see a relation. One made before its end holds that end's name."""
        if self._schema is None:
            return True
        ends = (end for end in (link["from"], link["to"]) if end not in self._names)
        return self.graph.shows(link) and all(self.get(end) or not self.hidden_under(end) for end in ends)

    def _all_entities(self, keep: Keep) -> tuple[Iterable[EntityData], dict[str, str]]:
        """All entities, and the id of each label's holder. It looks no label up, so it builds no index."""
        holder_ids: dict[str, str] = {}

        def noted(entity: EntityData) -> EntityData:
            label = self._names[entity["id"]] = label_of(entity)
            if label == entity["id"] or label not in holder_ids:
                holder_ids[label] = entity["id"]
            return entity

        return keep(map(noted, self.graph.find(None, Where()))), holder_ids

    def _all_shown(self, entities: Iterable[EntityData], holder_ids: dict[str, str]) -> Iterator[Json]:
        for entity in self._naming(entities):
            label = label_of(entity)
            name = _name(label, entity["id"], holder_ids[label])
            if name != self._names[entity["id"]]:  # An equal one would be a second copy in memory.
                self._names[entity["id"]] = name
            yield self.shown(entity, name)

    def _shown_links(self, relations: Iterable[RelationData]) -> Iterator[Json]:
        """Each relation by its ends' names, once: a dangling end may have the name of an entity."""
        known = set()
        for link in relations:
            source, target = self._end_name(link["from"]), self._end_name(link["to"])
            rel = sys.intern(self.graph.mask(link["rel"]))
            if (source, target, rel) not in known:
                known.add((source, target, rel))
                yield {"from": source, "to": target, "relationType": rel}

    def _end_name(self, entity_id: str) -> str:
        if entity_id in self._names:
            return self._names[entity_id]
        entity = self.get(entity_id)
        return self.name_of(entity) if entity else self.graph.mask(entity_id)

    def _holder(self, label: str) -> EntityData | None:
        if label not in self._holders:
            holder = self.get(label)
            if holder is None or label_of(holder) != label:
                firsts = (next(self._labelled(field, label), None) for field in LABELS)
                holder = next(iter(self._in_order(filter(None, firsts))), None)
            self._holders[label] = holder
        return self._holders[label]

    def _labelled(self, field: str, label: str) -> Iterator[EntityData]:
        return (entity for entity in self.graph.having(field, label) if label_of(entity) == label)

    def _in_order(self, entities: Iterable[EntityData]) -> list[EntityData]:
        by_id = {entity["id"]: entity for entity in entities}
        return [by_id[entity_id] for entity_id in self._stored.in_order_of_creation(list(by_id))]

    def _matching(self, words: list[str], type_names: list[str]) -> Iterator[tuple[EntityData, str]]:
        """Each entity that holds all the words, with its folded text."""
        # The index lacks the brackets that join a label and an id, and those of a list with ids left out.
        bare_words = [word.strip("()[],") for word in words]
        for entity in self._naming(self.graph.with_words(list(filter(None, bare_words)), type_names)):
            shown = self.shown(entity)
            text = fold("\n".join([shown["name"], shown["entityType"], *shown["observations"]]))
            if all(word in text for word in words):
                yield entity, text

    def _shows_any(self, mark: int) -> bool:
        """Whether a record past `mark` changed something that the caller may see."""
        unchanged = set()
        for record in self._stored.records(after=mark):
            subject = subject_of(record)
            if record["op"] in LINK_OPS:
                if self._shows_link(cast(RelationData, record)):
                    return True
            elif subject is not None and subject not in unchanged:
                changes = self._stored.changes_of(subject, mark)
                if any(self._guard.sees_change(change, self._stored) for change in changes):
                    return True
                unchanged.add(subject)
        return False


def _name(label: str, entity_id: str, holder_id: str | None) -> str:
    return label if entity_id == holder_id else f"{label} ({entity_id})"


def look_by_name(store: GuardedStore, question: Callable[[MemoryView], T]) -> T:
    """As `GuardedStore.look`, in the memory server's terms."""

    def ask(view: StoredView) -> T:
        return question(MemoryView(view, store.guard, store.current_schema))

    return store.guarded("read", lambda: store.store.read(ask))
