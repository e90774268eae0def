"""What the three commands print, and how they end."""

import io
import os
import sys
from collections.abc import Callable
from typing import TextIO

from recording import Finding

import ontobus

_INTERRUPTED = 130


class Failure(Exception):
    """Ends the command with its text and an exit code."""

    def __init__(self, message: str, exit_code: int = 2) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def run(command: Callable[[], int]) -> int:
    """Return the command's exit code, with errors as one message and not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return command()
    except (ontobus.OntobusError, Failure) as error:
        warn(f"error: {error}")
        return error.exit_code
    except KeyboardInterrupt:
        return _INTERRUPTED


def say(line: str) -> bool:
    """Print a result. Return False if its reader has just gone, as `head` does; later lines are dropped."""
    return _write(line, sys.stdout)


def warn(line: str) -> None:
    _write(line, sys.stderr)


def promise_line(owner: str, finding: Finding) -> str:
    if ":" in owner:
        # Or a sender's name could pass for another line of the output, such as the totals.
        owner = f'"{owner}"'
    return f"{owner}: {finding.description} (due {finding.due or 'unknown'})"


def printable(text: str) -> str:
    """Return a name from outside, with its control characters and line ends escaped."""
    return repr(text)[1:-1]


def _write(line: str, stream: TextIO) -> bool:
    try:
        print(line, file=stream, flush=True)
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        return False
    return True
