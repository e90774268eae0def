"""Delete an entity and erase its values from the log, the index and our backups. It can't be undone.

Its id, type and times stay, so that no event is delivered twice. Copies elsewhere, such as in git, stay too.
On PostgreSQL, it also erases them from the log file that a migration left on this host.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from ontobus.bus.api.opening import caller_identity
from ontobus.bus.commit.request import Request
from ontobus.bus.session.local import LocalSession
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say, tell
from ontobus.cli.progress import progress_bar
from ontobus.graph.log.store import LogStore
from ontobus.graph.migration import is_copied
from ontobus.graph.model import not_found
from ontobus.graph.operations import parse_operations
from ontobus.graph.store import Store
from ontobus.support.errors import NotFound, OntobusError
from ontobus.support.wording import counted
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    options.add_graph(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace = caller.operator_workspace(args)
    with closing(LocalSession(workspace, caller_identity(args.identity), progress=progress_bar)) as session:
        _delete(session, args.id)
        is_shared = not isinstance(session.store, LogStore)
        may_hold_it = is_shared or workspace.exists() or workspace.log.exists()
        records = session.store.purge(args.id) if may_hold_it else 0
        in_file = _purge_file_left_behind(workspace, session.store, args.id) if is_shared else 0
    if not records and not in_file:
        raise not_found(args.id)
    if args.json:
        print_json({"id": args.id, "records": records} | ({"file_records": in_file} if is_shared else {}))
        return
    also = f", and from {in_file:,} in {workspace.shown(workspace.log)}" if in_file else ""
    beyond = ", in the server's backups and in other hosts' log files" if is_shared else ""
    say(f"Purged {args.id} from {counted(records, 'record')}{also}. Copies in git{beyond} are not touched.")


def _delete(session: LocalSession, entity_id: str) -> None:
    """Neither a schema rule that needs the entity nor an unreadable schema may keep a secret in the log."""
    request = Request(parse_operations([{"op": "delete", "id": entity_id}]), lenient=True)
    (outcome,) = session.commit_all([request])
    if not isinstance(outcome, OntobusError):
        caller.warn_of(outcome)
    elif not isinstance(outcome, NotFound):
        outcome.step = None
        raise outcome


def _purge_file_left_behind(workspace: Workspace, store: Store, entity_id: str) -> int:
    """Emptied alike, it stays the start of the store's log, so the workspace can still return to it."""
    if not workspace.log.exists():
        return 0
    with closing(LogStore(workspace, progress=progress_bar)) as file:
        if is_copied(file, store):
            return file.purge(entity_id)
        # It may be in use, or another graph in which the id means something else.
        if file.read(lambda view: view.history(entity_id)):
            tell(
                "warning",
                f"{file.location} also has records of {entity_id}, and keeps them, since it holds more than "
                "was migrated; to erase them, run this again with ONTOBUS_STORE=file",
            )
    return 0
