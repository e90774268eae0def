"""Installing the `ontology` skill where it is looked for, and taking it out again."""

import glob
import hashlib
import os
import shlex
from collections.abc import Iterable
from pathlib import Path

import ontobus
from ontobus.contracts.reader import read_skill_file
from ontobus.hosts.wiring.edits import Edits
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.policy.policy import DEFAULT_FOLDERS
from ontobus.registry.skills.host_folders import host_folders
from ontobus.registry.skills.old_script import Script, kind_of_script
from ontobus.support.workspace import Workspace

HOMES = {"claude-code": ".claude/skills", "openclaw": "skills", "opencode": ".agents/skills"}
"""Where the skill goes for each host."""
OTHER_PROGRAM = "this is not the old ontology.py but some other program, so its skill is left alone"

_SHIPPED = Path(ontobus.__file__).with_name("ontology_skill")
_MANUAL = "SKILL.md"
_SCRIPT = "scripts/ontology.py"
_RELEASED = {
    _MANUAL: {
        "6bbf47e016e3a99738d6db90cf884669dc34d77cfb485b20ad5ad67465ae2f3a",
        "8197a2021a27936e707e53ee20f02037152f73fb2536ec4cd478940812a465ba",
    },
    _SCRIPT: {
        "04d519ff42c02779b4e3d752b578d54cbc7d3ed5ae6e80fa443602df164887f9",
        "02e5fccc0c58a7b9ae3b7444b9208ec70f91dd058d551cc524122ed3266ce125",
    },
}
"""The skill's files, each with the SHA-256 of every released version."""
_SIGNS = {
    "claude-code": (".claude", "CLAUDE.md", ".mcp.json"),
    "openclaw": (".openclaw", ".clawhub", "SOUL.md"),
    "opencode": (".opencode", "opencode.json", "opencode.jsonc"),
}
_WHAT = "the ontology skill"


def folders_for_workspace(workspace: Workspace) -> list[Path]:
    """Where `init --skill` installs: where it is already, and wherever else a host in use needs it."""
    root = workspace.root
    searched = [home for home in _homes(root, load_policy(workspace).skills) if home.is_relative_to(root)]
    folders = _copies([*searched, *_homes(root, DEFAULT_FOLDERS)])
    is_installed = bool(folders)
    served = []
    for host in hosts_with_signs(root):
        loaded = [home for home in _homes(root, host_folders(host)) if home.is_relative_to(root)]
        served += loaded
        if not any(folder.parent in loaded for folder in folders):
            folders.append(next(filter(Path.is_dir, loaded), root / HOMES[host]) / "ontology")
    in_use = [home for home in searched if home.is_dir()]
    if not folders:
        candidates = in_use or searched or [root / DEFAULT_FOLDERS[0]]
        return [candidates[0] / "ontology"]
    if not is_installed and in_use and in_use[0] not in served:
        # Some host that leaves no sign of itself loads these.
        folders.append(in_use[0] / "ontology")
    return _distinct(folders)


def hosts_with_signs(root: Path) -> list[str]:
    """The hosts that have left a file of their own in the folder."""
    return [host for host, signs in _SIGNS.items() if any((root / sign).exists() for sign in signs)]


def manual_beside(script: Path) -> Path | None:
    """The SKILL.md that goes with a script, if that is the script of a skill named `ontology`."""
    manual = script.parent.parent / _MANUAL
    if not script.match(_SCRIPT) or not manual.is_file():
        return None
    return manual if read_skill_file(str(manual), str(manual)).name.casefold() == "ontology" else None


def other_program_in(folder: Path) -> Path | None:
    """The folder's ontology.py, if that is neither the old script nor ours. It is never replaced."""
    script = folder / _SCRIPT
    return script if script.exists() and kind_of_script(script) is Script.OTHER else None


def copies_for_host(workspace: Workspace, host: str) -> list[Path]:
    """The skills named `ontology` that the host loads."""
    return _copies(_homes(workspace.root, host_folders(host)))


def is_foreign(edits: Edits, folder: Path) -> bool:
    """Whether the folder holds something other than a release of our skill."""
    present = [name for name in _RELEASED if edits.read(folder / name) is not None]
    if not present:
        is_empty = folder.is_dir() and not any(folder.iterdir())
        return os.path.lexists(folder) and not is_empty
    return not all(is_ours(edits, folder / name) for name in present)


def is_ours(edits: Edits, file: Path) -> bool:
    """Whether a SKILL.md or a script is as we ship it, or as a release did."""
    name = _shipped_name(file)
    content = (edits.read(file) or b"").replace(b"\r\n", b"\n")
    return content == (_SHIPPED / name).read_bytes() or hashlib.sha256(content).hexdigest() in _RELEASED[name]


def install(edits: Edits, folder: Path) -> None:
    """Bring the folder up to date."""
    for name in _RELEASED:
        install_file(edits, folder / name)


def install_file(edits: Edits, target: Path) -> None:
    """Bring a SKILL.md or a script up to date, keeping a .bak copy of one that is not ours."""
    name = _shipped_name(target)
    old, shipped = edits.read(target), (_SHIPPED / name).read_bytes()
    if old is not None and not is_ours(edits, target):
        backup = target.with_name(f"{target.name}.bak")
        # A run that was cut short may have made the copy already.
        noted = edits.record.backups.get(edits.workspace.shown(target))
        while os.path.lexists(backup) and (
            edits.workspace.shown(backup) != noted or edits.read(backup) != old
        ):
            backup = backup.with_name(f"{backup.name}.bak")
        edits.write(backup, old, mode=target.stat().st_mode & 0o777)
        edits.note(backup, "kept a copy of the old file")
        edits.record.backups[edits.workspace.shown(target)] = edits.workspace.shown(backup)
    edits.put_file(target, shipped, _WHAT)
    if name == _SCRIPT and edits.read(target) != old:
        edits.write(target, shipped, mode=(0o644 if old is None else target.stat().st_mode) | 0o111)


def put_back(edits: Edits, target: Path, backup: Path) -> None:
    """Undo `install_file` from the copy that it kept."""
    edits.write(target, edits.read(backup) or b"", mode=backup.stat().st_mode & 0o777)
    edits.note(target, "put back the old file")
    edits.take_file(backup, "the copy")


def wire(edits: Edits, host: str, *, force: bool) -> None:
    """See that the host loads our skill. Another's skill outside the workspace is never replaced."""
    root = edits.workspace.root
    copies = copies_for_host(edits.workspace, host)
    usable = [folder for folder in copies if folder.is_relative_to(root) or not is_foreign(edits, folder)]
    usable = usable or [root / HOMES[host] / "ontology"]
    for folder in _distinct([*copies, *usable]):
        if is_foreign(edits, folder) and not (force and folder in usable and not other_program_in(folder)):
            _warn_of(edits, folder, host)
        else:
            install(edits, folder)
    edits.record.skills = list(map(edits.workspace.shown, usable))


def unwire(edits: Edits, needed: Iterable[str]) -> None:
    """Take out the copies that wiring installed, but for those that other hosts need."""
    root, record = edits.workspace.root, edits.record
    kept = {os.path.realpath(root / folder) for folder in needed}
    for file in dict.fromkeys([*record.made, *record.backups]):
        name = next((name for name in _RELEASED if file.endswith(f"/{name}")), None)
        if name is None:
            continue
        if os.path.realpath(root / file.removesuffix(name)) in kept or not is_ours(edits, root / file):
            continue
        if file in record.backups and edits.read(root / record.backups[file]) is not None:
            put_back(edits, root / file, root / record.backups[file])
        elif file in record.made:
            edits.take_file(root / file, _WHAT)


def files_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in _RELEASED]


def _warn_of(edits: Edits, folder: Path, host: str) -> None:
    fix = f"`ontobus init --host {host} --force` replaces it, keeping .bak copies"
    if not folder.is_relative_to(edits.workspace.root):
        fix = f"it lies outside the workspace, so move {shlex.quote(str(folder))} away yourself"
    if script := other_program_in(folder):
        edits.warn("foreign-ontology-skill", script, OTHER_PROGRAM)
    elif edits.read(folder / _SCRIPT) is None or is_ours(edits, folder / _SCRIPT):
        edits.warn("foreign-ontology-skill", folder, f"this `ontology` skill is not as we ship it; {fix}")
    else:
        message = f"this is the old ontology script, which bypasses every contract; {fix}"
        edits.warn("foreign-ontology-skill", folder / _SCRIPT, message)


def _shipped_name(file: Path) -> str:
    return _MANUAL if file.suffix == ".md" else _SCRIPT


def _homes(root: Path, spelled: Iterable[str]) -> list[Path]:
    """The folders that entries of the policy's `skills` name. A pattern would name other people's plugins."""
    plain = [os.path.expanduser(folder) for folder in spelled if not glob.has_magic(folder)]
    return [Path(os.path.normpath(root / folder)) for folder in plain]


def _copies(homes: list[Path]) -> list[Path]:
    """The `ontology` skill in each home. It may also lie in `ontology-1.0.4` or `OWNER/ontology`."""
    found = []
    for home in homes:
        if os.path.lexists(home / "ontology"):
            found.append(home / "ontology")
            continue
        scripts = [*home.glob(f"*ontology*/{_SCRIPT}"), *home.glob(f"*/ontology/{_SCRIPT}")]
        found += [script.parent.parent for script in sorted(scripts) if manual_beside(script)]
    return _distinct(found)


def _distinct(folders: list[Path]) -> list[Path]:
    """Each folder once, though links may lead to it by several ways."""
    by_target: dict[str, Path] = {}
    for folder in folders:
        by_target.setdefault(os.path.realpath(folder), folder)
    return list(by_target.values())
