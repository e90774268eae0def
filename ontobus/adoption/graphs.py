"""Importing stray graphs and moving their folders aside, and moving them back."""

import os
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ontobus.adoption.agenda import Agenda
from ontobus.adoption.journal import Journal
from ontobus.adoption.leftovers import Leftovers
from ontobus.bus.session.local import LocalSession
from ontobus.bus.upkeep.importing import amounts, import_graph
from ontobus.graph.stores import FILE, store_url
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.skills.skill import OPERATOR
from ontobus.registry.skills.users import User
from ontobus.support.errors import InvalidInput
from ontobus.support.files import replace_file
from ontobus.support.jsontext import Json
from ontobus.support.progress import Progress
from ontobus.support.wording import some
from ontobus.support.workspace import FORWARDING_FILE, Workspace


def import_strays(agenda: Agenda, journal: Journal, leftovers: Leftovers, progress: Progress) -> None:
    workspace = agenda.workspace
    for log in leftovers.backups:
        message = "this begins as the workspace's own log does, so it is taken for a backup and left alone"
        agenda.warn("stray-graph", log, message, "info")
    for log in (*leftovers.strays, *leftovers.blanks):
        try:
            with open(log, "rb") as source:
                summary = import_from(workspace, source, progress, dry_run=True, revives=False)
        except InvalidInput as error:
            agenda.warn("stray-graph", log, f"this graph is left alone: {error.message}")
            continue
        aside = free_name(log.parent)
        what = f"import {amounts(summary)}, and rename its folder to {aside.name}"
        agenda.add("import-graph", log, what, writes=log.parent)
        _warn_of_rest(agenda, log, summary, workspace.shown(aside))
        agenda.then(partial(_take_in, agenda, journal, log, aside, progress))


def import_old_log(agenda: Agenda, progress: Progress) -> None:
    """Where the store is a database, import the log that the old script has gone on writing to."""
    workspace = agenda.workspace
    if not (agenda.has("replace-script") and workspace.log.is_file() and _is_in_database(workspace)):
        return

    def take_in(*, dry_run: bool) -> Json:
        with open(workspace.log, "rb") as source:
            return import_from(workspace, source, progress, dry_run=dry_run, revives=False)

    try:
        summary = take_in(dry_run=True)
    except InvalidInput as error:
        agenda.warn("not-imported", workspace.log, f"this log is left alone: {error.message}")
        return
    _warn_of_rest(agenda, workspace.log, summary, workspace.shown(workspace.log))
    if summary["entities"] or summary["relations"]:
        what = f"import into the database {amounts(summary)} that only this file has"
        agenda.add_reading("import-log", workspace.log, what)
        agenda.then(partial(take_in, dry_run=False))


def warn_of_database(agenda: Agenda) -> None:
    if agenda.has("restore-file") and _is_in_database(agenda.workspace):
        message = (
            "the old script reads only this file, and what was written since is in the database; "
            "`ontobus export` prints it"
        )
        agenda.warn("log-left-behind", agenda.workspace.log, message)


def _is_in_database(workspace: Workspace) -> bool:
    return store_url(workspace, load_policy(workspace).store).strip() != FILE


def restore_strays(agenda: Agenda, journal: Journal) -> None:
    workspace = agenda.workspace
    for origin, aside in reversed(journal.moved_folders):
        folder = workspace.root / origin
        agenda.then(partial(_stop_forwarding, folder))
        if not (workspace.root / aside).is_dir():
            continue
        is_taken = any(action.path == origin for action in agenda.actions)
        if is_taken or (os.path.lexists(folder) and not _is_our_link(folder)):
            agenda.warn("changed-since", aside, f"this stays where it is, since {origin} exists again")
            continue
        what = f"move the graph back as it was; what was written since is in {workspace.shown(workspace.log)}"
        agenda.add("restore-graph", folder, what)
        agenda.then(partial((workspace.root / aside).rename, folder))


def import_from(
    workspace: Workspace, source: BinaryIO, progress: Progress, *, dry_run: bool, revives: bool
) -> Json:
    with closing(LocalSession(workspace, OPERATOR, progress=progress)) as session:
        return import_graph(session, source, dry_run=dry_run, progress=progress, revives=revives)


def link_for_scripts_beside(agenda: Agenda, users: list[User]) -> None:
    """Leave a link where a stray graph was, if a script may find that graph by its own place."""
    workspace = agenda.workspace
    for action in [action for action in agenda.actions if action.action == "import-graph"]:
        folder = (workspace.root / action.path).parent
        beside = {
            script: user.use.rewrites_log
            for user in users
            for script in user.use.log_scripts
            if Path(script).is_relative_to(folder.parents[1])
        }
        # Through a link, one that rewrites its log would overwrite everyone's.
        if any(beside.values()):
            for script in sorted(beside):
                agenda.warn(
                    "opens-log", script, f"if this opens {action.path}, point it at {workspace.log} instead"
                )
        elif beside:
            scripts = some(sorted(map(workspace.shown, beside)))
            agenda.add("link-graph", folder, f"link this to the workspace's graph, for {scripts}")
            agenda.then(partial(_link, agenda, folder))


def _link(agenda: Agenda, folder: Path) -> None:
    workspace = agenda.workspace
    _forward(workspace, folder)
    try:
        folder.symlink_to(_way(workspace, folder.parent, workspace.data), target_is_directory=True)
    except OSError as error:
        message = f"no link was made ({error.strerror}); point the scripts that open it at {workspace.log}"
        agenda.warn("opens-log", folder, message)


def _take_in(agenda: Agenda, journal: Journal, log: Path, aside: Path, progress: Progress) -> None:
    workspace = agenda.workspace
    with open(log, "rb") as source:
        summary = import_from(workspace, source, progress, dry_run=False, revives=False)
    # The plan could not tell where one stray graph differs from another.
    _warn_of_rest(agenda, log, summary, workspace.shown(aside))
    move = workspace.shown(log.parent), workspace.shown(aside)
    if move not in journal.moved_folders:
        journal.moved_folders.append(move)
        journal.save(workspace)
    if not log.is_relative_to(workspace.root):
        # Or whoever starts the script there again would find no workspace, and begin an empty graph.
        _forward(workspace, log.parent)
    log.parent.rename(aside)


def _forward(workspace: Workspace, data_folder: Path) -> None:
    way = _way(workspace, data_folder.parents[1], workspace.root)
    replace_file(_forwarding_file(data_folder), os.fsencode(way) + b"\n")


def _way(workspace: Workspace, start: Path, target: Path) -> str:
    """Relative inside the workspace, so that it can move."""
    return os.path.relpath(target, start) if start.is_relative_to(workspace.root) else str(target)


def _stop_forwarding(data_folder: Path) -> None:
    if _is_our_link(data_folder):
        data_folder.unlink()
    _forwarding_file(data_folder).unlink(missing_ok=True)


def _is_our_link(data_folder: Path) -> bool:
    return data_folder.is_symlink() and _forwarding_file(data_folder).exists()


def _forwarding_file(data_folder: Path) -> Path:
    return data_folder.parents[1] / FORWARDING_FILE


def _warn_of_rest(agenda: Agenda, log: Path, summary: Json, aside: str) -> None:
    """Name what the import leaves behind."""
    reasons = {
        "the workspace has deleted, or has other values for": summary["kept"],
        "secrets are left out:": summary["refused"],
        "these lines can't be read:": list(map(str, summary["unreadable_lines"])),
    }
    for reason, names in reasons.items():
        if names:
            agenda.warn("not-imported", log, f"{reason} {some(names, 5)}; the originals stay in {aside}")


def free_name(folder: Path) -> Path:
    """Return where a stray graph's folder is moved to."""
    aside = folder.with_name(f"{folder.name}.imported")
    while os.path.lexists(aside):
        aside = aside.with_name(f"{aside.name}.imported")
    return aside
