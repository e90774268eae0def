"""The questions that go beyond one look-up. They see only what the filter lets through."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ontobus.bus.guard.visible_graph import VisibleGraph
from ontobus.graph.model import BOTH_DIRECTIONS, Direction, EntityData, RelationData, far_end, ids_in, kind_of
from ontobus.graph.text import content_text, exact_first, fold, words_of
from ontobus.support.errors import InvalidInput, NotFound
from ontobus.support.jsontext import Json

if TYPE_CHECKING:
    from ontobus.graph.schema import Schema

_NAMING_PROPERTIES = ("name", "title", "subject")


def neighbours(
    graph: VisibleGraph, entity_id: str, rel: str | None, directions: tuple[Direction, ...]
) -> Iterator[Json]:
    """The entity at the far end of each relation, with the relation's name and direction."""
    for _, relations in graph.around([entity_id], lambda one: [one], rel, directions):
        yield from _far_ends(graph, entity_id, relations, directions)


def reachable(
    graph: VisibleGraph,
    schema: "Schema",
    entity_id: str,
    rel: str | None,
    directions: tuple[Direction, ...],
    depth: int,
) -> list[Json]:
    """Each entity within `depth` steps, once, nearest first. Refs that imply a relation count too."""
    found: list[Json] = []
    seen = {entity_id}
    refs = [name for holders in schema.implied_relations.values() for _, name in holders]

    def ids_of(one: tuple[str, Json]) -> list[str]:
        return [one[0], *(named for name in refs for named in ids_in(one[1].get(name)))]

    level: list[tuple[str, Json]] = [(entity_id, {})]
    distance = 1
    while level and distance <= depth:
        around, level = graph.around(level, ids_of, rel, directions), []
        for (via, _), relations in around:
            for link in (
                *_far_ends(graph, via, relations, directions),
                *_implied(graph, schema, via, rel, directions),
            ):
                other = link["entity"]
                if other["id"] not in seen:
                    seen.add(other["id"])
                    found.append({**link, "depth": distance, "via": via})
                    level.append((other["id"], other["properties"]))
        distance += 1
    return found


def search(graph: VisibleGraph, text: str, type_name: str | None) -> Iterator[EntityData]:
    """The entities that hold every word of `text`, whole or as part of a longer one."""
    words = words_of(text)
    if not words:
        raise InvalidInput("there is nothing to search for", fix="give a word, or part of one")
    type_names = [] if type_name is None else [type_name]
    candidates = ((entity, content_text(entity)) for entity in graph.with_words(words, type_names))
    found = ((entity, content) for entity, content in candidates if all(word in content for word in words))
    yield from exact_first(text, found)


def about(graph: VisibleGraph, schema: "Schema", id_or_name: str) -> Json:
    """An entity with all that links to it. With an ambiguous name, there are only `candidates`."""
    try:
        candidates = [graph.get(id_or_name)]
    except NotFound:
        candidates = _named(graph, id_or_name)
        if not candidates:
            raise
    if len(candidates) > 1:
        return {"entity": None, "related": [], "candidates": candidates}
    related = [link for _, link in _links(graph, schema, candidates)]
    return {"entity": candidates[0], "related": related, "candidates": []}


def path(graph: VisibleGraph, schema: "Schema", source: str, target: str) -> list[Json]:
    """The shortest way, in either direction of each relation or ref. The first step has only its entity."""
    start = graph.get(source)
    graph.get(target)
    reached: dict[str, tuple[str | None, Json]] = {source: (None, {"entity": start})}
    level = [start]
    while level and target not in reached:
        links, level = _links(graph, schema, level), []
        for entity_id, link in links:
            if link["entity"]["id"] not in reached:
                reached[link["entity"]["id"]] = (entity_id, link)
                level.append(link["entity"])
            if target in reached:
                break
    if target not in reached:
        raise NotFound(f"no path links {source} and {target}")
    steps = []
    at: str | None = target
    while at is not None:
        at, step = reached[at]
        steps.append(step)
    return steps[::-1]


def _named(graph: VisibleGraph, name: str) -> list[EntityData]:
    """The entities with exactly that name, else with those whole words in it, else with those parts."""
    words = words_of(name)
    if not words:
        return []
    exact, by_words, by_parts = [], [], []
    for entity in graph.with_words(words):
        labels = [entity["properties"].get(field) for field in _NAMING_PROPERTIES]
        label = fold(next((label for label in labels if isinstance(label, str)), ""))
        if label.split() == fold(name).split():
            exact.append(entity)
        elif set(words) <= set(words_of(label)):
            by_words.append(entity)
        elif all(word in label for word in words):
            by_parts.append(entity)
    return exact or by_words or by_parts


def _far_ends(
    graph: VisibleGraph, entity_id: str, relations: list[RelationData], directions: tuple[Direction, ...]
) -> Iterator[Json]:
    for relation in relations:
        direction = directions[0] if relation["from"] == entity_id else directions[-1]
        if entity := graph.peek(far_end(relation, direction)):
            yield {"relation": relation["rel"], "direction": direction, "entity": entity}


def _links(graph: VisibleGraph, schema: "Schema", entities: list[EntityData]) -> Iterator[tuple[str, Json]]:
    """Each entity's id with each of its relations and ref properties, from it and to it."""

    def ids_of(entity: EntityData) -> list[str]:
        refs = (entity["properties"].get(name) for name in schema.refs(entity["type"]))
        return [entity["id"], *(named for ref in refs for named in ids_in(ref))]

    for entity, relations in graph.around(entities, ids_of, None, BOTH_DIRECTIONS):
        for link in (
            *_far_ends(graph, entity["id"], relations, BOTH_DIRECTIONS),
            *_refs(graph, schema, entity),
        ):
            yield entity["id"], link


def _refs(graph: VisibleGraph, schema: "Schema", entity: EntityData) -> Iterator[Json]:
    for name in schema.refs(entity["type"]):
        for other in _named_in(graph, entity["properties"].get(name)):
            yield {"property": name, "direction": "outgoing", "entity": other}
    for name in sorted({name for names in schema.ref_properties().values() for name in names}):
        for other in graph.having(name, entity["id"]):
            if name in schema.refs(other["type"]):
                yield {"property": name, "direction": "incoming", "entity": other}


def _implied(
    graph: VisibleGraph, schema: "Schema", entity_id: str, rel: str | None, directions: tuple[Direction, ...]
) -> Iterator[Json]:
    """The relations that refs stand for. Each runs from the entity that is named to the one that names it."""
    for implied, holders in schema.implied_relations.items():
        if rel not in (None, implied):
            continue
        for type_name, name in holders:
            if "outgoing" in directions:
                for other in graph.having(name, entity_id, type_name):
                    yield {"relation": implied, "direction": "outgoing", "entity": other}
            entity = graph.peek(entity_id) if "incoming" in directions else None
            if entity and kind_of(entity["type"]) == kind_of(type_name):
                for other in _named_in(graph, entity["properties"].get(name)):
                    yield {"relation": implied, "direction": "incoming", "entity": other}


def _named_in(graph: VisibleGraph, value: Any) -> Iterator[EntityData]:
    return filter(None, map(graph.peek, ids_in(value)))
