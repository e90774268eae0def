"""Loads a large memory file into its new store in a process of its own, and answers reads meanwhile.

Loading takes several times as long as parsing. Until it ends nobody can have written, so the graph is just
what the file holds. Writes wait for the end, as they can't be durable before.
"""

import gc
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

from ontobus.bus.api.opening import open_session
from ontobus.bus.session.protocol import Session
from ontobus.mcp.file_graph import session_on
from ontobus.mcp.memory_file import MemoryFile
from ontobus.mcp.mirror import Mirror, Warn
from ontobus.mcp.saver import tell_server
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.errors import OntobusError

_WORTH_A_PROCESS_BYTES = 1 << 20


class FirstLoad:
    """A load that is under way from the moment this is made."""

    def __init__(self, mirror: Mirror, warn: Warn) -> None:
        self._mirror = mirror
        self._warn = warn
        self._fingerprint = mirror.fingerprint()
        self._session: Session | None = None
        self._loader = threading.Thread(target=self._run_loader, daemon=True)
        self._loader.start()

    @classmethod
    def if_needed(cls, mirror: Mirror, warn: Warn) -> "FirstLoad | None":
        """Begin one if the store is new and the file is large."""
        with suppress(OSError):
            if mirror.is_new() and mirror.path.stat().st_size > _WORTH_A_PROCESS_BYTES:
                return cls(mirror, warn)
        return None

    def session(self) -> Session | None:
        """A session that reads the file itself. None once the graph may hold anything else."""
        if self._session is None and self._is_file_the_graph():
            with suppress(OSError):
                content = self._mirror.path.read_bytes()
                self._session = session_on(MemoryFile(content), self._mirror.workspace)
        return self._session if self._is_file_the_graph() else None

    def finish(self) -> None:
        """Wait for the load to end. If it failed, the next merge tries again, and gives the error."""
        if self._session:
            self._session.close()
            self._session = None
        self._loader.join()

    def has_news(self) -> bool:
        """Whether the graph may have changed since `session` answered."""
        return self._mirror.fingerprint() != self._fingerprint or self._mirror.is_behind()

    def _is_file_the_graph(self) -> bool:
        is_loading = self._loader.is_alive() and not self._mirror.has_base()
        return is_loading and self._mirror.fingerprint() == self._fingerprint

    def _run_loader(self) -> None:
        command = [sys.executable, "-P", "-m", __name__, str(self._mirror.path)]
        with suppress(OSError):
            loader = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True
            )
            for warning in loader.stderr.splitlines():
                self._warn(warning.decode(errors="replace"))


def _load(path: Path) -> None:
    gc.disable()  # Collecting would scan the parsed file many times over.
    mirror = Mirror(path, tell_server)
    with suppress(OntobusError), closing(open_session(OPERATOR, mirror.workspace)) as session:
        mirror.merge(session)


if __name__ == "__main__":
    _load(Path(sys.argv[1]))
