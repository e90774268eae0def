"""The schema in force for a workspace. With a warm cache, neither YAML nor pydantic is imported."""

import os
from collections.abc import Callable

from ontobus.graph.schema.definitions import BUILTIN_FILE, Definitions
from ontobus.graph.schema.effective import Schema
from ontobus.support.cache import cached
from ontobus.support.errors import InvalidInput, SchemaViolation, error_to_json
from ontobus.support.files import text_if_any
from ontobus.support.workspace import Workspace

STARTER_SCHEMA = """\
# Every write is checked against this file. `ontobus schema` shows what is in force.
# Add your own types and relations here, or with `ontobus schema-append`:
#
# types:
#   Invoice:
#     required: [number]
#     properties:
#       amount: number
#       status: enum(draft, sent, paid)
#       customer: ref(Person)
#     validate: amount > 0 if amount exists
# relations:
#   bills: {from_types: [Invoice], to_types: [Project], cardinality: many_to_one}

# Enforce the built-in types and relations (Person, Task, blocks, ...). Without this line they only warn.
# A type defined here replaces the built-in of its name.
extends: builtin
"""


def load_schema(workspace: Workspace) -> Schema:
    """Return the schema in force. A file that can't be read gives the built-in vocabulary, and `error`."""
    shown = workspace.shown(workspace.schema)

    def build() -> Definitions:
        return _definitions(lambda: text_if_any(workspace.schema, shown), shown)

    # Only some users may be able to read it, so neither outcome holds for the others.
    if os.path.lexists(workspace.schema) and not os.access(workspace.schema, os.R_OK):
        return Schema(build())
    return Schema(cached(workspace, "schema", [workspace.schema, BUILTIN_FILE], build))


def schema_from_text(text: str, path: str) -> Schema:
    """As `load_schema`, for text. `path` is what messages call it."""
    return Schema(_definitions(lambda: text, path))


def _definitions(text: Callable[[], str], path: str) -> Definitions:
    from ontobus.graph.schema.read_file import read_definitions

    try:
        return read_definitions(text(), path)
    except InvalidInput as error:
        refusal = SchemaViolation(
            f"the schema can't be read: {error.message}",
            path=path,
            line=error.line,
            fix=f"{error.fix or 'correct the file'}; until then every write is refused",
        )
        return {**read_definitions("", path), "error": error_to_json(refusal)}
