"""What the checks need of the schema: the names of its types, and whether it can be read."""

from typing import TYPE_CHECKING, Any, NamedTuple

from ontobus.contracts.skillfile import error_finding
from ontobus.support.cache import cached, is_withheld
from ontobus.support.findings import Finding
from ontobus.support.workspace import Workspace

if TYPE_CHECKING:
    from ontobus.graph.schema import Schema


class Vocabulary(NamedTuple):
    """The names of the schema's types, and why it can't be read, if it can't."""

    type_names: list[str]
    fault: Finding | None


def load_vocabulary(workspace: Workspace) -> Vocabulary:
    """Return the schema's vocabulary. While that is cached, the schema's code is not loaded."""
    if is_withheld(workspace.schema):
        return _vocabulary(workspace)
    return cached(workspace, "vocabulary", [workspace.schema], lambda: _vocabulary(workspace), _from_cache)


def _from_cache(stored: Any) -> Vocabulary:
    type_names, fault = stored
    return Vocabulary(list(type_names), fault and Finding._make(fault))


def _vocabulary(workspace: Workspace) -> Vocabulary:
    schema = schema_of(workspace)
    fault = error_finding("invalid-schema", schema.error, "") if schema.error else None
    return Vocabulary(list(schema.type_names), fault)


def schema_of(workspace: Workspace) -> "Schema":
    """Return the whole schema. Its code is imported only here, since most scans need none of it."""
    from ontobus.graph.schema import load_schema

    return load_schema(workspace)
