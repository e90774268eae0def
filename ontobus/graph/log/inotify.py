"""Linux's file notifications, read by one thread.

The portable library passes each through four, which then compete with the reader that they have woken.
"""

import ctypes
import os
import selectors
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_MODIFIED, _MOVED_IN, _CREATED = 0x2, 0x80, 0x100
_READ_BYTES = 1 << 16


@contextmanager
def notified(file: Path, wake: Callable[[], None]) -> Iterator[None]:
    """Call `wake` when the file is written or replaced. Raises OSError if its folder can't be watched."""
    libc, process = ctypes.CDLL(None, use_errno=True), os.getpid()
    with ExitStack() as cleanup:
        changes = _checked(libc.inotify_init1(os.O_CLOEXEC))
        cleanup.callback(os.close, changes)
        _checked(libc.inotify_add_watch(changes, bytes(file.parent), _MODIFIED | _MOVED_IN | _CREATED))
        bell, button = map(cleanup.enter_context, socket.socketpair())
        thread = threading.Thread(target=_listen, args=(changes, bell, file, wake), daemon=True)
        thread.start()
        try:
            yield
        finally:
            # A forked child shares the bell with its parent, and must not ring it.
            if process == os.getpid():
                button.send(b"!")
                thread.join()


def _listen(changes: int, bell: socket.socket, file: Path, wake: Callable[[], None]) -> None:
    # Each notification ends with its file's name and a NUL. A name that only ends alike costs one look.
    name = os.fsencode(file.name) + b"\0"
    with selectors.PollSelector() as selector:
        selector.register(changes, selectors.EVENT_READ)
        selector.register(bell, selectors.EVENT_READ)
        while all(ready.fd == changes for ready, _ in selector.select()):
            if name in os.read(changes, _READ_BYTES):
                wake()


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
