"""Finding the skills and loose scripts whose source uses the graph."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from ontobus.inference.clues import Clue, clue_from_cache
from ontobus.inference.drafting import draft_uses
from ontobus.inference.sources import PassedOver, clues_in
from ontobus.inference.use import Use
from ontobus.registry.skills.old_script import SCRIPT_NAME, Script, kind_of_script
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.scanner import Memory, Scan
from ontobus.registry.skills.skill import OPERATOR, Skill
from ontobus.registry.skills.sources import SkillSources, loose_scripts
from ontobus.support.cache import read_cache, write_cache
from ontobus.support.files import signature
from ontobus.support.progress import Progress

_INTERFACE = "ontology"


class User(NamedTuple):
    """A skill, or a script in no skill, that uses the graph."""

    name: str
    path: str
    """Its SKILL.md or the script, as messages show it."""
    file: str
    """The same, absolute."""
    skill: Skill | None
    """None for a loose script that is no program of the policy's."""
    use: Use
    is_interface: bool = False
    """Whether it is the `ontology` skill, whose manual shows what anyone could do, not what it does."""


class Survey(NamedTuple):
    """Who uses the graph, and how many files could not be read, by reason."""

    users: list[User]
    passed_over: dict[PassedOver, int]


def find_users(
    registry: Registry,
    *,
    loose: bool,
    progress: Progress | None = None,
    skills: Sequence[Skill] | None = None,
    remember: bool = False,
) -> Survey:
    """Read each active skill's files and, with `loose`, the workspace's scripts that lie in no skill.

    `skills` narrows the former. With `remember`, what each file shows is cached until it changes.
    """
    workspace = registry.workspace
    owners: list[Skill | str] = [*(registry.active if skills is None else skills)]
    if loose:
        owners += _loose(registry)
    memory = Memory(read_cache(workspace, "use")) if remember else None
    sources = SkillSources(registry)
    passed_over: Counter[PassedOver] = Counter()
    found: list[dict[str, list[Clue]]] = []
    with (
        progress("Reading skills and scripts", len(owners)) if progress else nullcontext(_say_nothing) as done
    ):
        for owner in owners:
            found.append({})
            files = [owner] if isinstance(owner, str) else sources.of(owner)
            for file in files:
                clues = _recalled(file, memory, registry.scan) if memory else _read(file)
                if isinstance(clues, PassedOver):
                    passed_over[clues] += 1
                elif clues:
                    found[-1][file] = clues
            done(len(found))
    if memory:
        memory.keep_the_rest()
        if memory.has_changed:
            write_cache(workspace, "use", memory.kept)
    uses = [(owner, use) for owner, use in zip(owners, draft_uses(found), strict=True) if use]
    return Survey(_named(registry, uses), dict(passed_over))


def _say_nothing(done: int) -> None:
    """Stands in for a progress bar."""


def _loose(registry: Registry) -> list[str]:
    """Return the scripts that belong to no skill or program, each once however many links lead to it."""
    workspace = registry.workspace
    programs, folders = set(), set()
    for skill in registry.skills:
        if skill.is_program:
            programs.add(os.path.realpath(skill.file))
        else:
            folders.add(skill.owned_path)
    if str(workspace.root) in folders:
        return []
    # The walk follows no link to a folder, so any other path is a real one.
    root = os.path.realpath(workspace.root)
    scripts = []
    for file in loose_scripts(workspace, folders):
        real = os.path.join(root, workspace.shown(file))
        if os.path.islink(file):
            real = os.path.realpath(file)
            if real.startswith(os.path.join(root, "")):
                continue
        if real not in programs:
            scripts.append(file)
    return scripts


def _read(file: str) -> list[Clue] | PassedOver:
    """Return a file's clues. The old script and the drop-in have none: they are the way in, not its users."""
    if not file.endswith(SCRIPT_NAME) or kind_of_script(file) is Script.OTHER:
        return clues_in(file)
    if os.path.basename(file) == SCRIPT_NAME:
        return []
    # Nothing replaces a renamed copy, so it is a user of the log. But its types are for its callers to name.
    clues = clues_in(file)
    if isinstance(clues, PassedOver):
        return clues
    return [Clue(clue.line, clue.way, clue.act) for clue in clues]


def _recalled(file: str, memory: Memory, scan: Scan) -> list[Clue] | PassedOver:
    known = scan.signatures.get(file) or signature(file)
    clues = memory.recall(file, known, _from_cache)
    if clues is None:
        clues = _read(file)
        # Whether a file can be read depends on who asks, and when.
        if clues is not PassedOver.UNREADABLE:
            memory.learn(file, known, clues)
    return clues


def _from_cache(stored: Any) -> list[Clue] | PassedOver:
    return PassedOver(stored) if isinstance(stored, str) else list(map(clue_from_cache, stored))


def _named(registry: Registry, uses: Sequence[tuple[Skill | str, Use]]) -> list[User]:
    taken = {OPERATOR, _INTERFACE}
    if any(isinstance(owner, str) for owner, _ in uses):
        taken.update(name.lower() for skill in registry.skills for name in (skill.name, skill.folder_name))
    users = []
    for owner, use in uses:
        if isinstance(owner, str):
            path = registry.workspace.shown(owner)
            users.append(User(_free_name(path, taken), path, owner, None, use))
        else:
            users.append(User(owner.name, owner.path, owner.file, owner, use, owner.is_called(_INTERFACE)))
    return users


def _free_name(path: str, taken: set[str]) -> str:
    """Return a script's stem as its name or, if that is taken, with its folder's name or a number."""
    *folders, stem = (
        re.sub(r"[^\w-]+", "-", part).strip("-") for part in os.path.splitext(path)[0].split(os.sep)
    )
    name = stem = stem or "script"
    if name.lower() in taken and folders and folders[-1]:
        name = f"{folders[-1]}-{stem}"
    number = 1
    while name.lower() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.lower())
    return name
