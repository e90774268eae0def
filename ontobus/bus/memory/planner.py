"""Turns each of the memory server's writes into a plan, and the reply that goes with it."""

from itertools import product
from typing import Any

from ontobus.bus.memory.observations import observations_of, with_observations
from ontobus.bus.memory.view import MemoryView
from ontobus.graph.model import OBSERVATIONS, EntityData, Triple, new_entity_id, triple_of, version_of
from ontobus.graph.schema import Schema
from ontobus.support.errors import NotFound
from ontobus.support.jsontext import Json


class Planner:
    """Plans one write. The plan holds the versions that it rests on, so a race makes it conflict."""

    def __init__(self, view: MemoryView, schema: Schema) -> None:
        self.plan: list[Json] = []
        self.expect: dict[str, str | None] = {}
        self._view = view
        self._schema = schema
        self._reply: list[tuple[Json, str | None]] = []
        """Each item, with the id that the plan must turn out to create for it to count."""
        self._observations: dict[str, list[str]] = {}

    def reply(self, results: list[Json]) -> list[Json]:
        ids = {result.get("id") for result in results}
        return [item for item, new_id in self._reply if new_id is None or new_id in ids]

    def create_entities(self, entities: list[Json]) -> None:
        names = set()
        for entity in entities:
            if entity["name"] not in names and not self._view.named(entity["name"]):
                names.add(entity["name"])
                self._reply.append((entity, self._create(entity)))

    def create_relations(self, relations: list[Json]) -> None:
        planned = set()
        for relation in relations:
            triples = self._triples(relation)
            if triples[0] not in planned and not any(self._view.has_relation(*one) for one in triples):
                planned.add(triples[0])
                self.plan.append(_link("relate", triples[0]) | {"dangling": True})
                self._reply.append((relation, None))

    def add_observations(self, additions: list[Json]) -> None:
        for addition in additions:
            name = addition["entityName"]
            entity = self._readable(name)
            if entity is None:
                raise NotFound(f"Entity with name {name} not found", fix="create it, or search for its name")
            present = self._edited(entity)
            known = set(present)
            added = [text for text in addition["contents"] if text not in known]
            present += added
            self._reply.append(({"entityName": name, "addedObservations": added}, None))
        self._update_edited()

    def delete_entities(self, names: list[str]) -> None:
        ends = dict.fromkeys(end for name in names for end in self._view.ends_for(name))
        dangling = [end for end in ends if not self._view.is_taken(end)]
        self.plan += [_link("unrelate", triple_of(link)) for link in self._view.relations(dangling)]
        # An unreadable entity is the guard's to decide on, unless the name meant a readable one.
        meant = dict.fromkeys(self._view.ends_for(name)[0] for name in names)
        self.plan += [{"op": "delete", "id": end} for end in meant if self._view.is_taken(end)]

    def delete_observations(self, deletions: list[Json]) -> None:
        for deletion in deletions:
            if entity := self._readable(deletion["entityName"]):
                present, unwanted = self._edited(entity), set(deletion["observations"])
                present[:] = [text for text in present if text not in unwanted]
        self._update_edited()

    def delete_relations(self, relations: list[Json]) -> None:
        for name in dict.fromkeys(relation[end] for relation in relations for end in ("from", "to")):
            self._readable(name)
        triples = dict.fromkeys(triple for relation in relations for triple in self._triples(relation))
        self.plan += [_link("unrelate", triple) for triple in triples if self._view.has_relation(*triple)]

    def merge_entities(self, edits: list[Json]) -> None:
        """Take in edits to a copy of the graph, each `before` and `after`. Both sides' changes stay."""
        for edit in edits:
            before, after = edit["before"], edit["after"]
            entity = self._view.named((after or before or {"name": ""})["name"])
            if entity is None:
                if after:
                    self._create(after)
            elif after:
                self._merge(entity, before, after)
            elif self._view.shown(entity) == before:
                self._replace(entity)
        self._update_edited()

    def _merge(self, entity: EntityData, before: Json | None, after: Json) -> None:
        seen = self._view.seen(entity)
        ours, base = observations_of(seen), set(before["observations"] if before else ())
        removed_here, settled = base.difference(ours), base.union(after["observations"])
        merged = [text for text in after["observations"] if text not in removed_here]
        merged += [text for text in ours if text not in settled]
        if before is None or after["entityType"] in (before["entityType"], entity["type"]):
            self._observations[entity["id"]] = merged
            return
        # No operation changes a type, so the entity is made anew.
        update = with_observations(entity, seen, merged)
        kept = {name: value for name, value in entity["properties"].items() if name not in update["unset"]}
        properties = kept | update["properties"]
        self._replace(
            entity,
            {"op": "create", "id": entity["id"], "type": after["entityType"], "properties": properties},
        )

    def _replace(self, entity: EntityData, *steps: Json) -> None:
        """Delete an entity and take `steps`, but keep its relations: a copy has lines for those."""
        self.plan += [
            {"op": "delete", "id": entity["id"], "if_version": version_of(entity)},
            *steps,
            *({"op": "relate", **link, "dangling": True} for link in self._view.relations([entity["id"]])),
        ]

    def _create(self, entity: Json) -> str:
        """Plan a new entity, whose name the caller has not found, and return its id."""
        name, type_name = entity["name"], entity["entityType"]
        entity_id = new_entity_id(type_name) if self._view.is_taken(name) else name
        self.expect[entity_id] = None
        label, observations = {self._label_field(type_name): name}, {OBSERVATIONS: entity["observations"]}
        if entity_id == name and self._view.sees_whole(type_name):
            # An `ensure` would take another spelling of the name, or of a time, for this one.
            step = {"op": "create", "properties": label | observations}
        else:
            # The name may be in use out of the caller's sight, or a rival may take it under another id.
            step = {"op": "ensure", "match": label, "properties": observations}
        self.plan.append({**step, "id": entity_id, "type": type_name})
        return entity_id

    def _label_field(self, type_name: str) -> str:
        if self._schema.definitions["free_form"]:
            return "name"
        declared = self._schema.entity_type(type_name)
        if declared and declared.origin["enforcement"] == "block" and "name" not in declared.properties:
            return "title" if "title" in declared.required else "name"
        return "name"

    def _readable(self, name: str) -> EntityData | None:
        """The entity with a name or id. An unreadable one is refused, or it would pass for success."""
        entity = self._view.find(name)
        if entity is None and self._view.is_taken(name):
            return self._view.graph.get(name)
        return entity

    def _triples(self, relation: Json) -> list[Triple]:
        sources, targets = self._ends(relation["from"]), self._ends(relation["to"])
        return list(product(sources, [relation["relationType"]], targets))

    def _ends(self, name: str) -> list[str]:
        """The ids that a link to `name` may hold. An unreadable entity's is given, for the guard to judge."""
        hidden = self._view.hidden_under(name)
        return [hidden] if hidden else self._view.ends_for(name)

    def _edited(self, entity: EntityData) -> list[str]:
        return self._observations.setdefault(entity["id"], observations_of(self._view.seen(entity)))

    def _update_edited(self) -> None:
        for entity_id, wanted in self._observations.items():
            entity: Any = self._view.get(entity_id)
            seen = self._view.seen(entity)
            if wanted == observations_of(seen):
                continue
            edit = with_observations(entity, seen, wanted)
            if OBSERVATIONS in edit["properties"]:
                self._view.require_observations(entity)
            if edit["properties"] or edit["unset"]:
                self.plan.append({"op": "update", "id": entity_id, "if_version": version_of(entity), **edit})


def _link(op: str, triple: Triple) -> Json:
    return {"op": op, "from": triple[0], "rel": triple[1], "to": triple[2]}
