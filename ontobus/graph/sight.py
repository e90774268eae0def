"""Which entities of a type a right reaches, and which of their properties."""

from typing import NamedTuple

from ontobus.graph.model import EntityData, kind_of
from ontobus.graph.where import Where
from ontobus.support.jsontext import Json


class Sight(NamedTuple):
    """A part of one type. By default, all of it."""

    names: tuple[str, ...] | None = None
    """The only properties that it takes in. None for all."""
    denied: tuple[str, ...] = ()
    """Casefolded, the properties that it leaves out all the same."""
    rows: Where = Where()
    own: bool = False
    """Whether it takes in only the entities that the skill created."""

    def shows_name(self, name: str) -> bool:
        is_named = self.names is None or name in self.names
        return is_named and not (self.denied and kind_of(name) in self.denied)

    def values_in(self, properties: Json) -> Json:
        names = self.names
        if names is not None and not self.denied:
            return {name: value for name, value in properties.items() if name in names}
        return {name: value for name, value in properties.items() if self.shows_name(name)}

    def part_of(self, entity: EntityData) -> EntityData:
        """The same object if no property is hidden. Else it lacks `updated`, which a hidden one moves."""
        if self.names is None and not self.denied:
            return entity
        return {
            "id": entity["id"],
            "type": entity["type"],
            "properties": self.values_in(entity["properties"]),
            "created": entity["created"],
            "updated": None,
        }


WHOLE = Sight()
