"""The schema in force for a workspace. With a warm cache, neither YAML nor pydantic is imported."""

from collections.abc import Callable

from ontobus.graph.schema.builtin import COMPILED_FILE, builtin_alone, builtin_definitions
from ontobus.graph.schema.definitions import Definitions
from ontobus.graph.schema.effective import Schema
from ontobus.support.cache import cached, is_withheld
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

    if is_withheld(workspace.schema):
        return Schema(build())
    return Schema(cached(workspace, "schema", [workspace.schema, COMPILED_FILE], build))


def schema_from_text(text: str, path: str) -> Schema:
    """As `load_schema`, for text. `path` is what messages call it."""
    return Schema(_definitions(lambda: text, path))


def _definitions(text: Callable[[], str], path: str) -> Definitions:
    try:
        return _parsed(text(), path)
    except InvalidInput as error:
        refusal = SchemaViolation(
            f"the schema can't be read: {error.message}",
            path=path,
            line=error.line,
            fix=f"{error.fix or 'correct the file'}; until then every write is refused",
        )
        return {**builtin_definitions(), "error": error_to_json(refusal)}


def _parsed(text: str, path: str) -> Definitions:
    definitions = builtin_alone(text, path)
    if definitions is not None:
        return definitions
    from ontobus.graph.schema.read_file import read_definitions  # It loads pydantic.

    return read_definitions(text, path)
