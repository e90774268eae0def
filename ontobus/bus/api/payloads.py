"""What a skill hands to the Python API, as names, mappings or pydantic models, turned into a plan's steps."""

from collections.abc import Iterable
from typing import Any

from ontobus.bus.api.objects import Entity
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, object_of


def type_name(named: Any) -> str:
    """A pydantic model, or its class, stands for the type of the class's name."""
    if isinstance(named, str):
        return named
    if not hasattr(named, "model_dump"):
        raise InvalidInput(f"a type must be a name or a pydantic model, not {type(named).__name__}")
    return (named if isinstance(named, type) else type(named)).__name__


def optional_type_name(named: Any) -> str | None:
    return None if named is None else type_name(named)


def properties_of(given: Any, *, only_set: bool = False) -> Json:
    """A mapping's or a model's values. A model's unset None is an absent property."""
    if isinstance(given, dict) or not hasattr(given, "model_dump"):
        return object_of({} if given is None else given, "properties")
    dumped = given.model_dump(mode="json", by_alias=True, exclude_unset=only_set)
    return {name: value for name, value in dumped.items() if value is not None or only_set}


def creation(named: Any, properties: Any, entity_id: str | None) -> Json:
    """The `type`, `properties` and `id` of a step, from a name and a mapping, a model, or a model's class."""
    name = type_name(named)
    values = properties_of(properties)
    if isinstance(named, str):
        return {"type": name, "properties": values, "id": entity_id}
    if isinstance(named, type):
        model: Any = Entity(entity_id or name, name, values).as_model(named)
        values = {key: value for key, value in properties_of(model).items() if key != "id"}
        return {"type": name, "properties": values, "id": entity_id or None}
    values = properties_of(named) | values
    own_id = values.pop("id", None)
    return {"type": name, "properties": values, "id": entity_id or own_id}


def ensuring(named: Any, match: Any, properties: Any) -> Json:
    """As `creation`, with `match`. Beside a model, `match` may list the fields that identify it."""
    if isinstance(match, list | tuple) and not isinstance(named, str | type):
        values = properties_of(named)
        for name in match:
            if name == "id" or name not in values:
                fix = "use get and create for an id" if name == "id" else "match on a field that has a value"
                raise InvalidInput(f"ensure can't match this {type_name(named)} on {name}", fix=fix)
        match = {name: values[name] for name in match}
    match = properties_of(match)
    return creation(named, properties_of(properties) | match, None) | {"match": match}


def update_step(entity_id: str, properties: Any, unset: Iterable[str], if_version: str | None) -> Json:
    values = properties_of(properties, only_set=True)
    if not isinstance(properties, dict) and values.get("id") == entity_id:
        del values["id"]
    names = [unset] if isinstance(unset, str) else list(unset)
    return {"op": "update", "id": entity_id, "properties": values, "unset": names, "if_version": if_version}
