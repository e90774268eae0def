"""Locks between processes. The system frees them when their holder dies, so none goes stale."""

import os
import sys
import time
from pathlib import Path

from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import copy_permissions, make_unversioned_folder

if sys.platform == "win32":
    import msvcrt

    # Windows forbids reading a locked range, so the lock lies far past the file's content.
    def _lock_region(descriptor: int, mode: int) -> None:
        os.lseek(descriptor, 1 << 30, os.SEEK_SET)
        msvcrt.locking(descriptor, mode, 1)

    def _try_lock(descriptor: int) -> bool:
        try:
            _lock_region(descriptor, msvcrt.LK_NBLCK)
        except PermissionError:
            return False
        return True

    def _unlock(descriptor: int) -> None:
        _lock_region(descriptor, msvcrt.LK_UNLCK)

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


BINARY = getattr(os, "O_BINARY", 0)
_DEFAULT_PATIENCE = 60.0


def lock_patience() -> float:
    """How many seconds to wait for a lock."""
    try:
        return float(os.environ.get("ONTOBUS_LOCK_TIMEOUT", _DEFAULT_PATIENCE))
    except ValueError:
        return _DEFAULT_PATIENCE


class FileLock:
    """An exclusive lock on a file in a folder of locks. Not re-entrant, and for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._name = str(path)
        self._descriptor = -1
        self._inode = 0

    def __del__(self) -> None:
        self.close()

    def try_acquire(self) -> bool:
        while True:
            if self._descriptor < 0:
                self._open()
            if not _try_lock(self._descriptor):
                return False
            if self.is_intact():
                return True
            self.close()

    def acquire(self) -> None:
        if self.try_acquire():
            return
        patience = lock_patience()
        started = time.monotonic()
        while not self.try_acquire():
            waited = time.monotonic() - started
            if waited > patience:
                raise StoreUnavailable(
                    f"another process has held {self.path} for over {patience:g} s",
                    fix="try again, end that process, or raise ONTOBUS_LOCK_TIMEOUT",
                )
            # Most holders need one sync, so look again soon; a long hold is not worth spinning for.
            time.sleep(min(waited / 8, 0.002 if waited < 1 else 0.01))

    def is_intact(self) -> bool:
        """Return whether the file is still the one we opened. A lock on a deleted one excludes nobody."""
        try:
            return os.stat(self._name).st_ino == self._inode
        except FileNotFoundError:
            return False

    def release(self) -> None:
        if self._descriptor >= 0:
            _unlock(self._descriptor)

    def read_note(self) -> bytes:
        """What the last holder left for the next."""
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        return os.read(self._descriptor, 256)

    def write_note(self, note: bytes) -> None:
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        os.write(self._descriptor, note)

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self) -> None:
        try:
            make_unversioned_folder(self.path.parent)
            is_new = not self.path.exists()
            self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT | BINARY, 0o666)
            if is_new:
                copy_permissions(self.path.parent, self.path, mask=0o666)
        except OSError:
            # A reader of a read-only workspace can still wait for its writers.
            if not self.path.exists():
                raise
            self._descriptor = os.open(self.path, os.O_RDONLY | BINARY)
        self._inode = os.fstat(self._descriptor).st_ino
