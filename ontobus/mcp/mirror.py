"""A memory server's file, and the private store beside it that the file mirrors.

The store keeps a copy of the file as it was last merged or saved, the *base*, named by its inode, size
and time. So one look at the file tells whether anyone else has changed it, and the base tells how.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ontobus.bus.memory.own_store import STORE_SUFFIX, is_own_store, mirror_folder
from ontobus.bus.session.protocol import Session
from ontobus.mcp import mounted_file
from ontobus.mcp.memory_file import MemoryFile, is_emptied, memory_items
from ontobus.mcp.merging import load, merge_changes
from ontobus.mcp.plain_file import Key
from ontobus.support.errors import InvalidInput, SchemaViolation, StoreUnavailable
from ontobus.support.files import (
    copy_permissions,
    is_settled,
    make_unversioned_folder,
    replace_file,
    sync_folder,
)
from ontobus.support.jsontext import Json
from ontobus.support.locks import FileLock
from ontobus.support.workspace import Workspace

Warn = Callable[[str], None]

_MISSING = "missing"
_NO_ENTITIES = b"[]\n"
"""A server with another store would take an empty file for a damaged one, and write its entities again."""
_TRIES = 50
_MOST_WARNINGS = 10
_FREE_FORM_SCHEMA = b"""\
# The memory server's types are free-form, so the built-in vocabulary only warns here.
# Commitment is redefined because it would otherwise gain a default status.
types:
  Commitment: {}
"""


def store_folder(file: Path) -> Path:
    return file.parent / (file.name + STORE_SUFFIX)


def mirrored_file(workspace: Workspace) -> Path | None:
    """The memory file whose store this workspace is, if it is one."""
    file = workspace.root.parent / workspace.root.name.removesuffix(STORE_SUFFIX)
    return file if is_own_store(workspace) and file.is_file() else None


class Mirror:
    """Keeps a memory file and its store in step. Any number of processes may mirror one file."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.path = path
        self.workspace = Workspace(store_folder(path))
        self.is_mounted = mounted_file.is_mounted(path)
        """Whether the file is a mount of its own, so that it may outlive the store."""
        self._warn = warn
        self._folder = mirror_folder(self.workspace)
        self._draft = self._folder / "draft"
        self._incoming = self._folder / "incoming"
        """The content that is being merged, which then becomes the base."""
        self._plain_base: Path | None = None
        """The base that we saved last, if it holds only the graph and so needs no parsing."""
        self._saved = self._folder / "saved"
        """The log's fingerprint when the file last held all of it."""

    def make_store(self) -> None:
        """Make the store if it is missing. Never waits for another server's load or save."""
        if not self.workspace.log.exists():
            with self._locked():
                pass

    def is_new(self) -> bool:
        """Whether the store holds nothing yet."""
        return not self.workspace.log.stat().st_size and not self.has_base()

    def has_base(self) -> bool:
        """Whether the file has been loaded. No server writes to the graph before that."""
        return any(self._folder.glob("*.base"))

    def fingerprint(self) -> str:
        """What tells the file's states apart."""
        return _fingerprint(self.path)

    def merge(self, session: Session) -> bool:
        """Take in what others have changed in the file. False, and cheap, if they have not."""
        # Twice, since a save may replace both the file and the base between the two looks of one check.
        if self._is_merged() or self._is_merged():
            return False
        with self._locked():
            self._merge(session)
        return True

    def is_behind(self) -> bool:
        """Whether the store may hold changes that the file lacks."""
        try:
            return self._saved.read_text() != _fingerprint(self.workspace.log)
        except (OSError, ValueError):
            return True

    def save(self, session: Session) -> None:
        """Write the graph to the file, unless the file already says the same."""
        with self._locked():
            for _ in range(_TRIES):
                base = self._merge(session)
                if not self.is_behind():
                    return
                mark = _fingerprint(self.workspace.log)
                if self._bring_up_to_date(base, memory_items(session)):
                    self._mark_saved(mark)
                    return
        raise StoreUnavailable(f"another program keeps rewriting {self.path}", fix="stop that program")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # The log keeps what was deleted, so it is nobody else's to read, whatever the file's mode.
            self.workspace.root.mkdir(mode=0o700, exist_ok=True)
            make_unversioned_folder(self.workspace.root)
            shared_lock = mounted_file.MountedFileLock(self.path) if self.is_mounted else nullcontext()
            with FileLock(self._folder / "lock"), shared_lock:
                self._recover()
                yield
        except OSError as error:
            raise StoreUnavailable(
                f"can't keep {self.path} and its store: {error.strerror}: {error.filename or self.path}",
                fix="check the disk's space, and that the file's folder is writable",
            ) from None

    def _recover(self) -> None:
        """Clear up after a crash, and make the store if it is missing."""
        if not self.workspace.log.exists():
            # Against an old base, an empty store would read as the deletion of everything.
            self._drop_bases(but=None)
            self._incoming.unlink(missing_ok=True)
            self.workspace.data.mkdir(parents=True, exist_ok=True)
            replace_file(self.workspace.schema, _FREE_FORM_SCHEMA)
            self.workspace.log.touch()
        for leftover in self._folder.glob(".*.tmp"):
            leftover.unlink()
        if self._draft.exists():
            # A save stopped before its rename, so the file never had that content.
            self._base(_fingerprint(self._draft)).unlink(missing_ok=True)
            self._draft.unlink()

    def _is_merged(self) -> bool:
        return all(map(os.path.exists, (self._base(_fingerprint(self.path)), self.workspace.log)))

    def _merge(self, session: Session) -> Path:
        """Take in the file's changes, and return the base, which then matches the file."""
        if self._incoming.exists():
            # Part of it is in the store. Unless it becomes the base, that part would pass for our own work.
            self._take_in(session, self._incoming.read_bytes(), self._base("interrupted"))
        current = self._base(_fingerprint(self.path))
        if not current.exists():
            fingerprint, content = self._read()
            if content is None or is_emptied(content):
                # A file that has gone, or was emptied by a crash or a full disk, is restored, not obeyed.
                state = "missing" if content is None else "empty"
                self._saved.unlink(missing_ok=True)
                content = self._known() or b""
                if content:
                    self._warn(f"{self.path} is {state}. To start afresh, delete {self.workspace.root} too")
            replace_file(self._incoming, content)
            current = self._base(fingerprint)
            self._take_in(session, content, current)
        self._drop_bases(but=current)
        return current

    def _take_in(self, session: Session, content: bytes, base: Path) -> None:
        known = self._known()
        if content != (known or b""):
            self._saved.unlink(missing_ok=True)
            edited = MemoryFile(content)
            try:
                if not self.workspace.log.stat().st_size:
                    load(session, edited)
                    if known is None:  # With no base, no other server can have written meanwhile.
                        self._mark_saved(_fingerprint(self.workspace.log))
                elif removed := merge_changes(session, MemoryFile(known or b""), edited):
                    self._warn(
                        f"something else removed {removed:,} of the entities in {self.path}. "
                        f"Their history stays in {self.workspace.root}"
                    )
            except (InvalidInput, SchemaViolation):
                # It would be refused for ever, even after the file was mended.
                self._incoming.unlink()
                raise
            self._mention(edited.problems)
        os.replace(self._incoming, base)
        sync_folder(self._folder)
        self._drop_bases(but=base)

    def _known(self) -> bytes | None:
        """The base's content. A crash may leave an older base beside it."""
        bases = sorted(self._folder.glob("*.base"), key=lambda base: base.stat().st_mtime_ns)
        return bases[-1].read_bytes() if bases else None

    def _read(self) -> tuple[str, bytes | None]:
        """The file's fingerprint and content, once it rests: a program that writes in place empties it."""
        for tries_left in reversed(range(_TRIES)):
            try:
                with open(self.path, "rb") as file:
                    stat = os.fstat(file.fileno())
                    if is_settled(stat) or not tries_left:
                        fingerprint, content = _fingerprint_of(stat), file.read()
                        if fingerprint == _fingerprint(self.path) or not tries_left:
                            return fingerprint, content
            except FileNotFoundError:
                break
            time.sleep(0.01)
        return _MISSING, None

    def _bring_up_to_date(self, base: Path, items: dict[Key, Json]) -> bool:
        """Make the file hold `items`. False if it has changed since it was merged."""
        before = base.read_bytes()
        if base.stem == _MISSING and not before and not items:
            return True
        is_parsed = base != self._plain_base
        known = MemoryFile(before if is_parsed else b"")
        is_intact = self._holds(before)
        if is_parsed and items == known.items and is_intact:
            return True
        content = known.rewritten(items)
        if self.is_mounted and not content:
            content = _NO_ENTITIES
        if content == before and is_intact:
            return True
        new_base = self._overwrite(base, content) if self.is_mounted else self._replace(base, content)
        self._plain_base = new_base if known.is_plain else None
        return new_base is not None

    def _holds(self, content: bytes) -> bool:
        try:
            return self.path.read_bytes() == content
        except FileNotFoundError:
            return False

    def _overwrite(self, base: Path, content: bytes) -> Path | None:
        """Like `_replace`, for a mounted file."""
        mounted_file.require_writable(self.path)
        replace_file(self._draft, content)
        found = self.path.read_bytes()
        # By content, since another container's write within one tick of the clock may keep the fingerprint.
        is_merged = is_emptied(found) or found == base.read_bytes()
        if not (is_merged and mounted_file.overwrite(self.path, found, content)):
            os.replace(base, self._base("outdated"))
            self._draft.unlink()
            return None
        new_base = self._base(_fingerprint(self.path))
        os.replace(self._draft, new_base)
        sync_folder(self._folder)
        self._drop_bases(but=new_base)
        return new_base

    def _replace(self, base: Path, content: bytes) -> Path | None:
        """Replace the file and return the new base. None if the file has changed since it was merged."""
        replace_file(self._draft, content)
        if base.stem == _MISSING and base.stat().st_size:
            self._draft.chmod(0o600)  # The file that we restore may have been private.
        copy_permissions(self.path, self._draft)
        # The base comes first, so that no server takes our own save for someone's edit.
        new_base = self._base(_fingerprint(self._draft))
        replace_file(new_base, content)
        if self._base(_fingerprint(self.path)) != base:
            self._recover()
            return None
        os.replace(self._draft, self.path)
        sync_folder(self.path.parent)
        base.unlink()
        return new_base

    def _mark_saved(self, mark: str) -> None:
        replace_file(self._saved, mark.encode(), durable=False)

    def _base(self, fingerprint: str) -> Path:
        return self._folder / f"{fingerprint}.base"

    def _drop_bases(self, *, but: Path | None) -> None:
        for base in self._folder.glob("*.base"):
            if base != but:
                base.unlink()

    def _mention(self, problems: list[tuple[int, str]]) -> None:
        for line, problem in problems[:_MOST_WARNINGS]:
            self._warn(f"{self.path}:{line} has a part that stays in the file, unloaded: {problem}")
        if len(problems) > _MOST_WARNINGS:
            self._warn(f"so do {len(problems) - _MOST_WARNINGS:,} more lines")


def _fingerprint(path: Path) -> str:
    try:
        return _fingerprint_of(path.stat())
    except OSError:
        return _MISSING


def _fingerprint_of(stat: os.stat_result) -> str:
    """What tells a file's states apart. The change time is left out, since a rename moves it."""
    return f"{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}"
