"""Running a sealed command as if it were this process: its streams, its signals and its exit status."""

import os
import signal
from pathlib import Path

from ontobus.bus.guard.exposure import Exposure
from ontobus.bus.sealing.bubblewrap import Running
from ontobus.bus.sealing.sandbox import sealed
from ontobus.registry.access import Access
from ontobus.support.workspace import Workspace

_PASSED_ON = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGWINCH")


def run_sealed(workspace: Workspace, access: Access, command: list[str], exposure: Exposure | None) -> int:
    """Run the command and return its status as a shell does: 128 and the number, if a signal ended it."""
    running: Running | None = None
    early: list[int] = []

    def pass_on(number: int, frame: object) -> None:
        if running:
            running.send_signal(number)
        else:
            early.append(number)

    for number in (getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, pass_on)
    here = Path(os.path.realpath("/proc/self/cwd"))
    with sealed(workspace, access, command, folder=here, exposure=exposure) as started:
        running = started
        for number in early:
            running.send_signal(number)
        status = running.process.wait()
    return status if status >= 0 else 128 - status
