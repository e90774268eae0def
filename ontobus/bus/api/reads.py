"""The reads that a connection and a transaction have in common."""

from typing import Any

from ontobus.bus.api.objects import Entity, Related, entity_from
from ontobus.bus.api.payloads import optional_type_name
from ontobus.bus.session.protocol import Session


class Reads:
    """Reading through a session. A transaction fills in the two hooks, to note what it has acted on."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self, id: str) -> Entity:
        """The entity. Raises NotFound, or ContractViolation for a type that the caller may not read."""
        self._before_reading()
        return self._fetched(entity_from(self._session.get(id)))

    def query(
        self,
        type: Any = None,
        where: dict[str, Any] | None = None,
        *,
        limit: int | None = None,
        offset: int = 0,
        order: str | None = None,
    ) -> list[Entity]:
        """The matching entities, of every readable type if none is given. Oldest first, or by `order`."""
        self._before_reading()
        found = self._session.query(optional_type_name(type), where, limit, offset, order)
        return [self._fetched(entity_from(entity)) for entity in found]

    def related(
        self, id: str, rel: str | None = None, direction: str = "outgoing", *, depth: int | None = None
    ) -> list[Related]:
        """The entities that relations link to this one. `direction` is outgoing, incoming or both."""
        self._before_reading()
        found = []
        for link in self._session.related(id, rel, direction, depth):
            entity = self._fetched(entity_from(link["entity"]))
            found.append(Related(link["relation"], link["direction"], entity, link.get("depth", 1)))
        return found

    def search(self, text: str, type: Any = None, *, limit: int | None = None) -> list[Entity]:
        """The entities that hold every word of `text`, whole or as part of a longer one."""
        self._before_reading()
        found = self._session.search(text, optional_type_name(type), limit)
        return [self._fetched(entity_from(entity)) for entity in found]

    def _before_reading(self) -> None:
        pass

    def _fetched(self, entity: Entity) -> Entity:
        return entity
