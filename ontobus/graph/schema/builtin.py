"""The built-in vocabulary, compiled to JSON so that it can be had without YAML or pydantic.

builtin.yaml is the source. After changing it, run `make builtin-schema`.
"""

import json
from pathlib import Path

from ontobus.graph.schema.definitions import Definitions, Origin

SOURCE_FILE = Path(__file__).with_name("builtin.yaml")
COMPILED_FILE = SOURCE_FILE.with_suffix(".json")
_EXTENDS = "extends: builtin"


def builtin_definitions(extended_at: Origin | None = None) -> Definitions:
    """Return a new copy of the vocabulary. It only warns, unless a schema's `extends` is its origin."""
    origin = Origin(enforcement="warn", path=None, line=None, builtin=True, message=None)
    if extended_at:
        origin = {**extended_at, "builtin": True}
    definitions: Definitions = json.loads(
        COMPILED_FILE.read_bytes(), object_hook=lambda part: origin if part.get("builtin") is True else part
    )
    definitions["extends_builtin"] = extended_at is not None
    return definitions


def builtin_alone(text: str, path: str) -> Definitions | None:
    """Return the definitions of a schema file that has at most comments and `extends`; else None."""
    lines = text.split("\n")
    said = [line for line in lines if line and not (line.startswith("#") and line.isprintable())]
    if not said:
        return builtin_definitions()
    if said != [_EXTENDS]:
        return None
    line = lines.index(_EXTENDS) + 1
    return builtin_definitions(Origin(enforcement="block", path=path, line=line, builtin=True, message=None))
