"""Operations staged in memory, to be committed all or nothing."""

from collections.abc import Callable, Iterable
from types import TracebackType
from typing import Any, Self

from ontobus.bus.objects import Entity, Relation, creation, ensuring, entity_from, properties_of
from ontobus.bus.reads import Reads
from ontobus.bus.session import Session
from ontobus.bus.visible import not_found
from ontobus.graph.model import kind_of, new_entity_id
from ontobus.graph.operations import text_of
from ontobus.graph.where import Where
from ontobus.support.errors import InvalidInput, NotFound
from ontobus.support.jsontext import Json, plain_copy


class Transaction(Reads):
    """`get` and `ensure` see what is staged; the other reads see only what is committed.

    The commit raises Conflict if an entity that the transaction fetched has changed since.
    """

    def __init__(self, session: Session, commit: Callable[[Json], Json | None]) -> None:
        super().__init__(session)
        self._commit = commit
        self._steps: list[Json] = []
        self._steps_on: dict[str, list[Json]] = {}
        self._expect: dict[str, str | None] = {}
        self._claims: list[str] = []
        self._created: dict[int, Entity] = {}
        self._is_over = False

    def get(self, id: str) -> Entity:
        staged = self._steps_on.get(text_of(id, "the id"), [])
        entity = None
        if not staged or staged[0]["op"] == "update":
            try:
                entity = super().get(id)
            except NotFound:
                self._expect.setdefault(id, None)
                raise
        for step in staged:
            if step["op"] == "delete":
                entity = None
            elif step["op"] != "update":
                entity = Entity(id, step["type"], plain_copy(step["properties"], "properties"))
            elif entity:
                entity.properties |= plain_copy(step["properties"], "properties")
                for name in step["unset"]:
                    entity.properties.pop(name, None)
        if entity is None:
            raise not_found(id)
        return entity

    def create(self, type: Any, properties: Any = None, *, id: str | None = None) -> Entity:
        """The entity has its id at once, and gains its defaults and times at the commit."""
        return self._stage_new({"op": "create", **creation(type, properties, id)})

    def ensure(self, type: Any, match: Any, properties: Any = None) -> Entity:
        """If another caller creates a match first, the commit raises Conflict, and a retry finds theirs."""
        step = {"op": "ensure", **ensuring(type, match, properties)}
        if found := self._staged_match(step) or self._stored_match(step):
            return found
        entity = self._stage_new(step)
        self._claims.append(entity.id)
        return entity

    def update(
        self, id: str, properties: Any = None, *, unset: Iterable[str] = (), if_version: str | None = None
    ) -> None:
        self._stage(update_step(id, properties, unset, if_version))

    def delete(self, id: str, *, if_version: str | None = None) -> None:
        self._stage({"op": "delete", "id": id, "if_version": if_version})

    def relate(self, from_id: str, rel: str, to_id: str, properties: Any = None) -> Relation:
        values = properties_of(properties)
        self._stage({"op": "relate", "from": from_id, "rel": rel, "to": to_id, "properties": values})
        return Relation(from_id, rel, to_id, values)

    def unrelate(self, from_id: str, rel: str, to_id: str) -> None:
        self._stage({"op": "unrelate", "from": from_id, "rel": rel, "to": to_id})

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._is_over = True
        staged = {"plan": self._steps, "expect": self._expect, "claims": self._claims}
        if kind is None and (receipt := self._commit(staged)):
            for number, entity in self._created.items():
                stored = receipt["results"][number]
                entity.properties, entity.created, entity.updated = (
                    stored["properties"],
                    stored["created"],
                    stored["updated"],
                )

    def _fetched(self, entity: Entity) -> Entity:
        self._expect.setdefault(entity.id, entity.version)
        return entity

    def _stage(self, step: Json) -> None:
        self._check_open()
        if "id" in step:
            self._steps_on.setdefault(text_of(step["id"], "the id"), []).append(step)
        self._steps.append(step)

    def _stage_new(self, step: Json) -> Entity:
        if step["id"] is None:
            step["id"] = new_entity_id(step["type"])
        self._stage(step)
        entity = Entity(step["id"], step["type"], plain_copy(step["properties"], "properties"))
        self._created[len(self._steps) - 1] = entity
        return entity

    def _staged_match(self, step: Json) -> Entity | None:
        where = Where.equal_to(step["match"])
        for entity_id, steps in self._steps_on.items():
            sets_a_match = any(
                where.matches(step["match"] | staged["properties"])
                and staged["properties"].keys() & step["match"]
                for staged in steps
                if "properties" in staged
            )
            if sets_a_match and steps[-1]["op"] != "delete":
                entity = self.get(entity_id)
                if kind_of(entity.type) == kind_of(step["type"]) and where.matches(entity.properties):
                    return entity
        return None

    def _stored_match(self, step: Json) -> Entity | None:
        stored, is_readable = self._session.lookup(step["type"], step["match"])
        if stored is None:
            return None
        staged = self._steps_on.get(stored["id"], [])
        if any(
            one["op"] == "delete" or step["match"].keys() & {*one["properties"], *one.get("unset", ())}
            for one in staged
        ):
            return None
        if not is_readable:
            return entity_from(stored, versioned=False)
        return self.get(stored["id"]) if staged else self._fetched(entity_from(stored))

    def _check_open(self) -> None:
        if self._is_over:
            raise InvalidInput(
                "this transaction is over", fix="start a new one with `with skill.transaction()`"
            )


def update_step(entity_id: str, properties: Any, unset: Iterable[str], if_version: str | None) -> Json:
    values = properties_of(properties, only_set=True)
    names = [unset] if isinstance(unset, str) else list(unset)
    return {"op": "update", "id": entity_id, "properties": values, "unset": names, "if_version": if_version}
