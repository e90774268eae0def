"""Make a workspace in this folder, or in DIR. Whatever is there already is kept."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ontobus
from ontobus.bus.starting import start_workspace
from ontobus.cli import caller, options
from ontobus.cli.output import print_json, say
from ontobus.registry.policy import DEFAULT_FOLDERS
from ontobus.support.errors import InvalidInput
from ontobus.support.files import replace_file
from ontobus.support.workspace import Workspace

_SKILL = Path(ontobus.__file__).with_name("ontology_skill")
_SKILL_FILES = ("SKILL.md", "scripts/ontology.py")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", help="made if it is missing")
    parser.add_argument(
        "--skill", action="store_true", help="install the `ontology` skill, which teaches an agent"
    )
    parser.add_argument(
        "--force", action="store_true", help="with --skill, replace the installed one, keeping .bak copies"
    )
    options.add_json(parser)


def run(args: Namespace) -> None:
    named = args.folder or args.workspace or os.environ.get("ONTOBUS_WORKSPACE") or "."
    workspace = Workspace(Path(os.path.realpath(os.path.expanduser(named))))
    caller.require_operator(args, workspace, "init")
    skill = _skill_folder(workspace)
    outdated = [name for name in _SKILL_FILES if args.skill and not _is_installed(skill, name)]
    if outdated and os.path.lexists(skill) and not args.force:
        raise InvalidInput(
            f"{workspace.shown(skill)} exists already", fix="add --force to replace it; .bak copies are kept"
        )
    written = []
    # Someone who only swaps the script over a graph in use has not asked for new rules.
    if not workspace.schema.exists() and not (args.skill and workspace.log.exists()):
        start_workspace(workspace)
        written.append(workspace.schema)
    written += [_install(skill, name) for name in outdated]
    if args.json:
        print_json({"workspace": str(workspace.root), "written": list(map(workspace.shown, written))})
        return
    for path in written:
        say(f"wrote {workspace.shown(path)}")
    say(f"The workspace is {workspace.root}. Put skills in skills/, then run `ontobus scan`.")


def _skill_folder(workspace: Workspace) -> Path:
    folders = [workspace.root / home / "ontology" for home in DEFAULT_FOLDERS]
    return next(filter(os.path.lexists, folders), folders[0])


def _is_installed(skill: Path, name: str) -> bool:
    return (skill / name).is_file() and (skill / name).read_bytes() == (_SKILL / name).read_bytes()


def _install(skill: Path, name: str) -> Path:
    target = skill / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        backup = target.with_name(f"{target.name}.bak")
        while backup.exists():
            backup = backup.with_name(f"{backup.name}.bak")
        replace_file(backup, target.read_bytes())
    replace_file(target, (_SKILL / name).read_bytes())
    if target.suffix == ".py":
        target.chmod(target.stat().st_mode | 0o111)
    return target
