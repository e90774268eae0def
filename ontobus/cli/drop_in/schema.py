"""The old script's functions on the schema."""

from argparse import Namespace
from contextlib import closing
from typing import Any

from ontobus.bus.api.opening import open_session
from ontobus.bus.api.warning_log import PROCESS_LOG
from ontobus.cli.drop_in.paths import (
    DEFAULT_GRAPH_PATH,
    DEFAULT_SCHEMA_PATH,
    AnyPath,
    workspace_of_log,
    workspace_of_schema,
)
from ontobus.registry.access import Access
from ontobus.support.files import text_if_any
from ontobus.support.jsontext import Json, plain_copy
from ontobus.support.workspace import Workspace


def load_schema(schema_path: AnyPath = DEFAULT_SCHEMA_PATH) -> Any:
    """Return what the schema file holds; an empty mapping if there is none."""
    from ontobus.support.yamltext import parse_yaml

    workspace = workspace_of_schema(schema_path)
    shown = workspace.shown(workspace.schema)
    return parse_yaml(text_if_any(workspace.schema, shown), path=shown).data or {}


def merge_schema(base: Json, incoming: Json | None) -> Json:
    """Merge `incoming` into `base`, and return that. Mappings merge deeply, and lists gain new items."""
    for key, addition in (incoming or {}).items():
        match base.get(key), addition:
            case dict(inner), dict():
                merge_schema(inner, addition)
            case list(items), list():
                base[key] = [*items, *(item for item in addition if item not in items)]
            case _:
                base[key] = addition
    return base


def append_schema(schema_path: AnyPath, incoming: Json | None) -> Json:
    """Merge a fragment into the schema file, and return all that it then holds."""
    from ontobus.graph.schema import append

    workspace = workspace_of_schema(schema_path)
    _require_operator(workspace, "schema-append")
    merged = append.append_schema(workspace, plain_copy(incoming or {}, "the fragment"))
    PROCESS_LOG.tell(merged.warnings)
    return merged.data


def write_schema(schema_path: AnyPath, schema: Json) -> None:
    """Make the schema file hold just this. Comments on what stays are kept."""
    from ontobus.graph.schema import append

    workspace = workspace_of_schema(schema_path)
    _require_operator(workspace, "write_schema")
    PROCESS_LOG.tell(append.replace_schema(workspace, plain_copy(schema, "the schema")).warnings)


def validate_graph(
    graph_path: AnyPath = DEFAULT_GRAPH_PATH, schema_path: AnyPath = DEFAULT_SCHEMA_PATH
) -> list[str]:
    """Return a sentence for each way in which the stored data breaks the schema."""
    from ontobus.cli.caller import store_for
    from ontobus.graph import schema as schemas
    from ontobus.graph.schema.violation import errors_and_warnings

    of_log = workspace_of_log(graph_path)
    workspace = Workspace(of_log.root, log=of_log.log, schema=workspace_of_schema(schema_path).schema)
    if checked := violations_for_skill(None, workspace):
        PROCESS_LOG.tell(checked[1])
        return checked[0]
    access = _require_operator(workspace, "validate")
    schema = schemas.load_schema(workspace)
    if schema.error:
        raise schema.error
    with store_for(workspace, access) as store:
        violations = store.read(lambda view: list(schemas.check_graph(schema, view)))
    errors, warnings = errors_and_warnings(violations)
    PROCESS_LOG.tell(warnings)
    return errors


def violations_for_skill(identity: str | None, workspace: Workspace) -> tuple[list[str], list[str]] | None:
    """Return the errors and warnings that a skill gets from the script's `validate`. None for the operator.

    Scripts often end with that, and must not fail for having become a skill's.
    """
    if not (workspace.has_usual_log and workspace.has_usual_schema):
        return None
    with closing(open_session(identity, workspace)) as session:
        skill = session.describe()["skill"]
        if skill is None:
            return None
        errors, warnings = session.violations()
        return errors, [*warnings, f"only what {skill} may read whole was checked"]


def _require_operator(workspace: Workspace, command: str) -> Access:
    from ontobus.cli.caller import require_operator

    in_a_terminal = ["validate"] if command == "validate" else ["schema-append", "--file", "FRAGMENT"]
    return require_operator(
        Namespace(identity=None, command=command, is_old_script=True, typed=in_a_terminal), workspace, command
    )
