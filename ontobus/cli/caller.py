"""From the common options to a workspace, a session or, for the operator, the store itself."""

import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontobus.bus.api.opening import caller_identity, current_cause, open_session, unhosted_identity
from ontobus.bus.guarded_store import identify, report_refused_identity
from ontobus.bus.sealing import refuse_inside
from ontobus.bus.session.protocol import Session, skipped_lines_notice
from ontobus.cli.output import print_json_list, tell
from ontobus.cli.progress import progress_bar
from ontobus.graph.records import Author
from ontobus.graph.store import Store
from ontobus.graph.stores import open_store
from ontobus.registry.access import Access, resolve
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.errors import ContractViolation, InvalidInput, NotFound, OntobusError
from ontobus.support.hosting import is_hosted
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace

if TYPE_CHECKING:
    from ontobus.bus.commit.request import Receipt
    from ontobus.bus.hosted.calls import HostedCall


def confined(workspace: Workspace, path: str, label: str) -> Path:
    """A path inside the workspace. A relative one starts from the current folder, if that is inside too."""
    if not path.strip():
        raise InvalidInput(f"the {label} is empty")
    here = Path.cwd()
    usual = {workspace.shown(workspace.log), workspace.shown(workspace.schema)}
    start = here if here.is_relative_to(workspace.root) and path not in usual else workspace.root
    named = Path(os.path.abspath(start / os.path.expanduser(path)))
    resolved = Path(os.path.realpath(named))
    for own in (workspace.log, workspace.schema):
        if resolved == Path(os.path.realpath(own)):
            return own
    if not resolved.is_relative_to(workspace.root):
        raise InvalidInput(
            f"the {label} must stay within the workspace {workspace.root}", fix="use --workspace"
        )
    return resolved


@contextmanager
def session(args: Namespace) -> Iterator[Session]:
    workspace = args.workspace
    if getattr(args, "graph", None) is not None:
        workspace = named_workspace(args)
        if not workspace.has_usual_log:
            require_operator(args, workspace, "--graph")
    with closing(open_session(args.identity, workspace, progress=progress_bar)) as opened:
        try:
            yield opened
        except NotFound:
            mention(opened.warnings())
            raise
        mention(opened.warnings())


def apply_step(args: Namespace, step: Json) -> Any:
    """Commit a plan of one step, and give its result."""
    with session(args) as opened:
        try:
            receipt = opened.commit([step], cause=current_cause())
        except OntobusError as error:
            error.step = None
            raise
        warn_of(receipt)
        return receipt["results"][0]


def print_found(
    opened: Session,
    entities: Iterable[Any],
    type_name: str | None,
    where: Any = None,
    order: str | None = None,
) -> None:
    """Print what a read found, and warn if the question looks mistyped."""
    found = print_json_list(entities)
    mention(opened.doubts(type_name, where, order, found=found))


def warn_of(receipt: "Receipt") -> None:
    mention(receipt["warnings"])


def warn_of_stray_seals(workspace: Workspace, effect: str) -> None:
    if load_policy(workspace).sealed:
        from ontobus.bus.sealing.readiness import stray_seals

        mention([f"{effect}; {one.path}:{one.line}: {one.message}" for one in stray_seals(workspace)])


def operator_workspace(args: Namespace) -> Workspace:
    """For the commands that go around the guard."""
    workspace = named_workspace(args)
    require_operator(args, workspace, args.command)
    return workspace


@contextmanager
def operator_store(args: Namespace, *, mention_skipped: bool = True) -> Iterator[tuple[Workspace, Store]]:
    workspace = named_workspace(args)
    what = f"{args.command} --repair" if getattr(args, "repair", False) else args.command
    access = require_operator(args, workspace, what)
    with store_for(workspace, access) as store:
        yield workspace, store
        if mention_skipped and (skipped := store.read(lambda view: view.unreadable())):
            mention([skipped_lines_notice([problem.line for problem in skipped])])


def store_for(workspace: Workspace, access: Access) -> closing[Store]:
    return closing(open_store(workspace, access.store, progress=progress_bar))


def consumers(args: Namespace, names: list[str]) -> tuple[Workspace, Access, list[Access] | None]:
    """The workspace, the caller, and the skills that it asks about: None for all. A skill has only itself."""
    workspace = named_workspace(args)
    refuse_inside(args.command)
    access = _authority(args, workspace)
    named = [resolve(workspace, name) for name in names]
    if any(other.skill != access.skill for other in named):
        require_operator(args, workspace, f"{args.command} for another skill")
    asked_about = named or (None if access.skill is None else [access])
    mention(list(filter(None, map(Access.why_powerless, asked_about or ()))))
    return workspace, access, asked_about


def access_of(args: Namespace, workspace: Workspace) -> Access:
    """Who is calling. Raises ContractViolation for a caller that is refused."""
    if is_hosted():
        return _hosted_call(args, workspace).access
    return identify(workspace, unhosted_identity(workspace, args.identity))


def author(args: Namespace, workspace: Workspace) -> Author:
    """Who is calling, as a record would say."""
    skill = access_of(args, workspace).skill
    if is_hosted():
        return Author(skill, "hosted")
    return Author(skill, "cooperative" if skill else "operator")


def named_workspace(args: Namespace) -> Workspace:
    found = Workspace.find(args.workspace)
    graph, schema = getattr(args, "graph", None), getattr(args, "schema", None)
    return Workspace(
        found.root,
        log=None if graph is None else confined(found, graph, "graph path"),
        schema=None if schema is None else confined(found, schema, "schema path"),
    )


def require_operator(args: Namespace, workspace: Workspace, what: str) -> Access:
    refuse_inside(what)
    access = _authority(args, workspace)
    if access.skill is None:
        return access
    level, fix = "cooperative", "leave it to the operator, who runs it with --as operator"
    if is_hosted():
        level, fix = "hosted", f"ask the user to run this in a terminal: {_operators_line(args, workspace)}"
    report_refused_identity(workspace, access.skill, level)
    raise ContractViolation(f"{access.skill} may not use {what}, which is the operator's alone", fix=fix)


def _authority(args: Namespace, workspace: Workspace) -> Access:
    """The caller's rights. In an agent host, the user's own chat has the operator's for a few commands."""
    if is_hosted():
        call = _hosted_call(args, workspace)
        if call.may_stand_in_for_operator(workspace, args.command, repairs=getattr(args, "repair", False)):
            return resolve(workspace, OPERATOR)
        access = call.access
    else:
        access = identify(workspace, unhosted_identity(workspace, args.identity))
    if getattr(args, "is_old_script", False) and access.may_set_up_schema(workspace, args.command):
        return resolve(workspace, OPERATOR)
    return access


def _hosted_call(args: Namespace, workspace: Workspace) -> "HostedCall":
    from ontobus.bus.hosted.calls import hosted_call

    return hosted_call(workspace, caller_identity(args.identity))


def _operators_line(args: Namespace, workspace: Workspace) -> str:
    """The command as it was typed, for the operator and for any folder."""
    import shlex

    kept = []
    words = iter(args.typed)
    for word in words:
        if word in ("--as", "--workspace"):
            next(words, None)
        elif not word.startswith(("--as=", "--workspace=")):
            kept.append(word)
    return shlex.join(["ontobus", "--as", OPERATOR, "--workspace", str(workspace.root), *kept])


def mention(warnings: list[str]) -> None:
    for warning in warnings:
        tell("warning", warning)
