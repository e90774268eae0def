"""Validated files kept as JSON, because importing YAML and pydantic costs more than most commands' work."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ontobus.support.files import make_unversioned_folder, replace_file, signature
from ontobus.support.jsontext import compact
from ontobus.support.version import __version__
from ontobus.support.workspace import Workspace


def read_cache(workspace: Workspace, name: str) -> Any:
    """What this version stored under a name; None if it is missing or damaged."""
    try:
        with open(workspace.derived / f"{name}.json", "rb") as file:
            version, value = json.loads(file.read())
    except (OSError, ValueError, TypeError, RecursionError):
        return None
    return value if version == __version__ else None


def write_cache(workspace: Workspace, name: str, value: Any) -> None:
    """Does nothing where the workspace is read-only or not made yet."""
    with suppress(OSError):
        make_unversioned_folder(workspace.derived)
        replace_file(
            workspace.derived / f"{name}.json", compact([__version__, value]).encode(), durable=False
        )


def cached(workspace: Workspace, name: str, sources: list[Path], build: Callable[[], Any]) -> Any:
    """The JSON value that `build` gives, built again only when one of `sources` has changed."""

    def current_key() -> list[Any]:
        return [[str(source), signature(source)] for source in sources]

    key = current_key()
    stored = read_cache(workspace, name)
    if isinstance(stored, dict) and stored.get("key") == key and "value" in stored:
        return stored["value"]
    value = build()
    # A file that appeared meanwhile must not be remembered under the key of its absence.
    if current_key() == key:
        write_cache(workspace, name, {"key": key, "value": value})
    return value
