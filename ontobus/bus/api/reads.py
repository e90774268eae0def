"""The reads that a connection and a transaction have in common."""

from typing import Any

from ontobus.bus.api.objects import Entity, Related, entity_from
from ontobus.bus.api.payloads import optional_type_name
from ontobus.bus.session.protocol import Session


class Reads:
    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self, id: str) -> Entity:
        """Raises NotFound, or ContractViolation for an entity of a type that the caller may not read."""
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
        """In order of creation, unless `order` names a property. With no type, every readable one."""
        self._before_reading()
        found = self._session.query(optional_type_name(type), where, limit, offset, order)
        return [self._fetched(entity_from(entity)) for entity in found]

    def related(
        self, id: str, rel: str | None = None, direction: str = "outgoing", *, depth: int | None = None
    ) -> list[Related]:
        """`direction` is outgoing, incoming or both."""
        self._before_reading()
        return [
            Related(
                link["relation"],
                link["direction"],
                self._fetched(entity_from(link["entity"])),
                link.get("depth", 1),
            )
            for link in self._session.related(id, rel, direction, depth)
        ]

    def search(self, text: str, type: Any = None, *, limit: int | None = None) -> list[Entity]:
        """The entities that hold every word of `text`, whole or as part of a longer one."""
        self._before_reading()
        found = self._session.search(text, optional_type_name(type), limit)
        return [self._fetched(entity_from(entity)) for entity in found]

    def _before_reading(self) -> None:
        pass

    def _fetched(self, entity: Entity) -> Entity:
        return entity
