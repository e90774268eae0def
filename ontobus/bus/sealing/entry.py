"""The first program in a sandbox: it says that the sandbox stands, then becomes the command.

Run as a script, with the descriptor of the command's standard error and then the command. Until now standard
error was a socket to the parent, so that bubblewrap's complaints can't be confused with the command's.
"""

import os
import signal
import sys
from collections.abc import Mapping

READY = b"\0"
_NOT_RUNNABLE = 126
_NOT_FOUND = 127


def become(command: list[str], environment: Mapping[str, str], hint: str = "") -> int:
    """Replace this process with the command. If that fails, return the status that a shell would give."""
    # Python ignores these, and a program would inherit that.
    for name in ("SIGPIPE", "SIGXFSZ"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError)
        print(f"error: can't run {command[0]!r}: {error.strerror}{hint * is_missing}", file=sys.stderr)
        return _NOT_FOUND if is_missing else _NOT_RUNNABLE


def main() -> int:
    errors = int(sys.argv[1])
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.write(2, READY)
    os.dup2(errors, 2)
    os.close(errors)
    hint = "\n  fix: a sealed skill sees only the system, this Python, the workspace and the policy's `read`"
    return become(sys.argv[2:], os.environ, hint)


if __name__ == "__main__":
    sys.exit(main())
