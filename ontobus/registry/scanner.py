"""Finding skill files under folders, and reading those that changed since the last scan."""

import os
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ontobus.contracts.skillfile import SkillFile, skill_file_from_cache
from ontobus.registry.caching import DAMAGED
from ontobus.support.cache import read_cache, write_cache
from ontobus.support.files import Signature, is_settled, signature, stat_signature
from ontobus.support.findings import Finding
from ontobus.support.workspace import Workspace

_SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", ".venv", "site-packages", "__pycache__", "__MACOSX"}
)
SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".go", ".ps1")

FolderId = tuple[int, int]


class Found(NamedTuple):
    """`rank` is the place of its skills folder in the search order. `scripts` lie in its own folder."""

    file: str
    rank: int
    folder_id: FolderId
    scripts: list[str]


class Scan(NamedTuple):
    """`signatures` covers each file and folder that the scan looked at."""

    skills: list[tuple[Found, SkillFile]]
    findings: list[Finding]
    signatures: dict[str, Signature]


def folder_id(stat: os.stat_result) -> FolderId:
    return stat.st_dev, stat.st_ino


def _choose_skill_file(names: Sequence[str]) -> str | None:
    """Among one folder's files. Any case will do, and SKILL.md sorts before its other spellings."""
    return min((name for name in names if name.lower() == "skill.md"), default=None)


def scan(workspace: Workspace, folders: Sequence[str], *, remember: bool = True) -> Scan:
    """`folders` are absolute. `remember` is false for a scan that shouldn't replace the usual one's cache."""
    walk = _Walk(workspace)
    for rank, folder in enumerate(folders):
        walk.search(folder, rank)
    walk.found.sort(key=lambda found: (found.rank, found.file))
    return Scan(_read_all(workspace, walk, remember), walk.findings, walk.signatures)


class _Walk:
    def __init__(self, workspace: Workspace) -> None:
        self.found: list[Found] = []
        self.findings: list[Finding] = []
        self.signatures: dict[str, Signature] = {}
        self._workspace = workspace
        self._seen: set[FolderId] = set()
        self._above: set[FolderId] = set()
        # Links go to the back, so that a folder reached both ways is known by its real path.
        self._pending: deque[tuple[str, list[str]]] = deque()

    def search(self, root: str, rank: int) -> None:
        self.signatures[root] = signature(root)
        if not os.path.lexists(root):
            return
        # A link to a folder above the root is a loop too, and would drag in everything beside it.
        self._above = set()
        for parent in Path(os.path.realpath(root)).parents:
            with suppress(OSError):
                self._above.add(folder_id(parent.stat()))
        self._pending.append((root, []))
        while self._pending:
            folder, scripts = self._pending.popleft()
            try:
                self._visit(folder, rank, scripts)
            except OSError as error:
                message = f"can't look for skills in this folder: {error.strerror}"
                self.findings.append(
                    Finding("unreadable-file", "error", self._workspace.shown(folder), 1, message)
                )

    def _visit(self, folder: str, rank: int, scripts: list[str]) -> None:
        stat = os.stat(folder)
        identity = folder_id(stat)
        if identity in self._seen or identity in self._above:
            return
        self._seen.add(identity)
        self.signatures[folder] = stat_signature(stat) if is_settled(stat) else []
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        names = sorted(entries)
        if skill_file := _choose_skill_file(names):
            scripts = []
            file = entries.pop(skill_file).path
            self.signatures[file] = signature(file)
            self.found.append(Found(file, rank, identity, scripts))
        elif "pyvenv.cfg" in entries or "conda-meta" in entries or folder.endswith(f"{os.sep}venv"):
            return
        for name in names:
            if name == skill_file or name in _SKIPPED_FOLDERS:
                continue
            entry = entries[name]
            if entry.is_dir(follow_symlinks=False):
                self._pending.appendleft((entry.path, scripts))
            elif entry.is_symlink() and os.path.isdir(entry.path):
                self._pending.append((entry.path, scripts))
            elif name.endswith(SCRIPT_ENDINGS):
                scripts.append(entry.path)


def _read_all(workspace: Workspace, walk: _Walk, remember: bool) -> list[tuple[Found, SkillFile]]:
    stored = read_cache(workspace, "scan")
    kept = {}
    skills = []
    changed = False
    for found in walk.found:
        known = walk.signatures[found.file]
        try:
            stored_signature, fields = stored[found.file]
            skill = skill_file_from_cache(fields) if stored_signature == known else None
        except DAMAGED:
            skill = None
        is_new = skill is None
        if skill is None:
            from ontobus.contracts.reader import read_skill_file

            skill = read_skill_file(found.file, workspace.shown(found.file))
        # Whether a file can be read depends on who asks, and when.
        if not (skill.findings and skill.findings[0].rule == "unreadable-file"):
            kept[found.file] = (known, skill)
            changed |= is_new
        skills.append((found, skill))
    if remember and (changed or (isinstance(stored, dict) and len(stored) != len(kept))):
        write_cache(workspace, "scan", kept)
    return skills
