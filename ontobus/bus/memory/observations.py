"""An entity's properties as a label and a list of observations, and back."""

from ontobus.graph.model import OBSERVATIONS, EntityData, stored_observations
from ontobus.graph.text import value_text
from ontobus.support.jsontext import Json

LABELS = ("name", "title")


def label_of(entity: EntityData) -> str:
    """An entity's name, else its title, else its id. Several entities may share a label."""
    field = _label_field(entity["properties"])
    return entity["id"] if field is None else str(entity["properties"][field])


def observations_of(entity: EntityData) -> list[str]:
    return [*_property_lines(entity).values(), *map(value_text, stored_observations(entity["properties"]))]


def with_observations(entity: EntityData, seen: EntityData, wanted: list[str]) -> Json:
    """The `properties` and `unset` of an update that leaves the entity with just these observations.

    `seen` is the entity as the caller sees it. What that lacks stays.
    """
    lines = _property_lines(seen)
    stored = {value_text(item): item for item in stored_observations(entity["properties"])}
    kept = [stored.get(text, text) for text in wanted if text in stored or text not in lines.values()]
    properties: Json = {} if kept == stored_observations(entity["properties"]) else {OBSERVATIONS: kept}
    unset = []
    for name in (name for name, line in lines.items() if line not in wanted):
        whole, shown = entity["properties"][name], seen["properties"][name]
        if whole == shown:
            unset.append(name)
        else:
            properties[name] = [item for item in whole if item not in shown]
    return {"properties": properties, "unset": unset}


def _label_field(properties: Json) -> str | None:
    for field in LABELS:
        value = properties.get(field)
        if isinstance(value, str) and value.strip():
            return field
    return None


def _property_lines(entity: EntityData) -> dict[str, str]:
    shown_apart = (_label_field(entity["properties"]), OBSERVATIONS)
    return {
        name: f"{name}: {value_text(value)}"
        for name, value in entity["properties"].items()
        if name not in shown_apart and value is not None
    }
