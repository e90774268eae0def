"""What the policy grants a sealed skill: folders to write in, and variables. An unsafe grant is refused."""

import os
from collections.abc import Iterator
from pathlib import Path

from ontobus.bus.launch import identity_environment
from ontobus.bus.sealing import software
from ontobus.bus.sealing.mounts import OWN_FOLDERS
from ontobus.bus.sealing.paths import overlaps, real, route
from ontobus.bus.sealing.protected import governing_paths
from ontobus.registry.access import Access
from ontobus.registry.policy import Policy
from ontobus.registry.registry import Registry
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import POLICY_NAME, Workspace

_HARMLESS_VARIABLES = ("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "TERM", "NO_COLOR", "ONTOBUS_EVENT")
_SYSTEM_FOLDERS = ("/etc", "/run", "/proc", "/sys", "/dev", "/boot")


def granted_environment(registry: Registry, access: Access) -> dict[str, str]:
    names = [name for name in (access.seal.env if access.seal else ()) if name in os.environ]
    urls = [url for url in (access.store, os.environ.get("ONTOBUS_STORE")) if url and url != "file"]
    for name in names:
        if any(url in os.environ[name] for url in urls):
            raise _refusal(registry.policy, access, f"{name} holds the store's URL", "remove it from `env`")
    return {
        **software.software_environment(),
        "HOME": "/tmp",
        **{name: os.environ[name] for name in (*_HARMLESS_VARIABLES, *names) if name in os.environ},
        **identity_environment(registry.workspace, access),
    }


def all_granted_folders(registry: Registry) -> set[Path]:
    """Those that any sealed skill may write in."""
    return {
        real(_located(registry.workspace, name))
        for seal in registry.policy.sealed.values()
        for name in seal.write
    }


def granted_folders(registry: Registry, access: Access, secrets: dict[Path, str]) -> list[Path]:
    """As the policy spells them, made absolute. They need not exist yet."""
    if not access.seal or not access.seal.write:
        return []
    protected = [(route(path), kind) for path, kind in {**secrets, **governing_paths(registry)}.items()]
    protected += [(route(path), "installed software") for path in software.python_paths()]
    folders = {name: _located(registry.workspace, name) for name in access.seal.write}
    for name, folder in folders.items():
        for danger in _dangers(registry, folder, protected):
            raise _refusal(
                registry.policy,
                access,
                f"the writable folder {name} {danger}",
                "grant a folder that holds nothing else, such as out/",
            )
    return list(folders.values())


def _dangers(registry: Registry, folder: Path, protected: list[tuple[list[Path], str]]) -> Iterator[str]:
    workspace = registry.workspace
    steps = route(folder)
    target = steps[-1]
    for (*links, end), kind in protected:
        if overlaps(target, end) or any(link.is_relative_to(target) for link in links):
            yield f"overlaps {kind}, {workspace.shown(links[-1] if links else end)}"
    for needed in (*map(Path, (*OWN_FOLDERS, *software.search_path())), *software.import_folders()):
        if real(needed).is_relative_to(target):
            yield f"holds {needed}"
    if not target.is_relative_to(workspace.root):
        for system in (*map(Path, _SYSTEM_FOLDERS), *software.system_paths()):
            if overlaps(target, real(system)):
                yield f"overlaps the system's {system}"
    for other in all_granted_folders(registry):
        # Whoever writes in the outer one could put a link to anywhere in the inner one's place.
        if any(step != other and step.is_relative_to(other) for step in steps):
            yield f"lies in another writable folder, {workspace.shown(other)}"
    if os.path.lexists(target) and not os.path.isdir(target):
        yield "is not a folder"


def _located(workspace: Workspace, name: str) -> Path:
    return Path(os.path.normpath(workspace.root / os.path.expanduser(name)))


def _refusal(policy: Policy, access: Access, reason: str, fix: str) -> InvalidInput:
    return InvalidInput(
        f"can't seal {access.skill}: {reason}", path=POLICY_NAME, line=policy.lines.get("sealed"), fix=fix
    )
