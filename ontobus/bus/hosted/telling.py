"""The notice for a turn, from the workspace's own store."""

from contextlib import closing
from pathlib import Path
from typing import Any

from ontobus.bus.inbox.notices import Notice, notice
from ontobus.graph.stores import open_store
from ontobus.registry.policy.loading import load_policy
from ontobus.support.workspace import Workspace


def untold_events(root: str, told: Any) -> Notice:
    workspace = Workspace(Path(root))
    with closing(open_store(workspace, load_policy(workspace).store)) as store:
        return notice(workspace, store, told)
