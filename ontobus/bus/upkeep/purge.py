"""Deletes an entity, and erases its values from the store and from every copy that ontobus keeps."""

import re
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from ontobus.bus.commit.request import Request
from ontobus.bus.guarded_store import GuardedStore
from ontobus.graph.archives import count_concerned
from ontobus.graph.log.store import LogStore
from ontobus.graph.migration import is_copied
from ontobus.graph.model import not_found
from ontobus.graph.operations import parse_operations
from ontobus.graph.revision import erasure
from ontobus.graph.stored_view import StoredView
from ontobus.graph.text import content_text, fold
from ontobus.support.errors import NotFound, OntobusError, StoreUnavailable
from ontobus.support.progress import Progress
from ontobus.support.waiting import working_on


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
    try:
        with working_on("purging an entity"):
            return _erase(operator, entity_id, warn, progress)
    except StoreUnavailable as error:
        raise StoreUnavailable(
            f"{entity_id} is deleted, but its values are not yet erased: {error.message}",
            fix="put that right, and purge it again; a log file needs room for a copy of itself",
        ) from None


def preview(operator: GuardedStore, entity_id: str) -> int:
    """How many of the store's records a purge would empty. Raises NotFound if there is none."""
    records = operator.store.read(lambda view: sum(map(erasure(entity_id).concerns, view.records())))
    records += sum(count_concerned(operator.store.archives, erasure(entity_id)).values())
    if not records:
        raise not_found(entity_id)
    return records


def mentions(operator: GuardedStore, entity_id: str) -> list[str]:
    """The other entities whose id or values hold this id as words of their own. A purge leaves those."""
    words = re.compile(rf"(?<!\w){re.escape(fold(entity_id))}(?!\w)")

    def look(view: StoredView) -> list[str]:
        others = (entity for entity in view.entities() if entity["id"] != entity_id)
        return [entity["id"] for entity in others if words.search(content_text(entity))]

    return operator.store.read(look)


def _erase(
    operator: GuardedStore, entity_id: str, warn: Callable[[str], None], progress: Progress | None
) -> Purged:
    workspace, store = operator.workspace, operator.store
    if not isinstance(store, LogStore):
        records = store.rewrite(erasure(entity_id)).records
        purged = Purged(records, _purge_file_left_behind(operator, entity_id, warn, progress))
    elif workspace.exists() or workspace.log.exists():
        purged = Purged(_erase_from_file(store, entity_id, warn), None)
    else:
        raise not_found(entity_id)
    if not purged.records and not purged.file_records:
        raise not_found(entity_id)
    return purged


def _erase_from_file(file: LogStore, entity_id: str, warn: Callable[[str], None]) -> int:
    rewritten = file.rewrite(erasure(entity_id))
    for copy in rewritten.untouched:
        warn(f"{copy} also has records of {entity_id}, and keeps them, since ontobus didn't make that file")
    return rewritten.records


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
            return _erase_from_file(file, entity_id, warn)
        # It may be in use, or another graph in which the id means something else.
        if file.read(lambda view: view.history(entity_id)) or count_concerned(
            file.archives, erasure(entity_id)
        ):
            warn(
                f"{file.location} also has records of {entity_id}, and keeps them, since it holds more than "
                "was migrated; to erase them, run this again with ONTOBUS_STORE=file"
            )
    return 0
