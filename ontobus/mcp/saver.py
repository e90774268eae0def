"""Saves a mirror's file soon after each write, in a process of its own.

A save costs by the graph's size. In a thread it would take the interpreter from the calls in flight, and it
would die with a server that its host is in a hurry to end.
"""

import gc
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

from ontobus.bus.session import open_session
from ontobus.mcp.mirror import Mirror, Warn
from ontobus.registry.skill import OPERATOR
from ontobus.support.errors import OntobusError

_QUIET_SECONDS = 0.2
_LONGEST_DELAY_SECONDS = 2.0


class Saver:
    def __init__(self, mirror: Mirror, warn: Warn) -> None:
        self._mirror = mirror
        self._warn = warn
        self._wanted = threading.Event()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_saving, daemon=True).start()

    def soon(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self._save()

    def _keep_saving(self) -> None:
        took = 0.0
        # Under constant writes, saving takes at most half of one core.
        while self._wait_for_a_lull(max(_LONGEST_DELAY_SECONDS, took)):
            started = time.monotonic()
            self._save()
            took = time.monotonic() - started

    def _wait_for_a_lull(self, longest: float) -> bool:
        """Until writes have come and paused, or gone on for that many seconds. False once closed."""
        self._wanted.wait()
        deadline = time.monotonic() + longest
        while self._wanted.is_set() and time.monotonic() < deadline:
            self._wanted.clear()
            if self._closed.wait(_QUIET_SECONDS):
                return False
        return True

    def _save(self) -> None:
        if not self._mirror.is_behind():
            return
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__, self._mirror.path],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            self._warn(f"can't start the process that saves {self._mirror.path}: {error.strerror}")
        else:
            for line in done.stderr.splitlines():
                self._warn(line)


def _save_once(path: Path) -> None:
    gc.disable()  # Collecting would scan the whole graph many times over, and this process is about to end.
    warnings: list[str] = []
    mirror = Mirror(path, warnings.append)
    try:
        with closing(open_session(OPERATOR, mirror.workspace)) as session:
            mirror.save(session)
    except OntobusError as error:
        warnings.append(f"the file is not up to date, though its store has every write: {error}")
    for warning in warnings:
        print(warning, file=sys.stderr)


if __name__ == "__main__":
    _save_once(Path(sys.argv[1]))
