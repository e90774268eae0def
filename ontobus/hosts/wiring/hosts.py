"""Wiring and unwiring as a whole: the host's own files, the skill, the policy and the record."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ontobus.graph.new_workspace import prepare_for_git, start_workspace
from ontobus.hosts.wiring import claude_code, openclaw, opencode, skill
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.policy import PolicyFile
from ontobus.hosts.wiring.record import Record, delete_record, load_record, record_file, save_record
from ontobus.mcp.installation import lasting_command, own_command
from ontobus.registry.policy.parsing import editing_settings
from ontobus.registry.policy.policy import DEFAULT_FOLDERS
from ontobus.registry.skills.host_folders import HOSTS, host_folders
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import POLICY_NAME, Workspace


class Host(Protocol):
    """What each host's module offers."""

    NEXT_STEP: str
    FILES: list[str]
    """The files that it may make in the workspace."""

    def is_wired(self, edits: Edits) -> bool: ...
    def unwire(self, edits: Edits) -> None: ...
    def wire(self, edits: Edits) -> list[str]:
        """Gather the edits. Returns the folders of skills that only the host's configuration names."""


MODULES: dict[str, Host] = {"claude-code": claude_code, "openclaw": openclaw, "opencode": opencode}
_NOT_INSTALLED = (
    "ontobus runs from the cache of uvx or pipx, so each hook starts through that, which is slower, and the "
    "agent's shell may find no `ontobus`; install it with `uv tool install` or `pipx install`, "
    "and run this again"
)


def wire(workspace: Workspace, host: str, *, force: bool, start: bool) -> Edits:
    """Wire the workspace into the host. With `start`, make it first, if all the edits look possible."""
    with editing_settings(workspace):
        edits = plan_wiring(workspace, host, force=force)
        edits.check()
        edits.require_writable(record_file(workspace, host))
        if start:
            start_workspace(workspace)
            edits.note(workspace.schema, "added the workspace's schema")
        workspace.data.mkdir(parents=True, exist_ok=True)
        for file, effect in prepare_for_git(workspace).items():
            edits.note(file, effect)
        if lasting_command() != own_command():
            edits.warn("host-not-installed", record_file(workspace, host), _NOT_INSTALLED)
        edits.apply()
        save_record(workspace, host, edits.record)
    return edits


def plan_wiring(workspace: Workspace, host: str, *, force: bool = False, observe: bool = True) -> Edits:
    """The edits that would make the wiring whole and current."""
    edits = _new_edits(workspace, host)
    record = edits.record
    if not _is_this_installation(record.command):
        record.command = lasting_command()
    for path in (str(workspace.root), record.command[0]):
        if re.search(r"\$\{|\{(env|file):", path):
            raise InvalidInput(f"a host would take part of {path} for a variable", fix="rename that folder")
    record.folders = [*host_folders(host), *MODULES[host].wire(edits)]
    record.root = str(workspace.root)
    skill.wire(edits, host, force=force)
    policy = PolicyFile(edits)
    policy.add_folders(record.folders)
    if observe:
        policy.observe()
    policy.save()
    return edits


def unwire(workspace: Workspace, host: str) -> Edits:
    """Take out what wiring put in, but for what other wired hosts need."""
    with editing_settings(workspace):
        edits = plan_unwiring(workspace, host)
        if edits.is_first:
            return edits
        known, others = edits.record, _other_wirings(workspace, host)
        edits.check()
        edits.apply()
        edits.remove_empty_folders()
        known.made = [name for name in known.made if os.path.lexists(workspace.root / name)]
        for name, other in others.items():
            other.take_over(known)
            if workspace.data.is_dir():
                save_record(workspace, name, other)
        delete_record(workspace, host)
    return edits


def plan_unwiring(workspace: Workspace, host: str) -> Edits:
    """The edits that would take the wiring out."""
    edits = _new_edits(workspace, host)
    if edits.is_first:
        return edits
    others = _other_wirings(workspace, host)
    MODULES[host].unwire(edits)
    skill.unwire(edits, [folder for other in others.values() for folder in other.skills])
    policy = PolicyFile(edits)
    if not others:
        policy.stop_observing()
    policy.remove_folders([folder for other in others.values() for folder in other.folders])
    policy.save()
    return edits


def wiring_of(workspace: Workspace, host: str) -> Record | None:
    """The record of a host's wiring, or None if it is not wired."""
    record = load_record(workspace, host)
    if record is None and MODULES[host].is_wired(Edits(workspace, Record())):
        return _presumed(workspace, host)
    return record


def _new_edits(workspace: Workspace, host: str) -> Edits:
    """Edits that hold no change yet, on the record of the host's wiring if it has one."""
    known = wiring_of(workspace, host)
    edits = Edits(workspace, known or Record())
    edits.is_first = known is None
    return edits


def _other_wirings(workspace: Workspace, host: str) -> dict[str, Record]:
    others = {}
    for name in HOSTS:
        # Another host's broken configuration must not keep this one wired.
        with suppress(InvalidInput):
            if name != host and (record := wiring_of(workspace, name)):
                others[name] = record
    return others


def _presumed(workspace: Workspace, host: str) -> Record:
    """What wiring must have done, for a workspace that came without its record, as a clone does."""
    files = [POLICY_NAME, *MODULES[host].FILES, *skill.files_in(f"{skill.HOMES[host]}/ontology")]
    folders = [str(folder) for file in files for folder in Path(file).parents[:-1]]
    return Record(
        skills=list(map(workspace.shown, skill.copies_for_host(workspace, host))),
        folders=list(host_folders(host)),
        made=list(dict.fromkeys([*files, *folders])),
        added_folders=[folder for folder in host_folders(host) if folder not in DEFAULT_FOLDERS],
        added_keys=["skills", "no_contract"],
    )


def _is_this_installation(command: list[str]) -> bool:
    """Whether the command starts this installation, by any of its environment's names for Python."""
    ours = lasting_command()
    if command[1:] != ours[1:] or os.path.dirname(command[0]) != os.path.dirname(ours[0]):
        return False
    return os.path.realpath(command[0]) == os.path.realpath(ours[0])
