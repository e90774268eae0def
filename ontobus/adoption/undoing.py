"""Taking adoption back: its own edits, and no later ones. The graph keeps all that it holds."""

from functools import partial
from pathlib import Path

from ontobus.adoption import graphs, memory_entries, memory_files, scripts
from ontobus.adoption.agenda import Agenda
from ontobus.adoption.hosts import unwire_hosts
from ontobus.adoption.journal import Journal, journal_file
from ontobus.adoption.settings import changed_keys, edit_settings, reverted
from ontobus.hosts.wiring.record import delete_with_folder
from ontobus.registry.editing.settings import changed_text, settings_in
from ontobus.support.files import replace_file
from ontobus.support.wording import some
from ontobus.support.workspace import Workspace


def plan_undoing(agenda: Agenda, journal: Journal) -> None:
    """Fill the agenda, changing nothing. Each step can be taken again, if a run is cut short."""
    workspace = agenda.workspace
    if not journal_file(workspace).exists():
        return
    unchanged = journal.unchanged_files(workspace)
    memory_files.export_memories(agenda, journal)
    for file in (workspace.policy, workspace.schema):
        if file not in unchanged:
            _revert_keys(agenda, journal, file)
    if workspace.lock in journal.edited_files(workspace).keys() - unchanged.keys():
        message = "this has changed since, and stays; `ontobus approve` renews it, or you can delete it"
        agenda.warn("changed-since", workspace.lock, message)
    # The entries first, since unwiring takes our marker out of them, and deletes only a file that is empty.
    memory_entries.restore_entries(agenda, journal)
    unwire_hosts(agenda, journal)
    scripts.restore_scripts(agenda, journal)
    graphs.restore_strays(agenda, journal)
    for file, content in unchanged.items():
        agenda.add("restore-file", file, "delete it" if content is None else "put it back as it was")
        agenda.then(partial(_put_back, file, content))
    agenda.then(partial(_delete_if_emptied, journal, workspace))
    graphs.warn_of_database(agenda)
    agenda.add("forget", journal_file(workspace), "delete the record of what `adopt` changed")
    agenda.then(partial(delete_with_folder, journal_file(workspace)))


def _revert_keys(agenda: Agenda, journal: Journal, file: Path) -> None:
    """Take our edits out of a file that someone else has changed too."""
    workspace = agenda.workspace
    edits = [edit for edit in journal.settings if edit.file == workspace.shown(file)]
    if not edits or not file.exists():
        return
    change = partial(reverted, edits=edits)
    changed_text(workspace, file, change)
    current = settings_in(workspace, file)
    keys = changed_keys(current, change(current))
    if keys:
        agenda.add("restore-keys", file, f"take our edits out of {some(keys)}; later ones stay")
        agenda.then(partial(edit_settings, workspace, file, change))


def _delete_if_emptied(journal: Journal, workspace: Workspace) -> None:
    """Delete a policy that adoption made, if it says nothing now and holds no comment."""
    original = journal.edited_files(workspace).get(workspace.policy)
    if original and original.content is None and workspace.policy.read_bytes().strip() in (b"", b"{}"):
        workspace.policy.unlink()


def _put_back(file: Path, content: bytes | None) -> None:
    if content is None:
        file.unlink(missing_ok=True)
    else:
        replace_file(file, content)
