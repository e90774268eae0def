"""Copy the store to PostgreSQL, or back to the file, and verify the copy.

History, provenance, acknowledgements, dead letters and the audit trail all go along. The source is left
as it is. After an interruption, or more writes to the source, run it again: it copies only the rest.
"""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ontobus.bus.session.protocol import skipped_lines_notice
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say, show, tell
from ontobus.cli.progress import progress_bar
from ontobus.graph.migration import Migration, migrate
from ontobus.graph.store import Store
from ontobus.graph.stores import FILE, open_store, store_at
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.skills.registry import load_registry
from ontobus.support.errors import InvalidInput
from ontobus.support.progress import Done
from ontobus.support.wording import counted, some
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--to", dest="target", metavar="URL", required=True, help="postgresql://…, or file")
    parser.add_argument(
        "--from", dest="source", metavar="URL", help="default: the store in use; if that is the target, file"
    )
    # argparse would quote a stray URL, password and all.
    parser.add_argument("stray", nargs="*", help=SUPPRESS)
    options.add_json(parser)


def run(args: Namespace) -> None:
    if args.stray:
        raise InvalidInput(
            "migrate takes a URL only after --to or --from", fix="name the source with --from URL"
        )
    workspace = caller.operator_workspace(args)
    with (
        closing(store_at(workspace, args.target, progress=progress_bar)) as target,
        closing(open_store(workspace, load_policy(workspace).store)) as in_use,
        closing(_source(workspace, args.source, in_use, target)) as source,
    ):
        done = migrate(source, target, _progress)
        watched = sorted(
            {skill.name for skill in load_registry(workspace).active if source.is_dispatching(skill.name)}
        )
    if not done.contents.records:
        tell("warning", f"{source.location} holds no records; check that it is the source you meant")
    if done.unreadable_lines:
        tell("warning", f"{skipped_lines_notice(done.unreadable_lines)}; they stay in {source.location}")
    if watched:
        tell(
            "warning",
            f"a watch is still delivering from {source.location} to {some(watched)}; stop it and run this "
            "again before you switch, or what it delivers from now on will be delivered twice",
        )
    if args.json:
        places = {"from": source.location, "to": target.location}
        print_json(places | done._asdict() | {"contents": done.contents._asdict(), "watched": watched})
        return
    show(_summary(done, source, target))
    if in_use.location != target.location:
        setting = "`store: file`" if args.target.strip() == FILE else "`store:` to that URL"
        say(f"to switch, set {setting} in {workspace.policy.name} (ONTOBUS_STORE overrides it) on every host")


def _source(workspace: Workspace, url: str | None, in_use: Store, target: Store) -> Store:
    if url is None and in_use.location != target.location:
        return in_use
    source = store_at(workspace, FILE if url is None else url, progress=progress_bar)
    if source.location == target.location:
        raise InvalidInput(
            f"{target.location} is both the source and the target", fix="name the source with --from URL"
        )
    return source


def _summary(done: Migration, source: Store, target: Store) -> list[str]:
    held = done.contents
    if done.newer:
        return [
            f"nothing to copy: {target.location} has all {counted(held.records, 'record')} of "
            f"{source.location}, and {done.newer:,} more"
        ]
    parts = [
        counted(held.records, "record"),
        counted(held.entities, "entity", "entities"),
        counted(held.relations, "relation"),
        counted(held.acknowledgements, "acknowledgement"),
        counted(held.dead_letters, "dead letter"),
    ]
    return [
        f"copied {counted(done.copied, 'record')} and the audit trail "
        f"from {source.location} to {target.location}",
        f"verified {', '.join(parts)}",
    ]


@contextmanager
def _progress(title: str, total: int) -> Iterator[Done]:
    """A bar on a terminal; elsewhere, such as in a deployment's log, a line for each tenth."""
    tenths = 0

    def line(done: int) -> None:
        nonlocal tenths
        earlier, tenths = tenths, done * 10 // total
        if tenths != earlier:
            tell("migrate", f"{title}: {done:,} of {counted(total, 'record')}")

    with progress_bar(title, total) as bar:
        yield bar if sys.stderr.isatty() else line
