"""Carries out a transaction's operations on a draft, checking the right to each."""

from ontobus.bus.commit.masks import refuse_masks, without_masks
from ontobus.bus.guard.guard import Guard
from ontobus.graph import edits
from ontobus.graph.draft import Draft
from ontobus.graph.large_entities import in_parts, refuse_overgrowth
from ontobus.graph.model import (
    ANY_TYPE,
    BOTH_DIRECTIONS,
    EntityData,
    RelationData,
    Triple,
    View,
    ids_in,
    new_entity_id,
    not_found,
    triple_of,
    version_of,
)
from ontobus.graph.operations import Operation, with_ids
from ontobus.graph.records import KEY, Record
from ontobus.graph.schema import Schema
from ontobus.graph.where import Where
from ontobus.rules.values import same
from ontobus.support.errors import Conflict, NotFound, OntobusError, SchemaViolation
from ontobus.support.jsontext import Json
from ontobus.support.secrets import find_secret

ID_IN_USE = "an id names one entity"
_KEEP_A_REFERENCE = "keep the secret in a secret store, and save only a reference to it, such as secret_ref"


def first_match(view: View, guard: Guard, type_name: str, match: Json) -> EntityData | None:
    """The first entity of a type whose properties equal `match`. One that is spelt like it comes first."""
    guard.require_properties(type_name, match)
    where = Where.equal_to(match)
    keys = {name: value for name, value in match.items() if isinstance(value, str | int | float)}
    candidates = view.having_all(keys, type_name) if keys else view.entities(type_name)
    first = None
    for entity in candidates:
        part = guard.findable_part(entity)
        if part is None or not where.matches(part["properties"]):
            continue
        if all(same(part["properties"].get(name), value) for name, value in match.items()):
            return entity
        first = first or entity
    return first


def _reply(entity: EntityData, shown: EntityData | None, sent: Json) -> EntityData:
    """What a write answers with. A caller that is shown nothing gets the id, the type and what it sent."""
    if shown:
        return shown
    return {"id": entity["id"], "type": entity["type"], "properties": sent, "created": None, "updated": None}


def ensured(guard: Guard, found: EntityData, match: Json) -> EntityData:
    """What `ensure` answers with when it finds a match."""
    shown = guard.reveal(found)
    # Ensuring needs no `reads`, so under `observe` it is no sign that the skill lacks that right.
    if shown and guard.access.may_read(found["type"]):
        guard.require("read", found["type"])
    return _reply(found, shown, match)


class Steps:
    """One transaction's operations, carried out on a draft of the graph.

    Each kind of operation has a method of its name, which checks the caller's right and returns its result.
    """

    def __init__(self, guard: Guard, schema: Schema, before: View, timestamp: str) -> None:
        self.draft = Draft(before)
        self.records: list[Record] = []
        """The log's records, without our key and the time."""
        self.results: list[Json] = []
        """What each operation answers with."""
        self.ids: dict[str, str | None] = {}
        """The id behind each step's `name`. None until that step is taken."""
        self.step_of: dict[str | Triple, int] = {}
        """The last step that wrote each entity and relation."""
        self.subjects: dict[str, int | None] = {}
        """The entities that conditions apply to, each with the first step that involved it."""
        self.born: dict[str, EntityData] = {}
        """Each new entity as it was submitted."""
        self._guard = guard
        self._schema = schema
        self._timestamp = timestamp
        self._refs: list[tuple[int, str]] = []
        """Each id that a ref names, with the step that wrote it."""
        self._step = 0

    def take(self, operations: list[Operation]) -> None:
        """Carry out the operations in order. An error says which step is at fault."""
        self.ids = {operation.name: None for operation in operations if operation.name}
        try:
            for operation in self.draft.ahead(operations, looked_up):
                self._step += 1
                if self.ids:
                    operation = with_ids(operation, self.ids)
                result = getattr(self, f"_{operation.op}")(operation)
                self.results.append(result)
                if operation.name:
                    self.ids[operation.name] = result["id"]
            # A ref may name an entity that a later step creates.
            for step, named in self.draft.ahead(self._refs, lambda ref: ref[1:]):
                self._step = step
                entity = self.draft.get(named)
                if entity:
                    self._guard.require_far_end(entity)
                    self.subjects.setdefault(named, self._step)
        except OntobusError as error:
            error.step = self._step
            raise

    def tested_part(self, entity: EntityData) -> EntityData | None:
        """What the caller's conditions see of an entity."""
        return self._guard.tested_part(entity)

    def may_name(self, entity: EntityData) -> bool:
        """Whether the contract lets a message give the entity's id."""
        return self._guard.access.may_read(entity["type"]) and not self._guard.hides(entity)

    def _create(self, operation: Operation) -> EntityData:
        self._guard.require("write", operation.type)
        sent = self._schema.with_own_defaults(operation.type, operation.properties | operation.match)
        self._guard.require_properties(operation.type, sent)
        refuse_secrets(self._schema, operation.type, sent, operation.id, operation.type)
        if operation.id and self.draft.get(operation.id):
            raise Conflict(f"the id {operation.id} is in use", rule=ID_IN_USE, fix="update it, or use ensure")
        replaced = self.draft.prior(operation.id) if operation.id else None
        if replaced:
            refuse_masks(self._guard, operation.id, replaced["properties"], sent)
        entity: EntityData = operation.original or {
            "id": operation.id or new_entity_id(operation.type),
            "type": operation.type,
            "properties": self._schema.base.with_defaults(operation.type, sent),
            "created": self._timestamp,
            "updated": self._timestamp,
        }
        self.born[entity["id"]] = entity
        if entity["properties"] is sent:
            self._guard.note_screened(entity)
        self._guard.require_row(self._guard.known_as_own(entity), is_result=True)
        fresh_id = not operation.id
        record = edits.creation(entity, fresh_id=fresh_id)
        if operation.restores:
            record[KEY]["restores"] = operation.restores
            self.draft.restored.add(entity["id"])
        self._put(entity, sent, in_parts(record) if operation.original else [record], fresh_id=fresh_id)
        return _reply(entity, self._guard.show(entity), sent)

    def _ensure(self, operation: Operation) -> EntityData:
        self._guard.require("write", operation.type)
        found = first_match(self.draft, self._guard, operation.type, operation.match)
        if found is None:
            return self._create(operation)
        return ensured(self._guard, found, operation.match)

    def _update(self, operation: Operation) -> EntityData:
        old = self._existing(operation.id)
        sent = operation.properties
        for name in (*sent, *operation.unset):
            self._guard.require("update", old["type"], name)
        if not sent and not operation.unset:
            self._guard.require("write", old["type"])
        self._guard.require_row(old)
        refuse_secrets(self._schema, old["type"], sent)
        self._check_version(old, operation.if_version)
        sent = without_masks(self._guard, old["id"], old["properties"], sent)
        properties = old["properties"] | sent
        for name in operation.unset:
            properties.pop(name, None)
        entity: EntityData = {**old, "properties": properties, "updated": self._timestamp}
        self._guard.require_row(entity, is_result=True)
        refuse_overgrowth(old, entity)
        partial = edits.partial_alteration(old, entity) if operation.may_be_partial else None
        self._put(entity, sent, in_parts(partial or edits.alteration(old, entity, sent)))
        return _reply(entity, self._guard.reveal(entity), sent)

    def _delete(self, operation: Operation) -> Json:
        entity = self._existing(operation.id)
        self._guard.require("write", entity["type"])
        self._guard.require_row(entity)
        self._check_version(entity, operation.if_version)
        self.subjects.setdefault(operation.id, self._step)
        for direction in BOTH_DIRECTIONS:
            for relation in self.draft.relations(operation.id, direction):
                self._unlink(triple_of(relation))
        self.draft.remove(operation.id)
        self.records.append(edits.deletion(entity))
        return {"op": "delete", "id": operation.id}

    def _relate(self, operation: Operation) -> Json:
        triple = self._permitted_triple(operation, may_dangle=operation.dangling)
        refuse_secrets(self._schema, "", operation.properties, *triple)
        relation: RelationData = {
            "from": triple[0],
            "rel": triple[1],
            "to": triple[2],
            "properties": operation.properties,
        }
        stored = self.draft.relation(triple)
        ends = map(self.draft.get, (operation.source, operation.target))
        # Passing over a repeat would tell a caller that can't see the relation what it holds.
        is_hidden = stored and any(map(self._guard.hides, ends))
        shown = stored and self._guard.mask(stored["properties"])
        may_differ = stored is None or is_hidden or not same(operation.properties, shown)
        if stored is None or (operation.properties and may_differ):
            if stored:
                refuse_masks(self._guard, triple[0], stored["properties"], operation.properties)
            self.draft.link(relation)
            self._note_link(triple, edits.linking(stored, relation))
        return {"op": "relate", **relation, "timestamp": self._timestamp}

    def _unrelate(self, operation: Operation) -> Json:
        triple = self._permitted_triple(operation, may_dangle=True)
        if self.draft.relation(triple) is None:
            raise NotFound(f"Relation not found: {' '.join(triple)}")
        return self._unlink(triple) | {"timestamp": self._timestamp}

    def _permitted_triple(self, operation: Operation, *, may_dangle: bool) -> Triple:
        """The relation that an operation names, once the caller's right to both its ends is checked."""
        look_up = self.draft.get if may_dangle else self._existing
        ends = [end for end in map(look_up, (operation.source, operation.target)) if end]
        types = [end["type"] for end in ends]
        if len(types) == 2:
            self._guard.require_link(*types)
        else:
            self._guard.require("write", types[0] if types else ANY_TYPE)
        self._guard.require_linked_rows(ends)
        return operation.source, operation.rel, operation.target

    def _unlink(self, triple: Triple) -> Json:
        record: Record = {"op": "unrelate", "from": triple[0], "rel": triple[1], "to": triple[2]}
        self.draft.unlink(triple)
        self._note_link(triple, record)
        return dict(record)

    def _note_link(self, triple: Triple, record: Record) -> None:
        self.records.append(record)
        self.step_of[triple] = self._step
        self.subjects.setdefault(triple[0], self._step)
        self.subjects.setdefault(triple[2], self._step)

    def _put(self, entity: EntityData, sent: Json, records: list[Record], *, fresh_id: bool = False) -> None:
        self.draft.put(entity, fresh_id=fresh_id)
        self.records += records
        self.step_of[entity["id"]] = self._step
        self.subjects.setdefault(entity["id"], self._step)
        for name in self._schema.refs(entity["type"]):
            if name in sent:
                self._refs += [(self._step, named) for named in ids_in(sent[name])]

    def _existing(self, entity_id: str) -> EntityData:
        entity = self.draft.get(entity_id)
        if entity is None:
            fix = f'label an earlier step with "name": "{entity_id[1:]}"'
            raise not_found(entity_id, fix if entity_id.startswith("$") else None)
        return entity

    def _check_version(self, entity: EntityData, expected: str) -> None:
        if expected:
            # A version is a hash of the content, so guessing at it is a way of reading.
            shown = self._guard.read(self.draft.prior(entity["id"]) or entity)
            if version_of(shown) != expected:
                raise changed_since(entity["id"])


def looked_up(operation: Operation) -> list[object]:
    """The ids, values and triples that an operation looks up."""
    if operation.rel:
        return [operation.source, operation.target, (operation.source, operation.rel, operation.target)]
    return [operation.id, *operation.match.values()]


def refuse_secrets(schema: Schema, type_name: str, sent: Json, *beside: object) -> None:
    """Raise for a forbidden property or a secret, in `sent` or in what would be stored `beside` it."""
    if type_name and (name := schema.forbidden(type_name, sent)):
        raise SchemaViolation(
            f"{type_name} may not hold the property {name}",
            rule="forbidden_properties",
            fix=_KEEP_A_REFERENCE,
        )
    if kind := find_secret([sent, *beside]):
        raise SchemaViolation(
            f"the write holds a secret: {kind}",
            rule="secrets are never stored",
            fix=f"{_KEEP_A_REFERENCE}; ontobus.redact(text) masks secrets in text",
        )


def changed_since(entity_id: str) -> Conflict:
    return Conflict(f"{entity_id} has changed since it was read", fix="read it again and repeat the change")
