"""A memory file that is a mount of its own, as `docker run -v FILE:FILE` makes it.

Such a file can't be replaced, so it is written in place. The folder around it, with the store, may end with
the container, and another container may mount the same file beside a store of its own.
"""

import io
import os
import re
from contextlib import suppress
from pathlib import Path

from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import sync_file
from ontobus.support.locks import FileLock

_MOUNTS = Path("/proc/self/mountinfo")
_MOUNT_POINT_COLUMN = 4
_OCTAL_ESCAPE = re.compile(rb"\\([0-7]{3})")


class MountedFileLock(FileLock):
    """A lock on the file itself, which is all that two containers share."""

    has_queue = False

    def _open(self) -> None:
        try:
            self._descriptor = os.open(self.path, os.O_RDWR)  # NFS locks only what is open for writing.
        except OSError:
            self._descriptor = os.open(self.path, os.O_RDONLY)
        self._inode = os.fstat(self._descriptor).st_ino


def is_mounted(path: Path) -> bool:
    """Whether a file is a mount point. Its device tells only if it comes from another file system."""
    try:
        if not _MOUNTS.exists():
            return path.stat().st_dev != path.parent.stat().st_dev
        points = [line.split(b" ")[_MOUNT_POINT_COLUMN] for line in _MOUNTS.read_bytes().split(b"\n") if line]
    except OSError:
        return False
    return os.fsencode(path) in map(_unescaped, points)


def require_writable(path: Path) -> None:
    """Raise StoreUnavailable unless what is written to the file would outlive the mount."""
    try:
        with open(path, "r+b") as file:
            is_orphaned = os.fstat(file.fileno()).st_nlink == 0
    except OSError as error:
        raise StoreUnavailable(
            f"can't write the mounted file {path}: {error.strerror}",
            fix="mount it writable for this user, or start the server with --read-only",
        ) from None
    if is_orphaned:
        raise StoreUnavailable(
            f"{path} was replaced or deleted outside this mount, so a write to it would be lost",
            fix="start the container again; mount the file's folder to have such edits followed",
        )


def overwrite(path: Path, before: bytes, content: bytes) -> bool:
    """Change a file from `before` to `content`, in place. False if it doesn't hold `before`.

    The changed lines are first appended, beyond both contents. So a full disk leaves the file as it was,
    and a crash leaves a whole copy of each line.
    """
    with open(path, "r+b", buffering=0) as file:
        if file.readall() != before:
            return False
        start = _shared_lines(before, content)
        changed = content[start:]
        if start == len(before):
            _append(file, changed)
            return True
        gap = max(len(content) - len(before), 0) + 1
        _append(file, b"\n" * gap + changed)
        file.seek(start)
        _write(file, changed)
        file.truncate()
        sync_file(file.fileno())
    return True


def _shared_lines(before: bytes, content: bytes) -> int:
    """Return the length of the whole lines with which both start."""
    length = 0
    for old, new in zip(io.BytesIO(before), io.BytesIO(content), strict=False):
        if old != new:
            break
        length += len(old)
    return length


def _append(file: io.FileIO, data: bytes) -> None:
    """Append all of the data, or none."""
    size = file.seek(0, os.SEEK_END)
    try:
        _write(file, data)
    except OSError:
        with suppress(OSError):
            file.truncate(size)
        raise


def _write(file: io.FileIO, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    sync_file(file.fileno())


def _unescaped(point: bytes) -> bytes:
    return _OCTAL_ESCAPE.sub(lambda escape: bytes([int(escape[1], 8)]), point)
