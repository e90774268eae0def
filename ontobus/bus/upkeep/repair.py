"""Brings a log file that other programs have written, or that was damaged, into canonical form."""

from ontobus.graph.log.store import LogStore
from ontobus.graph.revision import UNCHANGED, Rewritten
from ontobus.graph.store import Store
from ontobus.support.waiting import working_on
from ontobus.support.workspace import Workspace


def repair(workspace: Workspace, store: Store) -> Rewritten | None:
    """Rewrite the log, and keep the old one. None if there is no file: a database holds only our records."""
    if isinstance(store, LogStore) and workspace.log.exists():
        with working_on("repairing the log"):
            return store.rewrite(UNCHANGED)
    return None
