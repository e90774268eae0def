"""The thread that wakes an idle agent, by running a command with each new notice."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import closing

from ontobus.bus.dispatch.notify_command import NotifyCommand
from ontobus.bus.inbox.notices import notice
from ontobus.graph.store import Store
from ontobus.support.cache import read_cache, write_cache
from ontobus.support.errors import OntobusError
from ontobus.support.jsontext import Json, compact, digest
from ontobus.support.locks import FileLock
from ontobus.support.workspace import Workspace

_QUIET_SECONDS = 1.0
"""A burst is over once the log has stood still for this long."""
_LONGEST_BURST_SECONDS = 5.0
_FIRST_BACKOFF_SECONDS = 2.0
_LONGEST_BACKOFF_SECONDS = 600.0


class Notifier(threading.Thread):
    """Tells of the skills in `only`, or all. `say` gets remarks for the operator.

    Watchers with the same command share a lock and what they have told, so each event is told once.
    """

    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        command: NotifyCommand,
        only: Collection[str],
        *,
        poll: float,
        say: Callable[[str], None],
    ) -> None:
        name = f"notify-{digest(compact([command.words, sorted(only)]))}"
        super().__init__(name=name, daemon=True)
        self._workspace = workspace
        self._store = store
        self._command = command
        self._only = only
        self._poll = poll
        self._say = say
        self._stopping = threading.Event()
        self._head: int | None = None
        self._unsaved: Json | None = None

    def stop(self) -> None:
        """Ask it to end. A command that is running is ended, and its events count as not told."""
        self._stopping.set()

    def run(self) -> None:
        pause, known_trouble = 0.0, None
        backoff = _FIRST_BACKOFF_SECONDS
        while not self._stopping.wait(pause):
            try:
                self._await_quiet()
                self.tell()
            except Exception as error:
                # Whatever it is, it must not end the notices for good.
                trouble = str(error) if isinstance(error, OntobusError) else f"can't notify: {error!r}"
                if trouble != known_trouble:
                    self._say(trouble)
                pause, known_trouble = backoff, trouble
                backoff = min(2 * backoff, _LONGEST_BACKOFF_SECONDS)
            else:
                pause, known_trouble = self._poll, None
                backoff = _FIRST_BACKOFF_SECONDS

    def tell(self) -> None:
        """Run the command if anything is new, unless another watcher is running it. Raises if it fails."""
        with closing(FileLock(self._workspace.locks / self.name)) as lock:
            if not self._take(lock):
                return
            told = self._unsaved or read_cache(self._workspace, self.name)
            news = notice(self._workspace, self._store, told, self._only)
            if self._stopping.is_set():
                return
            if news.text:
                self._command.run(news.text, self._stopping)
            if news.told != told:
                self._save(news.told)
        if news.text:
            self._say(f"notified by {self._command.program}")

    def _take(self, lock: FileLock) -> bool:
        try:
            return lock.try_acquire()
        except OSError as error:
            raise OntobusError(
                f"can't notify: {self._workspace.shown(lock.path)} can't be locked: {error.strerror}",
                fix="check the disk's space and the folder's permissions",
            ) from None

    def _save(self, told: Json) -> None:
        """Keep what has been told. With a full disk it stays in memory, or the agent would hear it again."""
        write_cache(self._workspace, self.name, told)
        self._unsaved = None if read_cache(self._workspace, self.name) == told else told

    def _await_quiet(self) -> None:
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while time.monotonic() < deadline:
            earlier, self._head = self._head, self._store.read(lambda view: view.head())
            if earlier == self._head or self._stopping.wait(_QUIET_SECONDS):
                return
