"""Make a workspace in this folder, or in DIR. Whatever is there already is kept.

--host also wires it into an agent host, so that contracts bind the skills that run there: the hooks or the
plugin, an MCP entry, the `ontology` skill, and the host's skill folders in ontobus.yaml. Run it again after
the workspace or ontobus has moved.
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ontobus.adoption.leftovers import leftover_findings
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say, tell
from ontobus.cli.render.findings import findings_json
from ontobus.graph.new_workspace import prepare_for_git, start_workspace
from ontobus.hosts.wiring import hosts, skill
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.record import Record
from ontobus.registry.skills.host_folders import HOSTS
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", help="made if it is missing")
    parser.add_argument(
        "--skill", action="store_true", help="install the `ontology` skill, which teaches an agent"
    )
    parser.add_argument("--host", metavar="HOST", choices=HOSTS, help=f"wire it into {', '.join(HOSTS)}")
    parser.add_argument("--remove", action="store_true", help="with --host, take that wiring out again")
    parser.add_argument(
        "--force",
        action="store_true",
        help="with --skill or --host, replace another `ontology` skill, keeping .bak copies",
    )
    options.add_json(parser)


def run(args: Namespace) -> None:
    named = args.folder or args.workspace or os.environ.get("ONTOBUS_WORKSPACE") or "."
    workspace = Workspace.at(Path(os.path.realpath(os.path.expanduser(named))))
    if args.remove and (not args.host or args.skill):
        raise InvalidInput("--remove goes with --host, and not with --skill", fix="use --host HOST --remove")
    caller.require_operator(args, workspace, "init --host" if args.host else "init")
    if args.remove:
        _unwire(args, Workspace.find(workspace.root))
        return
    told = set()
    if args.host:
        told = {finding.path for finding in _wire(args, workspace).findings}
    else:
        _start(args, workspace)
    for finding in leftover_findings(workspace):
        if finding.path not in told:
            tell("warning", finding.located)


def _start(args: Namespace, workspace: Workspace) -> None:
    edits = Edits(workspace, Record())
    folders = skill.folders_for_workspace(workspace) if args.skill else []
    for folder in list(folders):
        if script := skill.other_program_in(folder):
            if folders == [folder]:
                fix = "rename that skill's folder, and run this again"
                raise InvalidInput(skill.OTHER_PROGRAM, path=workspace.shown(script), fix=fix)
            tell("warning", f"{workspace.shown(script)}: {skill.OTHER_PROGRAM}")
            folders.remove(folder)
            continue
        if skill.is_foreign(edits, folder) and not args.force:
            raise InvalidInput(
                f"{workspace.shown(folder)} exists already",
                fix="add --force to replace it; .bak copies are kept",
            )
        skill.install(edits, folder)
    edits.check()
    written = []
    if _needs_schema(args, workspace):
        start_workspace(workspace)
        written.append(workspace.schema)
    written += prepare_for_git(workspace)
    edits.apply()
    written += [path for path in edits.written() if path.suffix != ".bak"]
    if args.json:
        result = {"workspace": str(workspace.root), "written": list(map(workspace.shown, written))}
        print_json(result | ({"skills": list(map(workspace.shown, folders))} if folders else {}))
        return
    for path in written:
        say(f"wrote {workspace.shown(path)}")
    home = "skills"
    if folders:
        say(f"The `ontology` skill is in {' and '.join(map(workspace.shown, folders))}.")
        home = workspace.shown(folders[0].parent)
    say(f"The workspace is {workspace.root}. Put skills in {home}/, then run `ontobus scan`.")


def _wire(args: Namespace, workspace: Workspace) -> Edits:
    edits = hosts.wire(workspace, args.host, force=args.force, start=_needs_schema(args, workspace))
    if edits.changes:
        summary = f"{workspace.root} is wired into {args.host}. {hosts.MODULES[args.host].NEXT_STEP}"
    else:
        summary = f"Nothing changed: {workspace.root} is wired into {args.host} already."
    _report(args, edits, summary)
    return edits


def _unwire(args: Namespace, workspace: Workspace) -> None:
    edits = hosts.unwire(workspace, args.host)
    if edits.changes:
        summary = f"{workspace.root} is no longer wired into {args.host}; its graph stays. Restart the host."
    else:
        summary = f"Nothing changed: {workspace.root} is not wired into {args.host}."
    _report(args, edits, summary)


def _needs_schema(args: Namespace, workspace: Workspace) -> bool:
    """Return whether to write the starter schema. Adding a host to a graph in use asks for no new rules."""
    return not workspace.schema.exists() and not ((args.skill or args.host) and workspace.log.exists())


def _report(args: Namespace, edits: Edits, summary: str) -> None:
    shown = edits.workspace.shown
    if args.json:
        deleted = edits.deleted()
        print_json(
            {
                "workspace": str(edits.workspace.root),
                "host": args.host,
                "written": [shown(path) for path in edits.changes if path not in deleted],
                "removed": list(map(shown, deleted)),
                "changes": {shown(path): whats for path, whats in edits.changes.items()},
                "findings": findings_json(edits.findings),
            }
        )
        return
    for path, whats in edits.changes.items():
        say(f"{shown(path)}: {'; '.join(whats)}")
    for finding in edits.findings:
        tell("warning", finding.located)
    say(summary)
