"""Making a workspace."""

import os
import shutil
from pathlib import Path

from ontobus.graph.git_files import declare_ignored, declare_union_merge
from ontobus.graph.schema import STARTER_SCHEMA
from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import replace_file, sync_folder
from ontobus.support.workspace import Workspace


def start_workspace(workspace: Workspace) -> None:
    """Make the data folder with a schema that enforces the built-in vocabulary. Keeps whatever is there."""
    try:
        if not workspace.data.exists():
            _make_whole(workspace)
        elif not workspace.schema.exists():
            replace_file(workspace.schema, STARTER_SCHEMA.encode())
    except OSError as error:
        raise StoreUnavailable(f"can't make the workspace {workspace.root}: {error.strerror}") from None


def notice_of_new(workspace: Workspace) -> str:
    """What to tell a caller whose command made a workspace in passing, perhaps from the wrong folder."""
    return f"no workspace was found, so a new one was made in {workspace.root}"


def prepare_for_git(workspace: Workspace) -> dict[Path, str]:
    """Have git merge the log and the audit trail by union, and ignore the log's backups.

    Returns each file that changed, with what that did.
    """
    changed = {}
    try:
        if attributes := declare_union_merge(workspace.data):
            changed[attributes] = "let git merge the log and the audit trail"
        if ignore := declare_ignored(workspace.data):
            changed[ignore] = "let git ignore the log's backups and rejected lines"
    except OSError as error:
        raise StoreUnavailable(
            f"can't write .gitattributes and .gitignore in {workspace.data}: {error.strerror}"
        ) from None
    return changed


def _make_whole(workspace: Workspace) -> None:
    """Make the folder by a rename, so that a racing first write never finds it without its schema."""
    draft = workspace.data.with_name(f".ontology-{os.urandom(4).hex()}")
    draft.mkdir(parents=True)
    try:
        replace_file(draft / "schema.yaml", STARTER_SCHEMA.encode())
        draft.rename(workspace.data)
        sync_folder(workspace.data.parent)
        sync_folder(workspace.root)
    except OSError:
        shutil.rmtree(draft)
        if not workspace.data.is_dir():
            raise
