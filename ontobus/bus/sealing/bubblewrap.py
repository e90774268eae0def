"""Starting bubblewrap, and saying why it would not start."""

import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from ontobus.bus.sealing import entry, software
from ontobus.bus.sealing.mounts import Mounts
from ontobus.support.errors import InvalidInput

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session", "--die-with-parent"),
    # Root needs no capability to change the kernel's settings through /proc.
    *("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
)
_CREDENTIALS = struct.Struct("iII")
"""A process, its user and its group."""
_ALLOW_NAMESPACES = (
    "let this user make user namespaces: see the sysctls user.max_user_namespaces, "
    "kernel.unprivileged_userns_clone and kernel.apparmor_restrict_unprivileged_userns, "
    "or the container's seccomp and AppArmor profiles"
)


class Running(NamedTuple):
    """A sandbox, by bubblewrap's process and the ids of two inside it."""

    process: "subprocess.Popen[bytes]"
    init: int
    """The sandbox's first process, which takes all the others with it."""
    command: int

    def send_signal(self, number: int) -> None:
        """Signal the command's group as it is now: `timeout` and some shells start one of their own."""
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(os.getpgid(self.command), number)

    def end(self) -> None:
        with self.process, suppress(ProcessLookupError):
            if self.process.poll() is None:
                os.kill(self.init, signal.SIGKILL)


def find_bubblewrap() -> str:
    if sys.platform != "linux":
        raise InvalidInput("sealing needs Linux", fix="run sealed skills in a Linux machine or container")
    if program := shutil.which("bwrap"):
        return program
    raise InvalidInput(
        "sealing needs bubblewrap, and there is no bwrap on the PATH",
        fix="install it, such as with `apt install bubblewrap` or `dnf install bubblewrap`",
    )


def start(
    options: Sequence[str],
    command: Sequence[str],
    environment: dict[str, str],
    *,
    stdin: int | None = None,
    stdout: int | None = None,
    pass_fds: Sequence[int] = (),
) -> Running:
    """Start the command in a sandbox, and return once that stands. It dies with the calling thread."""
    program = find_bubblewrap()
    facts, facts_end = os.pipe()
    reports, reports_end = socket.socketpair()
    with open(facts, "rb") as facts_file, reports:
        reports.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        with reports_end, ExitStack() as handed_over:
            handed_over.callback(os.close, facts_end)
            errors = os.dup(2)
            handed_over.callback(os.close, errors)
            inside = [sys.executable, "-I", "-S", entry.__file__, str(errors), *command]
            process = subprocess.Popen(
                [program, *_ISOLATION, *options, "--remount-ro", "/", "--info-fd", str(facts_end), *inside],
                # Not --clearenv: the sandbox can read bubblewrap's own environment in /proc/1.
                env=environment,
                stdin=stdin,
                stdout=stdout,
                stderr=reports_end.fileno(),
                pass_fds=[*pass_fds, facts_end, errors],
                # A terminal's Ctrl-C would kill bubblewrap before the command could tidy up.
                start_new_session=True,
            )
        try:
            command_id = _await_entry(reports)
            return Running(process, json.load(facts_file)["child-pid"], command_id)
        except BaseException:
            with process:
                process.kill()
            raise


def try_bubblewrap() -> None:
    """Raises, with the reason and the fix, unless a sandbox can be made here."""
    find_bubblewrap()
    mounts = Mounts((), ())
    for path in (*software.system_paths(), *software.python_paths()):
        mounts.show(path)
    start(mounts.arguments(), [sys.executable, "-ISc", ""], {}, stdin=subprocess.DEVNULL).end()


def _await_entry(reports: socket.socket) -> int:
    """Wait for the sandbox, and return the command's process id, which the kernel sends along."""
    said = b""
    while True:
        more, credentials, *_ = reports.recvmsg(4096, socket.CMSG_SPACE(_CREDENTIALS.size))
        if entry.READY in more:
            return int(_CREDENTIALS.unpack(credentials[0][2])[0])
        if not more:
            reason = " ".join(said.decode(errors="replace").split()) or "it gave no reason"
            raise InvalidInput(f"bubblewrap can't make a sandbox here: {reason}", fix=_fix_for(reason))
        said += more


def _fix_for(reason: str) -> str:
    if "Unknown option" in reason:
        return "install bubblewrap 0.5 or later"
    if "maximum number of arguments" in reason:
        return "move the files at the top of the workspace into folders"
    if any(sign in reason for sign in ("namespace", "uid map", "not permitted", "slave", "no reason")):
        return _ALLOW_NAMESPACES
    return "make that path readable for this user"
