"""The user's command that wakes an agent: checking it, and running it once."""

import os
import shlex
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress

from ontobus.support.errors import InvalidInput, OntobusError

TIMEOUT_SECONDS = 1800.0
"""Long, since the command may run a whole turn of the agent."""
_GRACE_SECONDS = 5.0
_GLANCE_SECONDS = 0.1
_IDENTITY = ("ONTOBUS_ACTOR", "ONTOBUS_HOST", "ONTOBUS_SKILL")
_STDERR = 2


class NotifyCommand:
    """A program and its arguments. Making one raises InvalidInput if it could never run."""

    def __init__(self, line: str, timeout: float = TIMEOUT_SECONDS) -> None:
        try:
            self.words = shlex.split(line)
        except ValueError as error:
            raise InvalidInput(
                f"can't split the --notify command into words: {str(error).lower()}",
                fix="quote its arguments as for a shell",
            ) from None
        if not self.words:
            raise InvalidInput("the --notify command is empty", fix="name a program that wakes the agent")
        self.program = self.words[0]
        if shutil.which(self.program) is None:
            raise InvalidInput(
                f"the --notify program {self.program!r} is not found, or is not executable",
                fix="give its full path; it runs with no shell, so for one write: sh -c '…'",
            )
        self._timeout = timeout

    def run(self, text: str, stopping: threading.Event) -> None:
        """Give it the text on stdin, and raise unless it exits 0. Setting `stopping` ends it."""
        environment = {name: value for name, value in os.environ.items() if name not in _IDENTITY}
        try:
            # What it prints must not mix with the watcher's own lines.
            process = subprocess.Popen(
                self.words, stdin=subprocess.PIPE, stdout=_STDERR, env=environment, start_new_session=True
            )
        except OSError as error:
            raise self._failure(f"can't be started: {error.strerror}") from None
        # A notice fits in a pipe's buffer, so this returns even if the command never reads it.
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(f"{text}\n".encode())
        started = time.monotonic()
        while not _has_ended(process, _GLANCE_SECONDS):
            seconds = time.monotonic() - started
            if stopping.is_set() or seconds > self._timeout:
                _end(process)
                raise self._failure(f"was stopped after {min(seconds, self._timeout):.0f} s")
        if process.returncode < 0:
            raise self._failure(f"was ended by signal {-process.returncode}")
        if process.returncode:
            raise self._failure(f"exited with status {process.returncode}")

    def _failure(self, what: str) -> OntobusError:
        """It names only the program, as an argument may be a token."""
        return OntobusError(f"the --notify command {self.program} {what}; its events will be told again")


def _has_ended(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End its whole process group, politely at first."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        _has_ended(process, _GRACE_SECONDS)
