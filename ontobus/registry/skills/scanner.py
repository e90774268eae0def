"""Finding skill files under folders, and reading those that changed since the last scan."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ontobus.contracts.skillfile import SkillFile, skill_file_from_cache
from ontobus.registry.skills.globs import ENVIRONMENT_MARKS, SKIPPED_FOLDERS, Folders
from ontobus.support.cache import DAMAGED, T, read_cache, write_cache
from ontobus.support.files import Signature, is_settled, signature, stat_signature
from ontobus.support.findings import Finding
from ontobus.support.workspace import Workspace

SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".go", ".ps1")

FolderId = tuple[int, int]


class Found(NamedTuple):
    """A skill's file. `rank` is its skills folder's place in the search."""

    file: str
    rank: int
    folder_id: FolderId
    is_alone: bool = False
    """Whether its folder holds nothing else."""


class Scan(NamedTuple):
    """The skill files found and what they say, with the signature of each file and folder looked at."""

    skills: list[tuple[Found, SkillFile]]
    findings: list[Finding]
    signatures: dict[str, Signature]
    root_signatures: dict[str, Signature]
    """Those of the skills folders themselves, and of whatever decided a glob's matches."""


def folder_id(stat: os.stat_result) -> FolderId:
    return stat.st_dev, stat.st_ino


def scan(workspace: Workspace, folders: Folders, *, remember: bool = True) -> Scan:
    """Find and read the skills in those folders. Without `remember`, the usual scan's cache stays."""
    memory = Memory(read_cache(workspace, "scan"))
    walk = _Walk(workspace, memory)
    for rank, folder in enumerate(folders.paths):
        walk.search(folder, rank)
    walk.found.sort(key=lambda found: (found.rank, found.file))
    skills = [
        (found, _read(workspace, found.file, walk.signatures[found.file], memory)) for found in walk.found
    ]
    if remember and memory.has_changed:
        write_cache(workspace, "scan", memory.kept)
    return Scan(skills, walk.findings, walk.signatures, folders.signatures)


def find_skills(workspace: Workspace, folders: Sequence[str]) -> list[Found]:
    """The skill files under those folders, none of which is read."""
    walk = _Walk(workspace, Memory(None))
    for rank, folder in enumerate(folders):
        walk.search(folder, rank)
    return walk.found


class Memory:
    """What the last scan learnt of each path, good for as long as the path keeps its signature."""

    def __init__(self, stored: Any) -> None:
        self._stored = stored if isinstance(stored, dict) else {}
        self._has_learnt = False
        self.kept: dict[str, Any] = {}

    @property
    def has_changed(self) -> bool:
        return self._has_learnt or len(self.kept) != len(self._stored)

    def recall(self, path: str, known: Signature, decode: Callable[[Any], T]) -> T | None:
        try:
            stored_signature, fields = entry = self._stored[path]
            if not known or stored_signature != known:
                return None
            value = decode(fields)
        except DAMAGED:
            return None
        self.kept[path] = entry
        return value

    def keep_the_rest(self) -> None:
        """Keep what is known of the paths that nobody asked about, for as long as they exist."""
        for path in self._stored.keys() - self.kept.keys():
            if os.path.exists(path):
                self.kept[path] = self._stored[path]

    def learn(self, path: str, known: Signature, value: T) -> T:
        self.kept[path] = known, value
        self._has_learnt = True
        return value


class _Listing(NamedTuple):
    """The names in one folder that matter."""

    skill_file: str | None
    folders: list[str]
    links: list[str]
    size: int


def _list(folder: str) -> _Listing:
    with os.scandir(folder) as listed:
        entries = {entry.name: entry for entry in listed}
    # Any case will do, and SKILL.md sorts before its other spellings.
    skill_file = min((name for name in entries if name.lower() == "skill.md"), default=None)
    listing = _Listing(skill_file, [], [], len(entries))
    is_environment = not ENVIRONMENT_MARKS.isdisjoint(entries) or folder.endswith(f"{os.sep}venv")
    if is_environment and not skill_file:
        return listing
    for name in sorted(entries.keys() - SKIPPED_FOLDERS - {skill_file or ""}):
        if entries[name].is_dir(follow_symlinks=False):
            listing.folders.append(name)
        elif entries[name].is_symlink():
            listing.links.append(name)
    return listing


class _Walk:
    """A search for skill files that enters each real folder once, whatever links lead to it."""

    def __init__(self, workspace: Workspace, memory: Memory) -> None:
        self.found: list[Found] = []
        self.findings: list[Finding] = []
        self.signatures: dict[str, Signature] = {}
        self._workspace = workspace
        self._memory = memory
        self._seen: set[FolderId] = set()
        self._above: set[FolderId] = set()
        self._pending: deque[str] = deque()

    def search(self, root: str, rank: int) -> None:
        self.signatures[root] = signature(root)
        if not os.path.lexists(root):
            return
        # A link to a folder above the root is a loop too, and would drag in everything beside it.
        self._above = set()
        for parent in Path(os.path.realpath(root)).parents:
            with suppress(OSError):
                self._above.add(folder_id(parent.stat()))
        self._pending.append(root)
        while self._pending:
            folder = self._pending.popleft()
            try:
                self._visit(folder, rank)
            except OSError as error:
                message = f"can't look for skills in this folder: {error.strerror}"
                path = self._workspace.shown(folder)
                self.findings.append(Finding("unreadable-file", "error", path, 1, message))

    def _visit(self, folder: str, rank: int) -> None:
        """Note one folder's files, and queue its folders."""
        stat = os.stat(folder)
        identity = folder_id(stat)
        if identity in self._seen or identity in self._above:
            return
        self._seen.add(identity)
        known = self.signatures[folder] = stat_signature(stat) if is_settled(stat) else []
        listing = self._memory.recall(folder, known, _Listing._make)
        listing = listing or self._memory.learn(folder, known, _list(folder))
        inside = folder.removesuffix(os.sep) + os.sep
        if listing.skill_file:
            file = inside + listing.skill_file
            self.signatures[file] = signature(file)
            self.found.append(Found(file, rank, identity, listing.size == 1))
        for name in listing.folders:
            self._pending.appendleft(inside + name)
        # Links go to the back, so that a folder reached both ways is known by its real path.
        for name in listing.links:
            if os.path.isdir(inside + name):
                self._pending.append(inside + name)


def _read(workspace: Workspace, file: str, known: Signature, memory: Memory) -> SkillFile:
    if skill := memory.recall(file, known, skill_file_from_cache):
        return skill
    from ontobus.contracts.reader import read_skill_file

    skill = read_skill_file(file, workspace.shown(file))
    # Whether a file can be read depends on who asks, and when.
    is_unreadable = skill.findings and skill.findings[0].rule == "unreadable-file"
    return skill if is_unreadable else memory.learn(file, known, skill)
