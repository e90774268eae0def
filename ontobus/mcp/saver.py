"""Saves a mirror's file soon after each write, in a process of its own.

A save costs by the graph's size, so in a thread it would take the interpreter from the calls in flight. The
process hears of each write on its input. However the server ends, that input closes, and a last save follows.
"""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from ontobus.bus.api.opening import open_session
from ontobus.mcp.mirror import Mirror, Warn
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.errors import OntobusError

_QUIET_SECONDS = 0.2
_LONGEST_DELAY_SECONDS = 2.0
_SOONEST_RETRY_SECONDS = 1.0
_LATEST_RETRY_SECONDS = 30.0


class Saver:
    """The server's end. The process starts with the first write."""

    def __init__(self, mirror: Mirror, warn: Warn) -> None:
        self._mirror = mirror
        self._warn = warn
        self._process: subprocess.Popen[bytes] | None = None
        self._relay: threading.Thread | None = None

    def soon(self) -> None:
        if not self._mirror.is_behind():
            return
        try:
            if self._process is None or self._process.poll() is not None:
                self._finish()
                self._start()
            elif self._process.stdin:
                self._process.stdin.write(b".")
        except OSError as error:
            self._warn(f"can't run the process that saves {self._mirror.path}: {error.strerror}")

    def close(self) -> None:
        self.soon()
        self._finish()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._mirror.path],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._relay = threading.Thread(target=self._pass_on, args=[self._process.stderr], daemon=True)
        self._relay.start()

    def _pass_on(self, warnings: Iterable[bytes]) -> None:
        for line in warnings:
            self._warn(line.decode(errors="replace").rstrip())

    def _finish(self) -> None:
        if self._process and self._process.stdin and self._relay:
            with self._process:
                self._process.stdin.close()
                self._relay.join()
        self._process = None


def _keep_saving(mirror: Mirror) -> None:
    wanted, closed = threading.Event(), threading.Event()

    def listen() -> None:
        while os.read(0, 4096):
            wanted.set()
        closed.set()
        wanted.set()

    threading.Thread(target=listen, daemon=True).start()
    wanted.set()
    took, is_last = 0.0, False
    failure: str | None = None
    while not is_last:
        # A failed save is tried again unasked: the longer it took, the later.
        pause = min(_SOONEST_RETRY_SECONDS + 5 * took, _LATEST_RETRY_SECONDS)
        wanted.wait(pause if failure else None)
        # Under constant writes, saving takes at most half of one core.
        deadline = time.monotonic() + max(_LONGEST_DELAY_SECONDS, took)
        while wanted.is_set() and time.monotonic() < deadline:
            wanted.clear()
            closed.wait(_QUIET_SECONDS)
        is_last, started = closed.is_set(), time.monotonic()
        earlier, failure = failure, None
        if mirror.is_behind():
            failure = _save(mirror)
        if failure and (is_last or not earlier):
            tell_server(f"the file is not up to date, though its store has every write: {failure}")
        elif earlier and not failure:
            tell_server("the file is up to date again")
        took = time.monotonic() - started


def _save(mirror: Mirror) -> str | None:
    """Save the file, or return why that failed."""
    gc.disable()  # Collecting would scan the whole graph many times over, which adds half to a save.
    try:
        with closing(open_session(OPERATOR, mirror.workspace)) as session:
            mirror.save(session)
    except (OntobusError, OSError) as error:
        return str(error)
    finally:
        gc.collect()
    return None


def tell_server(warning: str) -> None:
    """From a process that the server has started, pass a warning on to it."""
    with suppress(OSError):  # A server that was killed no longer listens.
        os.write(2, f"{warning}\n".encode(errors="replace"))


if __name__ == "__main__":
    _keep_saving(Mirror(Path(sys.argv[1]), tell_server))
