"""Reading by name. Names are worked out among what the caller may see, so none betrays a hidden entity."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ontobus.bus.guard import Guard
from ontobus.bus.memory.observations import LABELS, label_of, observations_of
from ontobus.bus.memory.shapes import TEXTS, any_text, list_of, optional
from ontobus.bus.visible import VisibleGraph
from ontobus.graph.model import EntityData, RelationData, kind_of
from ontobus.graph.operations import text_of
from ontobus.graph.records import subject_of
from ontobus.graph.tables.view import StoredView
from ontobus.graph.text import fold, words_of
from ontobus.graph.where import Where
from ontobus.support.jsontext import Json

_MOST_BRACKETS = 8


class MemoryView:
    """The graph at one moment.

    A label is the name of the entity that has it as its id too, else of the first one made with it. Any other
    entity with that label is named `label (id)`.
    """

    def __init__(self, stored: StoredView, guard: Guard) -> None:
        self.graph = VisibleGraph(stored, guard)
        self._stored = stored
        self._guard = guard
        self._entities: dict[str, EntityData | None] = {}
        self._holders: dict[str, EntityData | None] = {}

    def read(self, names: Any, query: Any, types: Any, limit: int | None, offset: int | None) -> Json:
        names, query = optional(TEXTS)(names, "names"), optional(any_text)(query, "query")
        types = {kind_of(name): name for name in optional(list_of(text_of))(types, "entityTypes") or ()}
        if names is None and query is None and not types and limit is None and not offset:
            return self._whole()
        for type_name in types.values():
            self._guard.require("read", type_name)
        if names is not None:
            found: Iterable[EntityData] = self._opened(names)
        elif words := words_of(query or ""):
            found = self._matching(words)
        else:
            found = chain.from_iterable(self.graph.find(name, Where()) for name in types.values() or [None])
        rest = islice((one for one in found if not types or kind_of(one["type"]) in types), offset, None)
        page = list(islice(rest, limit))
        self._entities.update((entity["id"], entity) for entity in page)
        ends = [end for entity in page for end in self.ends_for(self.name_of(entity))]
        return self._shown(page, self.relations(ends), more=next(rest, None) is not None)

    def changes_since(self, mark: int | None) -> tuple[int, bool]:
        """Where the log ends now, and whether the caller can see any change after `mark`."""
        head = self._stored.head()
        if mark is None or head <= mark:
            return head, mark is not None and head < mark
        return head, any(map(self._shows, self._stored.records(after=mark)))

    def get(self, entity_id: str) -> EntityData | None:
        if entity_id not in self._entities:
            self._entities[entity_id] = self.graph.peek(entity_id)
        return self._entities[entity_id]

    def named(self, name: str) -> EntityData | None:
        if holder := self._holder(name):
            return holder
        parts = name.removesuffix(")").split(" (", _MOST_BRACKETS) if name.endswith(")") else []
        entities = (self.get(" (".join(parts[start:])) for start in range(1, len(parts)))
        return next((entity for entity in entities if entity and self.name_of(entity) == name), None)

    def find(self, name: str) -> EntityData | None:
        """An id serves as well as a name, since `ref` properties show ids."""
        return self.named(name) or self.get(name)

    def name_of(self, entity: EntityData) -> str:
        label = label_of(entity)
        holder = entity if label == entity["id"] else self._holder(label)
        return label if holder and holder["id"] == entity["id"] else f"{label} ({entity['id']})"

    def ends_for(self, name: str) -> list[str]:
        """The ids that a relation may hold for a name: its entity's first, then the dangling name."""
        entity = self.find(name)
        return ([entity["id"]] if entity else []) + ([] if self.get(name) else [name])

    def relations(self, ends: Iterable[str]) -> list[RelationData]:
        return list(filter(self.graph.shows, self._stored.relations_touching(ends)))

    def has_relation(self, source: str, rel: str, target: str) -> bool:
        relation = self._stored.relation((source, rel, target))
        return relation is not None and self.graph.shows(relation)

    def is_taken(self, entity_id: str) -> bool:
        """By any entity, readable or not. A create would tell the caller as much."""
        return self._stored.get(entity_id) is not None

    def shown(self, entity: EntityData) -> Json:
        name = self.name_of(entity)
        return {"name": name, "entityType": entity["type"], "observations": observations_of(entity)}

    def _whole(self) -> Json:
        """Needs no look-up by label, so it builds no index."""
        entities = list(self.graph.find(None, Where()))
        for entity in entities:
            self._entities[entity["id"]] = entity
            if (label := label_of(entity)) == entity["id"] or label not in self._holders:
                self._holders[label] = entity
        return self._shown(entities, self.graph.all_relations(), more=False)

    def _shown(self, entities: list[EntityData], relations: Iterable[RelationData], *, more: bool) -> Json:
        links = dict.fromkeys(
            (self._end_name(link["from"]), self._end_name(link["to"]), link["rel"]) for link in relations
        )
        return {
            "entities": list(map(self.shown, entities)),
            "relations": [
                {"from": source, "to": target, "relationType": rel} for source, target, rel in links
            ],
            "more": more,
        }

    def _end_name(self, entity_id: str) -> str:
        entity = self.get(entity_id)
        return self.name_of(entity) if entity else entity_id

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

    def _opened(self, names: list[str]) -> list[EntityData]:
        return self._in_order(filter(None, map(self.find, names)))

    def _in_order(self, entities: Iterable[EntityData]) -> list[EntityData]:
        by_id = {entity["id"]: entity for entity in entities}
        return [by_id[entity_id] for entity_id in self._stored.in_order_of_creation(list(by_id))]

    def _matching(self, words: list[str]) -> Iterator[EntityData]:
        # The index holds a label and an id, but not the brackets that join them into a name.
        for entity in self.graph.with_words([bare for word in words if (bare := word.strip("()"))]):
            text = fold("\n".join([self.name_of(entity), entity["type"], *observations_of(entity)]))
            if all(word in text for word in words):
                yield entity

    def _shows(self, record: Any) -> bool:
        if record["op"] in ("relate", "unrelate"):
            return self.graph.shows(record)
        subject = subject_of(record)
        type_name = None if subject is None else self._stored.last_type(subject)
        return type_name is not None and self._guard.sees(type_name)
