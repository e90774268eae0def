"""Changes to several files, gathered first and then made all together or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from ontobus.hosts.wiring.record import Record
from ontobus.support import limits
from ontobus.support.errors import Conflict, InvalidInput
from ontobus.support.files import read_bytes, replace_file
from ontobus.support.findings import Finding
from ontobus.support.workspace import Workspace


class Edits:
    """The changes gathered so far, with the record that undoes them. Nothing is written before `apply`."""

    def __init__(self, workspace: Workspace, record: Record) -> None:
        self.workspace = workspace
        self.record = record
        self.is_first = False
        """Whether the host was not wired before, so that whatever looks like ours is the user's."""
        self.changes: dict[Path, list[str]] = {}
        """For each file, what changes in it, in words."""
        self.findings: list[Finding] = []
        """What is wrong, and is not ours to change."""
        self._old: dict[Path, bytes | None] = {}
        self._new: dict[Path, bytes | None] = {}
        self._modes: dict[Path, int] = {}

    def read(self, path: Path) -> bytes | None:
        """A file's content as it will be, or None if there will be no such file."""
        if path not in self._old:
            self._old[path] = self._on_disk(path)
        return self._new.get(path, self._old[path])

    def write(self, path: Path, content: bytes, *, mode: int | None = None) -> None:
        """Have the file hold this. `mode` is for one that is new, or that must become executable."""
        if self.read(path) is None:
            for made in (path, *path.parents):
                if not os.path.lexists(made) and not self.was_made(made) and made != self.workspace.root:
                    self.record.made.append(self.workspace.shown(made))
        self._new[path] = content
        if mode is not None:
            self._modes[path] = mode

    def delete(self, path: Path) -> None:
        self.read(path)
        self._new[path] = None

    def put_file(self, path: Path, content: bytes, what: str) -> None:
        """Have a file that is wholly ours hold this, whatever line ends git gave it."""
        old = self.read(path)
        if old is None or old.replace(b"\r\n", b"\n") != content:
            self.write(path, content)
            self.note(path, f"{'added' if old is None else 'updated'} {what}")

    def take_file(self, path: Path, what: str) -> None:
        if self.read(path) is not None:
            self.delete(path)
            self.note(path, f"removed {what}")

    def note(self, path: Path, what: str) -> None:
        if what not in self.changes.setdefault(path, []):
            self.changes[path].append(what)

    def warn(self, rule: str, path: Path, message: str, line: int = 1) -> None:
        self.findings.append(Finding(rule, "warning", self.workspace.shown(path), line, message))

    def was_made(self, path: Path) -> bool:
        return self.workspace.shown(path) in self.record.made

    def written(self) -> list[Path]:
        return [path for path, content in self._pending().items() if content is not None]

    def deleted(self) -> list[Path]:
        return [path for path, content in self._pending().items() if content is None]

    def check(self) -> None:
        """Raise unless every change looks possible."""
        for path in self._pending():
            self.require_writable(path)
            if self._on_disk(path) != self._old[path]:
                raise Conflict(f"{self.workspace.shown(path)} has just changed", fix="run this again")

    def require_writable(self, path: Path) -> None:
        real = Path(os.path.realpath(path))
        folder = next(parent for parent in real.parents if parent.exists())
        for each in filter(Path.exists, (real, folder)):
            # Root may write anything, but a file without any such right was made so on purpose.
            if not os.access(each, os.W_OK) or not each.stat().st_mode & 0o222:
                raise InvalidInput(
                    f"can't write {self.workspace.shown(path)}: {each} is read-only",
                    fix="make it writable; no file was changed",
                )

    def apply(self) -> None:
        """Make every change. If one fails, put back those already made, and raise."""
        done = []
        try:
            for path, content in self._pending().items():
                done.append(path)
                _store(path, content)
                if path in self._modes:
                    path.chmod(self._modes[path])
        except OSError as error:
            for path in done:
                with suppress(OSError):
                    _store(path, self._old[path])
            self.remove_empty_folders()
            raise InvalidInput(f"can't write {self.workspace.shown(done[-1])}: {error.strerror}") from None

    def remove_empty_folders(self) -> None:
        """Remove the folders that wiring made, where they are empty."""
        for name in sorted(self.record.made, key=len, reverse=True):
            with suppress(OSError):
                (self.workspace.root / name).rmdir()

    def _pending(self) -> dict[Path, bytes | None]:
        return {path: content for path, content in self._new.items() if content != self._old[path]}

    def _on_disk(self, path: Path) -> bytes | None:
        shown = self.workspace.shown(path)
        try:
            path.lstat()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InvalidInput(f"can't read {shown}: {error.strerror}") from None
        if not os.path.isfile(path):
            raise InvalidInput(f"can't read {shown}: it is neither a file nor a link to one")
        return read_bytes(path, limit=limits.SETTINGS_BYTES, shown=shown)


def _store(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, content)
