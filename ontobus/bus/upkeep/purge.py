"""Deletes an entity, and erases its values from the store and from every copy that ontobus keeps."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from ontobus.bus.commit.request import Request
from ontobus.bus.guarded_store import GuardedStore
from ontobus.graph.log.store import LogStore
from ontobus.graph.migration import is_copied
from ontobus.graph.model import not_found
from ontobus.graph.operations import parse_operations
from ontobus.graph.revision import erasure
from ontobus.support.errors import NotFound, OntobusError
from ontobus.support.progress import Progress


class Purged(NamedTuple):
    """How many records held the entity's values."""

    records: int
    file_records: int | None
    """Those in the log file that a migration left on this host. None where the file is the store."""


def purge(
    operator: GuardedStore, entity_id: str, *, warn: Callable[[str], None], progress: Progress | None = None
) -> Purged:
    """Erase an entity for good. Raises NotFound if no record ever held it."""
    for warning in _delete(operator, entity_id):
        warn(warning)
    workspace, store = operator.workspace, operator.store
    if not isinstance(store, LogStore):
        records = store.rewrite(erasure(entity_id)).records
        purged = Purged(records, _purge_file_left_behind(operator, entity_id, warn, progress))
    elif workspace.exists() or workspace.log.exists():
        purged = Purged(store.rewrite(erasure(entity_id)).records, None)
    else:
        raise not_found(entity_id)
    if not purged.records and not purged.file_records:
        raise not_found(entity_id)
    return purged


def _delete(operator: GuardedStore, entity_id: str) -> list[str]:
    """Delete the entity if it is still there, and return the warnings.

    Neither a schema rule that needs the entity nor an unreadable schema may keep a secret in the log.
    """
    request = Request(parse_operations([{"op": "delete", "id": entity_id}]), lenient=True)
    try:
        return operator.commit_one(request)["warnings"]
    except NotFound:
        return []
    except OntobusError as error:
        error.step = None
        raise


def _purge_file_left_behind(
    operator: GuardedStore, entity_id: str, warn: Callable[[str], None], progress: Progress | None
) -> int:
    """Erase the entity from a log file that was migrated, and return how many records held it.

    Emptied alike, the file stays the start of the store's log, so the workspace can still return to it.
    """
    if not operator.workspace.log.exists():
        return 0
    with closing(LogStore(operator.workspace, progress=progress)) as file:
        if is_copied(file, operator.store):
            return file.rewrite(erasure(entity_id)).records
        # It may be in use, or another graph in which the id means something else.
        if file.read(lambda view: view.history(entity_id)):
            warn(
                f"{file.location} also has records of {entity_id}, and keeps them, since it holds more than "
                "was migrated; to erase them, run this again with ONTOBUS_STORE=file"
            )
    return 0
