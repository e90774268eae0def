"""Which of the policy's names mean which skill.

A skill chooses its own name, and may ship more skills inside its folder. So a restriction goes by every name
that could mean the skill, and trust only by one that it can't have taken from another. Its path always means
it alone.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ontobus.contracts.skillfile import folder_name_of, is_program_file, owned_path
from ontobus.registry.policy.lock import Lock, portable_path
from ontobus.rules.spelling import spellings


class Names(NamedTuple):
    """The names by which the policy can restrict one skill, and those by which it can favour it."""

    restricted_as: tuple[str, ...] = ()
    """Its name, folder and path, any that it was approved under, and those of the skills that hold it."""
    trusted_as: tuple[str, ...] = ()


class Place(NamedTuple):
    """A skill's name, and where its SKILL.md lies."""

    name: str
    path: str
    """Its SKILL.md, as messages show it."""
    file: str

    @property
    def folder_name(self) -> str:
        return self.name if is_program_file(self.file) else folder_name_of(self.file)


def approved_names(lock: Lock | None) -> dict[str, list[str]]:
    """Return the names in the lock, by `folder_key`."""
    names: dict[str, list[str]] = {}
    for name, path in lock or ():
        names.setdefault(folder_key(path), []).append(name)
    return names


def folder_key(path: str) -> str:
    """A skill's folder as the lock spells it, which stays the same if SKILL.md becomes skill.md.

    A program's is its file.
    """
    return owned_path(portable_path(path))


def path_names(path: str) -> tuple[str, ...]:
    """Return the paths by which the policy can name a skill: its folder's and its file's.

    A program has none, since the policy itself gives it a name.
    """
    if is_program_file(path):
        return ()
    file = portable_path(path)
    folder = owned_path(file)
    return (folder if "/" in folder else f"./{folder}"), file


def names_of(places: Sequence[Place], lock: Lock | None) -> Iterator[Names]:
    """Yield the names of the skill at each place."""
    approved = approved_names(lock)
    approvals = Counter(name for name, _ in lock or ())
    folders = [owned_path(place.file) for place in places]
    own = {
        folder: (place.name, place.folder_name, *approved.get(folder_key(place.path), ()))
        for place, folder in zip(places, folders, strict=True)
    }
    paths = {folder: path_names(place.path) for place, folder in zip(places, folders, strict=True)}
    holders = {folder: [outer for outer in folders_above(folder) if outer in own] for folder in own}
    inherited = {folder: [name for outer in holders[folder] for name in own[outer]] for folder in own}
    # Whoever installs a skill names its folder, unless another skill brought it along.
    installed_as = {own[folder][1] for folder in own if not inherited[folder]}
    installed_as.update(*paths.values())
    # Copies of one skill in several skills folders make one claim.
    claimants = {
        (folder if inherited[folder] else own[folder][1], name) for folder in own for name in own[folder]
    }
    claims = Counter(name for _, name in claimants)
    for folder in folders:
        name, folder_name, *locked = own[folder]
        trusted = [folder_name] if claims[folder_name] == 1 or not inherited[folder] else []
        is_its_own = claims[name] == 1
        if locked:
            is_its_own = name in locked and approvals[name] == 1
        if is_its_own and name not in installed_as:
            trusted.append(name)
        called = dict.fromkeys((*own[folder], *inherited[folder]))
        restricted = (spelling for one in called for spelling in spellings(one))
        by_path = (path for one in (folder, *holders[folder]) for path in paths[one])
        yield Names(tuple(dict.fromkeys((*restricted, *by_path))), (*trusted, *paths[folder]))


def folders_above(folder: str) -> Iterator[str]:
    while folder := folder.rpartition(os.sep)[0]:
        yield folder
