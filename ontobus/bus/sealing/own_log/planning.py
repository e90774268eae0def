"""Turns a script's additions into a plan for the graph as it is by now.

Only what the script changed of what it was shown is written. So a property that it couldn't see stays, and
so does whatever another writer has changed meanwhile.
"""

from collections.abc import Collection

from ontobus.bus.guard.guard import Guard
from ontobus.bus.sealing.own_log.additions import Additions
from ontobus.graph.model import EntityData, RelationData, Triple, changed_names, kind_of, version_of
from ontobus.graph.sight import Sight
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import same
from ontobus.support.errors import Conflict
from ontobus.support.jsontext import Json


class Plan:
    """The steps that some additions come to. It only plans: the right to each is the committer's to check."""

    def __init__(self, additions: Additions, view: StoredView, guard: Guard) -> None:
        self.steps: list[Json] = []
        self.lines: list[int] = []
        """The line behind each step."""
        self.expect: dict[str, str | None] = {}
        """The versions that the steps rest on."""
        self.clash: Conflict | None = None
        """The first place where the steps would undo what another writer has done."""
        self._additions = additions
        self._view = view
        self._guard = guard
        guard.look_into(view)
        stored = view.get_many(additions.entities)
        for triple, relation in additions.relations.items():
            if relation is None:
                self._unrelate(triple)
        for entity_id, wanted in additions.entities.items():
            self._settle(entity_id, wanted, stored[entity_id])
        for entity_id, values in additions.blind_updates.items():
            self._update(entity_id, values, values, view.get(entity_id))
        for triple, relation in additions.relations.items():
            if relation is not None:
                self._relate(triple, relation)

    def _settle(self, entity_id: str, wanted: EntityData | None, stored: EntityData | None) -> None:
        seen = self._additions.shown.entities.get(entity_id)
        if wanted is None:
            if stored:
                self._delete(stored, seen)
        elif seen and _is_same_kind(seen, wanted):
            self._update_seen(seen, wanted, stored)
        elif stored and _is_same_kind(stored, wanted) and self._is_meant(stored, wanted):
            self._update(entity_id, wanted["properties"], wanted["properties"], stored)
        else:
            if stored and seen and entity_id in self._additions.deleted:
                self._delete(stored, seen)
            self._add(entity_id, _creation(wanted))

    def _is_meant(self, stored: EntityData, wanted: EntityData) -> bool:
        """Whether a create repeats an entity that the script wasn't shown, or has only hit on its id.

        Many scripts take the first number that they find free.
        """
        guard = self._guard
        if not guard.sees_type(stored["type"]) or guard.is_within(Sight(own=True), stored):
            return True
        shown = guard.show(stored)
        return shown is not None and same(shown["properties"], wanted["properties"])

    def _update_seen(self, seen: EntityData, wanted: EntityData, stored: EntityData | None) -> None:
        entity_id, values = seen["id"], wanted["properties"]
        changed = changed_names(seen["properties"], values)
        if not changed:
            return
        if stored is None or not _is_same_kind(stored, seen):
            self._note_clash(entity_id, f"{entity_id} was deleted")
            self._add(entity_id, _creation(wanted))
            return
        current = self._current(stored)
        if current is None:
            self._note_clash(entity_id, f"{entity_id} went out of the skill's sight")
        else:
            missing = set(changed_names(current["properties"], values))
            changed = [name for name in changed if name in missing]
            for name in changed_names(seen["properties"], current["properties"]):
                if name in changed:
                    self._note_clash(entity_id, f"another writer changed {name} of {entity_id}")
        self._update(entity_id, values, changed, stored)

    def _update(
        self, entity_id: str, values: Json, changed: Collection[str], stored: EntityData | None
    ) -> None:
        """Plan an update, less the values that are stored already as far as the skill may know that."""
        known = self._guard.known_part(stored)
        differing = set(changed_names(known["properties"] if known else {}, values))
        changed = [name for name in changed if name in differing or name not in values]
        if changed:
            self._add(entity_id, _update(entity_id, values, changed))

    def _delete(self, stored: EntityData, seen: EntityData | None) -> None:
        current = self._current(stored)
        if seen and not (current and same(current["properties"], seen["properties"])):
            self._note_clash(seen["id"], f"another writer changed {seen['id']}")
        self._add(stored["id"], {"op": "delete", "id": stored["id"]})

    def _relate(self, triple: Triple, relation: RelationData) -> None:
        ends = (relation["from"], relation["to"])
        if any(end in self._additions.deleted and not self._additions.entity(end) for end in ends):
            return
        seen = self._additions.shown.relations.get(triple)
        if seen and (not relation["properties"] or same(seen["properties"], relation["properties"])):
            return
        stored = self._view.relation(triple)
        current = stored and self._guard.mask(stored["properties"])
        is_shown = stored and self._guard.shows(stored, self._view, {})
        if is_shown and (not relation["properties"] or same(current, relation["properties"])):
            return
        if seen and not same(current, seen["properties"]):
            self._note_clash(triple, f"another writer changed the relation {' '.join(triple)}")
        self._add(triple, _link(relation))

    def _unrelate(self, triple: Triple) -> None:
        source, _, target = triple
        # Passing over a missing one would tell whether a hidden relation exists.
        is_hidden = any(self._guard.hides(self._view.get(end)) for end in (source, target))
        if is_hidden or self._view.relation(triple):
            self._add(triple, _unlink(triple))

    def _current(self, stored: EntityData) -> EntityData | None:
        """What the skill may see of an entity now, on which the plan then rests."""
        shown = self._guard.show(stored)
        if shown:
            self.expect[stored["id"]] = version_of(shown)
        return shown

    def _add(self, subject: str | Triple, step: Json) -> None:
        self.steps.append(step)
        self.lines.append(self._additions.lines[subject])

    def _note_clash(self, subject: str | Triple, what: str) -> None:
        line = self._additions.lines[subject]
        self.clash = self.clash or Conflict(f"line {line} of those appended comes too late: {what} meanwhile")


def steps_by_log_alone(additions: Additions) -> list[Json]:
    """The steps that the additions come to if the graph is still just what the script was shown."""
    steps: list[Json] = [
        _unlink(triple)
        for triple, relation in additions.relations.items()
        if relation is None and triple in additions.shown.relations
    ]
    for entity_id, wanted in additions.entities.items():
        seen = additions.shown.entities.get(entity_id)
        if wanted is None:
            if seen:
                steps.append({"op": "delete", "id": entity_id})
        elif seen is None or not _is_same_kind(seen, wanted):
            steps.append(_creation(wanted))
        elif changed := changed_names(seen["properties"], wanted["properties"]):
            steps.append(_update(entity_id, wanted["properties"], changed))
    steps += [_update(entity_id, values, values) for entity_id, values in additions.blind_updates.items()]
    return steps + [_link(relation) for relation in additions.relations.values() if relation]


def _creation(entity: EntityData) -> Json:
    return {"op": "create", "id": entity["id"], "type": entity["type"], "properties": entity["properties"]}


def _update(entity_id: str, values: Json, changed: Collection[str]) -> Json:
    """The step that gives the `changed` properties these values, and removes those that have none."""
    step: Json = {"op": "update", "id": entity_id}
    step["properties"] = {name: values[name] for name in changed if name in values}
    if unset := [name for name in changed if name not in values]:
        step["unset"] = unset
    return step


def _link(relation: RelationData) -> Json:
    """The step for a relation. As with ontology.py, its ends need not exist."""
    return {"op": "relate", **relation, "dangling": True}


def _unlink(triple: Triple) -> Json:
    source, rel, target = triple
    return {"op": "unrelate", "from": source, "rel": rel, "to": target}


def _is_same_kind(one: EntityData, other: EntityData) -> bool:
    return kind_of(one["type"]) == kind_of(other["type"])
