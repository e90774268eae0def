"""Making the standard streams safe to use, however the program was started."""

import io
import os
import sys
from typing import TextIO


def prepare_streams() -> None:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Left closed, its number would go to the log or a lock, and a handler would print into that.
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "w" if number else "r", errors="backslashreplace"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Graphviz and the like read UTF-8, while Windows gives a file or a pipe its legacy code page.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def abandon(stream: TextIO) -> None:
    """Discard what goes to a stream after a broken pipe, or Python's flush on exit would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
