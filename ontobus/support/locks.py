"""Locks between processes. The system frees them when their holder dies, so none goes stale."""

import os
import sys
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from ontobus.support.files import copy_permissions, make_unversioned_folder
from ontobus.support.waiting import Post, Wait, show_progress

if sys.platform == "win32":
    import msvcrt

    # Windows forbids reading a locked range, so the lock lies far past the file's content.
    def _lock_region(descriptor: int, mode: int) -> None:
        os.lseek(descriptor, 1 << 30, os.SEEK_SET)
        msvcrt.locking(descriptor, mode, 1)

    def _try_lock(descriptor: int, shared: bool) -> bool:
        """Windows has no shared lock, so there one sharer at a time stands for all."""
        try:
            _lock_region(descriptor, msvcrt.LK_NBLCK)
        except PermissionError:
            return False
        return True

    def _unlock(descriptor: int) -> None:
        _lock_region(descriptor, msvcrt.LK_UNLCK)

else:
    import fcntl

    def _try_lock(descriptor: int, shared: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


BINARY = getattr(os, "O_BINARY", 0)
_NOTE_BYTES = 256
_BRIEF_WAIT = 0.005
"""Most waits end within this many seconds, and are not worth queuing for."""
_LONGEST_TURN = 0.05
"""How long one who gives way stands back, if the queue never empties or a waiter is stopped."""


class FileLock:
    """An exclusive lock on a file in a folder of locks. Not re-entrant, and for one thread at a time.

    Beside the file is another, its queue. Those who wait share a lock on that, and read there the holder's
    signs of progress.
    """

    has_queue = True

    def __init__(self, path: Path) -> None:
        self.path = path
        self._name = str(path)
        self._descriptor = -1
        self._inode = 0
        # Not a method, which would keep a lock that is dropped from being closed.
        self._post = partial(_post, path)
        self._posts: list[Post] = []

    def __del__(self) -> None:
        self.close()

    def try_acquire(self, *, shared: bool = False) -> bool:
        while True:
            if self._descriptor < 0:
                self._open()
            if not _try_lock(self._descriptor, shared):
                return False
            if self.is_intact():
                return True
            self.close()

    def acquire(self) -> None:
        """Wait for the lock. Raises StoreUnavailable if its holder keeps it, and makes no progress."""
        if not self.try_acquire():
            self._wait()
        self._posts = show_progress(self._post)

    def give_way(self) -> bool:
        """Release the lock if others wait for it, and return once they have had it. False if nobody waits.

        The system's locks are not fair: one that is released and taken again at once stays with its holder.
        """
        with closing(_Queue(self)) as queue:
            if queue.is_empty():
                return False
            self.release()
            deadline = time.monotonic() + _LONGEST_TURN
            while not queue.is_empty() and time.monotonic() < deadline:
                time.sleep(0.001)
        return True

    def is_intact(self) -> bool:
        """Return whether the file is still the one we opened. A lock on a deleted one excludes nobody."""
        try:
            return os.stat(self._name).st_ino == self._inode
        except FileNotFoundError:
            return False

    def release(self) -> None:
        self._stop_posting()
        if self._descriptor >= 0:
            _unlock(self._descriptor)

    def read_note(self) -> bytes:
        """What the last holder left for the next."""
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        return os.read(self._descriptor, _NOTE_BYTES)

    def write_note(self, note: bytes) -> None:
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        os.write(self._descriptor, note)

    def close(self) -> None:
        self._stop_posting()
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *error: object) -> None:
        self.close()

    def _wait(self) -> None:
        started = time.monotonic()
        wait = Wait(str(self.path))
        with closing(_Queue(self)) as queue:
            while not self.try_acquire():
                waited = time.monotonic() - started
                if waited > _BRIEF_WAIT:
                    queue.join()
                    wait.see(queue.new_sign(), waited)
                if wait.seconds_left(waited) < 0:
                    raise wait.failure()
                # Most holders need one sync, so look again soon; a long hold is not worth spinning for.
                time.sleep(min(waited / 8, 0.002 if waited < 1 else 0.01))

    def _stop_posting(self) -> None:
        if self._posts:
            with suppress(ValueError):
                self._posts.remove(self._post)
            self._posts = []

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


class _Queue:
    """Those who wait for a lock. The lock works without it, so its failures are ignored."""

    def __init__(self, lock: FileLock) -> None:
        self._file = FileLock(_queue_of(lock.path))
        self._may_join = lock.has_queue
        self._has_joined = False
        self._first_sign: bytes | None = None

    def join(self) -> None:
        if self._may_join and not self._has_joined:
            with suppress(OSError):
                self._has_joined = self._file.try_acquire(shared=True)

    def is_empty(self) -> bool:
        with suppress(OSError):
            if self._file.path.exists():
                if not self._file.try_acquire():
                    return False
                self._file.release()
        return True

    def new_sign(self) -> str:
        """The holder's sign, unless it was there from the first, and so may be an earlier holder's."""
        sign = b""
        with suppress(OSError):
            sign = self._file.path.read_bytes()
        if self._first_sign is None:
            self._first_sign = sign
        return "" if sign == self._first_sign else sign.decode(errors="replace")

    def close(self) -> None:
        if self._has_joined:
            # Closing would not do, if another thread has forked meanwhile.
            self._file.release()
        self._file.close()


def _queue_of(lock: Path) -> Path:
    return lock.with_name(f"{lock.name}.queue")


def _post(lock: Path, sign: str) -> None:
    """Leave a sign for a lock's waiters. If there is no queue, nobody has ever waited."""
    with suppress(OSError), open(_queue_of(lock), "r+b") as file:
        file.write(sign.encode().ljust(_NOTE_BYTES))
