"""The watcher's end of the processes that fork workers. Unsealed skills that start together share one."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ontobus.bus.dispatch.forking import NUMBER
from ontobus.bus.dispatch.worker_process import STARTUP_SECONDS
from ontobus.bus.inbox.routes import subscriptions_of
from ontobus.registry.access import Access

_SHARING_SECONDS = 3.0
"""How long a parent takes on more skills. An old one would not find what has been installed since."""
_STDERR = 2

Start = Callable[..., AbstractContextManager["subprocess.Popen[Any]"]]
"""Starts a command with the given streams, and ends it on leaving the block."""


class Parent:
    """A running process that forks workers, and ends them. Safe to share between threads."""

    def __init__(self, start: Start, imports: tuple[str, ...]) -> None:
        self.started = time.monotonic()
        self._turn = threading.Lock()
        self._control, theirs = socket.socketpair()
        self._control.settimeout(STARTUP_SECONDS)
        command = [sys.executable, "-P", "-m", "ontobus.bus.dispatch.worker", str(theirs.fileno()), *imports]
        with ExitStack() as cleanup, theirs:
            cleanup.enter_context(self._control)
            # What a handler prints must not mix with the watcher's own lines.
            running = start(command, stdin=subprocess.DEVNULL, stdout=_STDERR, pass_fds=[theirs.fileno()])
            self._process = cleanup.enter_context(running)
            self._cleanup = cleanup.pop_all()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, channel: socket.socket) -> int | None:
        """Start a worker on that channel, and return its id. None if that fails."""
        return self._ask(0, channel.fileno()) or None

    def end(self, worker: int) -> int | None:
        """Kill a worker's process group, and return its status. None if the parent is lost."""
        return self._ask(worker)

    def close(self) -> None:
        self._cleanup.close()

    def _ask(self, number: int, *descriptors: int) -> int | None:
        """The parent's reply. None if it gives none, and then it is ended."""
        with self._turn:
            with suppress(OSError):
                socket.send_fds(self._control, [NUMBER.pack(number)], descriptors)
                reply = self._control.recv(NUMBER.size)
                if len(reply) == NUMBER.size:
                    return int(NUMBER.unpack(reply)[0])
            self._process.kill()
            self._process.wait()
        return None


def imports_for(access: Access) -> tuple[str, ...]:
    """What a skill's parent imports, since that would be most of each worker's start."""
    has_many_workers = any(one.handler and one.concurrency > 1 for one in subscriptions_of(access))
    return ("asyncio",) if has_many_workers else ()


class SharedParents:
    """The parents of unsealed skills' workers, each of which lives while a skill uses it.

    Starting Python is most of what a first delivery costs. A parent holds nothing of any one skill.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._newest: dict[object, Parent] = {}
        self._users: dict[Parent, int] = {}

    @contextmanager
    def lent(self, access: Access) -> Iterator[Parent]:
        assert access.path is not None
        imports, folder = imports_for(access), _start_folder(access.path.parent)
        with self._turn:
            parent = self._newest.get((imports, folder))
            if parent is None or not self._is_on_offer(parent):
                parent = Parent(lambda command, **streams: _started(command, folder, **streams), imports)
                self._newest[imports, folder] = parent
            self._users[parent] = self._users.get(parent, 0) + 1
        try:
            yield parent
        finally:
            with self._turn:
                self._users[parent] -= 1
                if not self._users[parent]:
                    del self._users[parent]
                    parent.close()

    def _is_on_offer(self, parent: Parent) -> bool:
        is_new = time.monotonic() - parent.started < _SHARING_SECONDS
        return is_new and parent in self._users and parent.is_alive()


def _start_folder(skill_folder: Path) -> Path:
    """Where a skill's Python starts. That matters only to a relative entry of PYTHONPATH."""
    search_path = os.environ.get("PYTHONPATH")
    if search_path and not all(map(os.path.isabs, search_path.split(os.pathsep))):
        return skill_folder
    return Path(skill_folder.anchor)


@contextmanager
def _started(command: list[str], folder: Path, **streams: Any) -> Iterator["subprocess.Popen[Any]"]:
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()
