"""What adoption has changed, as far as `--undo` needs to know."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ontobus.graph.git_files import ATTRIBUTES_NAME, IGNORE_NAME
from ontobus.hosts.wiring.record import Record
from ontobus.support.errors import InvalidInput
from ontobus.support.files import make_unversioned_folder, replace_file
from ontobus.support.workspace import Workspace


@dataclass
class Original:
    """A file as it was before adoption, which can be put back while no one else has changed it."""

    content: str | None
    """In hexadecimal. None if there was no such file."""
    digest: str | None
    """That of the file as adoption left it. None once someone else has changed it."""
    is_edited: bool = True
    """False while adoption is known to have left it alone."""


@dataclass
class SettingsEdit:
    """The top-level keys that one edit of a YAML file changed. An absent key is left out."""

    file: str
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass
class MovedEntry:
    """An MCP entry that now serves the workspace."""

    host: str
    scope: str
    name: str
    root: str = ""
    """Where the workspace lay at the time."""


@dataclass
class ImportedMemory:
    """What a memory file held when it was imported. Like a purged log, it keeps names and no values."""

    file: str
    time: str
    ids: dict[str, str] = field(default_factory=dict)
    """For each entity's name, its id in the workspace."""
    observations: dict[str, list[str]] = field(default_factory=dict)
    """For each name, the digests of its observations."""
    relations: list[tuple[str, str, str]] = field(default_factory=list)


@dataclass
class Journal:
    """Each step is noted here before it is taken, so that a run that is cut short can be undone too."""

    files: Record = field(default_factory=Record)
    """The scripts that were replaced, and the text of the MCP entries."""
    originals: dict[str, Original] = field(default_factory=dict)
    settings: list[SettingsEdit] = field(default_factory=list)
    moved_folders: list[tuple[str, str]] = field(default_factory=list)
    """Where each stray graph lay, and where it lies now."""
    memories: list[ImportedMemory] = field(default_factory=list)
    entries: list[MovedEntry] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    """Those that were not wired before."""

    def save(self, workspace: Workspace) -> None:
        file = journal_file(workspace)
        make_unversioned_folder(file.parent)
        if not file.exists():
            # An MCP entry or the policy may hold a password.
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        replace_file(file, _ADAPTER.dump_json(self, indent=1))

    @contextmanager
    def keeping_originals(self, workspace: Workspace) -> Iterator[None]:
        """Note the workspace's settings as they are before a step, and as it leaves them."""
        paths = [workspace.policy, workspace.lock, workspace.schema]
        paths += (workspace.data / ATTRIBUTES_NAME, workspace.data / IGNORE_NAME)
        for path in paths:
            known = self.originals.get(workspace.shown(path))
            if known is None or not known.is_edited:
                self.originals[workspace.shown(path)] = Original(_in_hexadecimal(path), _digest(path), False)
        before = {path: _content(path) for path in paths}
        ours = [path for path in paths if self.originals[workspace.shown(path)].digest == _digest(path)]
        # Until the step has ended, any of them may have been edited.
        were_edited = {name: original.is_edited for name, original in self.originals.items()}
        for original in self.originals.values():
            original.is_edited = True
        workspace.data.mkdir(parents=True, exist_ok=True)
        self.save(workspace)
        try:
            yield
        finally:
            for path in paths:
                original = self.originals[workspace.shown(path)]
                if _content(path) == before[path]:
                    original.is_edited = were_edited[workspace.shown(path)]
                else:
                    original.digest = _digest(path) if path in ours else None
            self.save(workspace)

    def edited_files(self, workspace: Workspace) -> dict[Path, Original]:
        """Return the settings that adoption has edited, and that are not as they were before it."""
        files = {workspace.root / name: one for name, one in self.originals.items() if one.is_edited}
        return {file: one for file, one in files.items() if one.content != _in_hexadecimal(file)}

    def unchanged_files(self, workspace: Workspace) -> dict[Path, bytes | None]:
        """Return the settings that only adoption has changed, each with the content that it had before."""
        found = {}
        for file, original in self.edited_files(workspace).items():
            if original.digest == _digest(file):
                found[file] = None if original.content is None else bytes.fromhex(original.content)
        return found


_ADAPTER = TypeAdapter(Journal)


def journal_file(workspace: Workspace) -> Path:
    return workspace.data / ".hosts" / "adoption.json"


def load_journal(workspace: Workspace) -> Journal:
    """Return the workspace's journal, which is empty if it was never adopted."""
    file = journal_file(workspace)
    try:
        return _ADAPTER.validate_json(_content(file) or b"{}")
    except ValidationError:
        raise InvalidInput(
            "the record of what `adopt` changed is damaged",
            path=workspace.shown(file),
            fix="restore it, or delete it; `--undo` then can't reverse earlier runs",
        ) from None


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _in_hexadecimal(path: Path) -> str | None:
    return path.read_bytes().hex() if path.exists() else None


def _digest(path: Path) -> str:
    """Line ends aside, since git may change those."""
    return hashlib.sha256((_content(path) or b"").replace(b"\r\n", b"\n")).hexdigest()
