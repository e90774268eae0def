"""Delete an entity and erase its values from the log, the index and our backups. It can't be undone.

Its id, type and times stay, so that no event is delivered twice. Copies elsewhere, such as in git, stay too.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress

from ontobus.bus.local import LocalSession
from ontobus.bus.session import caller_identity
from ontobus.bus.visible import not_found
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say
from ontobus.cli.progress import progress_bar
from ontobus.registry.wording import counted
from ontobus.support.errors import NotFound


def add_arguments(parser: ArgumentParser) -> None:
    options.add_id(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace = caller.operator_workspace(args)
    with closing(LocalSession(workspace, caller_identity(args.identity), progress=progress_bar)) as session:
        with suppress(NotFound):
            session.commit([{"op": "delete", "id": args.id}])
        records = session.store.purge(args.id) if workspace.exists() or workspace.log.exists() else 0
    if not records:
        raise not_found(args.id)
    if args.json:
        print_json({"id": args.id, "records": records})
    else:
        say(f"Purged {args.id} from {counted(records, 'record')}. Copies in git are not touched.")
