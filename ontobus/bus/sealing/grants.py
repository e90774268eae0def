"""What the policy grants a sealed skill: paths to read or write, and variables. An unsafe one is refused."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ontobus.bus.sealing import software
from ontobus.bus.sealing.mounts import OWN_FOLDERS
from ontobus.bus.sealing.paths import overlaps, real, route
from ontobus.bus.sealing.protected import governing_paths, project_memory
from ontobus.registry.access import Access
from ontobus.registry.access.environment import identity_environment
from ontobus.registry.policy.policy import Seal
from ontobus.registry.skills.globs import glob_of
from ontobus.registry.skills.registry import Registry
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import POLICY_NAME, Workspace

_HARMLESS_VARIABLES = ("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "TERM", "NO_COLOR", "ONTOBUS_EVENT")
_KERNEL_FOLDERS = ("/proc", "/sys", "/dev")
_SYSTEM_FOLDERS = ("/etc", "/run", "/boot")


class Grants:
    """What one skill is granted. Paths come as the policy spells them, made absolute."""

    def __init__(self, registry: Registry, access: Access, secrets: dict[Path, str]) -> None:
        self._registry = registry
        self._workspace = registry.workspace
        self._access = access
        self._seal = access.seal or Seal()
        self._secrets = {**secrets, project_memory(self._workspace): "project memory"}
        self.everyones_writable = {
            real(_located(self._workspace, name))
            for seal in registry.policy.sealed.values()
            for name in seal.write
        }

    def environment(self) -> dict[str, str]:
        kept = {
            name: os.environ[name] for name in (*_HARMLESS_VARIABLES, *self._seal.env) if name in os.environ
        }
        for url in filter(None, (self._access.store, os.environ.get("ONTOBUS_STORE"))):
            # With other options, or none, it is the same login to the same database.
            login = url.strip().partition("?")[0]
            for name, value in kept.items():
                if "://" in login and login in value:
                    raise self._refusal(f"{name} holds the store's URL", "remove it from `env`")
        return {
            **software.software_environment(),
            "HOME": "/tmp",
            **kept,
            **identity_environment(self._workspace, self._access),
        }

    def readable(self) -> list[Path]:
        fix = "grant a file or a folder that holds only the skill's input"
        return self._checked(self._seal.read, self._dangers_of_reading, "the readable path", fix)

    def writable(self) -> list[Path]:
        """The folders that it may write in. They need not exist yet."""
        fix = "grant a folder that holds nothing else, such as out/"
        return self._checked(self._seal.write, self._dangers_of_writing, "the writable folder", fix)

    def _checked(
        self, names: Iterable[str], dangers: Callable[[Path], Iterator[str]], what: str, fix: str
    ) -> list[Path]:
        paths = {name: _located(self._workspace, name) for name in names}
        for name, path in paths.items():
            for danger in dangers(path):
                raise self._refusal(f"{what} {name} {danger}", fix)
        return list(paths.values())

    def _dangers_of_reading(self, path: Path) -> Iterator[str]:
        yield from self._dangers(path, self._secrets, OWN_FOLDERS, _KERNEL_FOLDERS)
        if not os.path.exists(path):
            # One that a skill writes in is made when either of them starts.
            if real(path) not in self.everyones_writable:
                yield "does not exist"
        elif not os.path.isdir(path) and not os.path.isfile(path):
            yield "is neither a file nor a folder"

    def _dangers_of_writing(self, folder: Path) -> Iterator[str]:
        installed = dict.fromkeys(software.python_paths(), "installed software")
        yield from self._dangers(
            folder,
            {**self._secrets, **governing_paths(self._registry), **installed},
            (*OWN_FOLDERS, *software.search_path(), *software.import_folders()),
            (*_KERNEL_FOLDERS, *_SYSTEM_FOLDERS, *software.system_paths()),
        )
        yield from self._dangers_of_globs(real(folder))
        if os.path.lexists(real(folder)) and not os.path.isdir(folder):
            yield "is not a folder"

    def _dangers_of_globs(self, folder: Path) -> Iterator[str]:
        """Where writing could make a new match for a glob of the policy's, and so add a skill."""
        for entry in self._registry.policy.skills:
            glob = glob_of(self._workspace, entry)
            if not glob.parts or os.path.lexists(glob.literal):
                continue
            links = route(glob.base)[:-1]
            if glob.could_overlap(folder) or any(link.is_relative_to(folder) for link in links):
                yield f"overlaps a place where skills are looked for, {entry}"

    def _dangers(
        self,
        path: Path,
        protected: dict[Path, str],
        needed: Iterable[str | Path],
        system: Iterable[str | Path],
    ) -> Iterator[str]:
        steps = route(path)
        target = steps[-1]
        for place, kind in protected.items():
            *links, end = route(place)
            if overlaps(target, end) or any(link.is_relative_to(target) for link in links):
                yield f"overlaps {kind}, {self._workspace.shown(links[-1] if links else end)}"
        yield from (f"holds {folder}" for folder in needed if real(folder).is_relative_to(target))
        if not target.is_relative_to(self._workspace.root):
            yield from (f"overlaps the system's {one}" for one in system if overlaps(target, real(one)))
        for other in self.everyones_writable:
            # Whoever writes in the outer one could put a link to anywhere in the inner one's place.
            if any(step != other and step.is_relative_to(other) for step in steps):
                yield f"lies in another writable folder, {self._workspace.shown(other)}"

    def _refusal(self, reason: str, fix: str) -> InvalidInput:
        line = self._registry.policy.lines.get("sealed")
        return InvalidInput(
            f"can't seal {self._access.skill}: {reason}", path=POLICY_NAME, line=line, fix=fix
        )


def _located(workspace: Workspace, name: str) -> Path:
    return Path(os.path.normpath(workspace.root / os.path.expanduser(name)))
