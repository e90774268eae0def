"""Choosing a workspace's store."""

import os

from ontobus.graph.log.store import LogStore
from ontobus.graph.store import Store
from ontobus.graph.tables.projection import Progress
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import Workspace


def open_store(workspace: Workspace, url: str | None, *, progress: Progress | None = None) -> Store:
    """`url` is the policy's `store`, which ONTOBUS_STORE overrides. Nothing is touched until first use."""
    url = os.environ.get("ONTOBUS_STORE") or url
    if not url or url == "file" or workspace.log != workspace.data / "graph.jsonl":
        return LogStore(workspace, progress=progress)
    raise InvalidInput("the store must be `file` or a postgresql:// URL")
