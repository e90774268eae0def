"""Reads a call's arguments as models send them.

Models fill the optional arguments that they mean to leave out with null, "", [], {} or 0, and send a list,
an object, a number or a flag as JSON text. The tool's schema says what each value should have been.
"""

from typing import Any

from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, parse_json

_KINDS: dict[str, list[type]] = {
    "array": [list],
    "object": [dict],
    "integer": [int, float],
    "boolean": [bool],
}


def as_meant(value: Any, schema: Json, what: str) -> Any:
    """Return a value with its JSON text parsed and its fillers left out. What still misfits is unchanged."""
    kind = schema["type"]
    if isinstance(value, str) and kind in _KINDS:
        value = _parsed(value, kind, what)
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)  # To JSON Schema 5.0 is an integer, and some clients have no other.
    if kind == "array" and isinstance(value, list) and schema["items"]["type"] != "string":
        return [as_meant(item, schema["items"], f"{what}[{place}]") for place, item in enumerate(value)]
    if "properties" in schema and isinstance(value, dict):
        return fields_as_meant(value, schema, f"{what}.")
    return value


def fields_as_meant(fields: Json, schema: Json, prefix: str = "") -> Json:
    """Return an object's fields as meant. One that the schema doesn't name is unchanged."""
    meant = {}
    for name, value in fields.items():
        if name in schema["properties"]:
            field = schema["properties"][name]
            value = as_meant(value, field, prefix + name)
            is_zero = field["type"] == "integer" and type(value) is int and value == 0
            if name not in schema.get("required", ()) and (is_zero or is_blank(value)):
                continue
        meant[name] = value
    return meant


def is_blank(value: Any) -> bool:
    """Whether a value is null, white space, or an empty list or object."""
    if isinstance(value, str):
        return not value.strip()
    return value in (None, [], {})


def _parsed(text: str, kind: str, what: str) -> Any:
    """Return the JSON in a text if it is null or of this kind, and otherwise the text."""
    try:
        value = parse_json(text, f"{what}, which came as text,")
    except InvalidInput:
        if text.lstrip().startswith(("[", "{")):
            raise
        return text
    if value is None or type(value) in _KINDS[kind]:
        return value
    return text
