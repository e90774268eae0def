"""Listing the files that may show a use of the graph: a skill's own, or a workspace's loose scripts."""

import os
import re
from collections import deque

from ontobus.inference.sources import language_of
from ontobus.registry.skills.globs import ENVIRONMENT_MARKS, SKIPPED_FOLDERS
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.support.workspace import POLICY_NAME, Workspace

_TESTS = frozenset({"tests", "test", "__tests__"})
_CACHES = frozenset({".cache", ".tox", ".nox", ".npm", ".next", ".mypy_cache", ".ruff_cache", ".Trash"})
_SKIPPED = SKIPPED_FOLDERS | _TESTS | _CACHES
_NOT_SOURCE = re.compile(
    r"^test_.*\.py$|_test\.py$|\.(?:test|spec|min|d)\.\w+$|^changelog\.md$", re.IGNORECASE
)
_OTHER_OWNERS = frozenset({"skill.md", POLICY_NAME, *ENVIRONMENT_MARKS})
"""A folder that holds one of these is another skill, another workspace or an environment."""


class SkillSources:
    """Lists the files of a registry's skills. A folder that the scan saw to be bare is not listed again."""

    def __init__(self, registry: Registry) -> None:
        self._skipped = {str(registry.workspace.data)}
        self._lone = {found.file for found, _ in registry.scan.skills if found.is_alone}

    def of(self, skill: Skill) -> list[str]:
        """Return a skill's SKILL.md, then its other Markdown and its scripts, but not a nested skill's.

        A program has only its one file.
        """
        if skill.file in self._lone or skill.is_program:
            return [skill.file]
        others = _files_under(skill.owned_path, follows_links=True, skipped=self._skipped)
        return [skill.file, *(file for file in others if file != skill.file)]


def loose_scripts(workspace: Workspace, skill_folders: set[str]) -> list[str]:
    """Return the workspace's scripts that lie in no skill's folder. Links to folders are not followed."""
    files = _files_under(
        str(workspace.root), follows_links=False, skipped={str(workspace.data), *skill_folders}
    )
    return [file for file in files if language_of(file) != "markdown"]


def _files_under(top: str, *, follows_links: bool, skipped: set[str]) -> list[str]:
    files = []
    linked: set[str] = set()
    pending = deque([top])
    while pending:
        folder = pending.popleft()
        try:
            with os.scandir(folder) as listed:
                entries = {entry.name: entry for entry in listed}
        except OSError:
            continue
        if folder != top and any(name.lower() in _OTHER_OWNERS for name in entries):
            continue
        for name, entry in sorted(entries.items()):
            if name in _SKIPPED or entry.path in skipped:
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            elif entry.is_symlink() and os.path.isdir(entry.path):
                if follows_links and _is_new_target(entry.path, top, linked):
                    pending.append(entry.path)
            elif (language_of(name) or "." not in name) and not _NOT_SOURCE.search(name):
                files.append(entry.path)
    return files


def _is_new_target(link: str, top: str, linked: set[str]) -> bool:
    """Whether a link leads to a folder that is not yet listed, and neither in nor above the top one."""
    target, real_top = (os.path.join(os.path.realpath(path), "") for path in (link, top))
    if target in linked or target.startswith(real_top) or real_top.startswith(target):
        return False
    linked.add(target)
    return True
