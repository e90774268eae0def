"""The default store: an append-only file, a lock, and an index that may trail it."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard
from weakref import WeakSet

from ontobus.graph.cells import DamagedTables
from ontobus.graph.log.archives import FileArchives
from ontobus.graph.log.file import LogFile, LogReplaced, Stamp
from ontobus.graph.log.index import Index
from ontobus.graph.log.trail import FileTrail
from ontobus.graph.log.view import IndexView
from ontobus.graph.records import Logged, provenance
from ontobus.graph.store import Pulse, Store, T
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables.database import Overtaken
from ontobus.support import limits
from ontobus.support.errors import OntobusError, StoreUnavailable
from ontobus.support.files import replace_file
from ontobus.support.jsontext import digest
from ontobus.support.locks import FileLock
from ontobus.support.progress import Progress
from ontobus.support.workspace import Workspace

if TYPE_CHECKING:
    from ontobus.graph.revision import Revision, Rewritten

_TRIES = 4
_MOST_UNINDEXED_BYTES = 4 << 20

_indexes: WeakSet[Index] = WeakSet()


def _drop_inherited_locks() -> None:
    """In a forked child, close the locks' copies, which would stay held if the parent were killed."""
    for index in _indexes:
        index.lock.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_inherited_locks)


def _is_from_the_disk(error: BaseException) -> TypeGuard[OSError]:
    return isinstance(error, OSError) and error.errno is not None and not isinstance(error, BrokenPipeError)


class LogStore(Store):
    """The store whose log is a file of JSON lines, with an SQLite index beside it.

    `private` keeps the index to this object, for reading a file that is not ours to litter beside.
    `largest_record` is for reading one whose records may be larger than ours.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        progress: Progress | None = None,
        private: bool = False,
        largest_record: int = limits.RECORD_BYTES,
    ) -> None:
        # Two workspaces that link to one log must share its lock.
        self.log = LogFile(Path(os.path.realpath(workspace.log)), largest_record)
        self._progress = progress
        self._new_index(private=private)
        self.trail = FileTrail(workspace)
        self.archives: FileArchives = FileArchives(self.log.path)
        self.location = workspace.shown(workspace.log)
        self._last_commit: Stamp | None = None
        self._threads = threading.RLock()
        self._process = os.getpid()

    def read(self, look: Callable[[StoredView], T]) -> T:
        return self._recovering(lambda: self._read(look))

    def write(self, decide: Callable[[StoredView], tuple[list[Logged], T]]) -> T:
        return self._recovering(lambda: self._write(decide))

    def on_change(self, wake: Callable[[], None]) -> AbstractContextManager[bool]:
        from ontobus.graph.log.wakeup import watching

        return watching(self.log.path, wake)

    def dispatcher_lock(self, skill: str) -> FileLock:
        return FileLock(self.index.lock.path.with_name(f"{digest(skill)}.dispatcher"))

    def is_dispatching(self, skill: str) -> bool:
        lock = self.dispatcher_lock(skill)
        try:
            return lock.path.exists() and not lock.try_acquire()
        finally:
            lock.close()

    def leave_pulses(self, reports: Mapping[str, str]) -> None:
        for skill, report in reports.items():
            known = self.pulse(skill)
            with suppress(OSError):
                if known and known.report == report:
                    os.utime(self._pulse_file(skill))
                else:
                    replace_file(self._pulse_file(skill), report.encode(), durable=False)

    def pulse(self, skill: str) -> Pulse | None:
        file = self._pulse_file(skill)
        try:
            return Pulse(time.time() - file.stat().st_mtime, file.read_text(errors="replace"))
        except OSError:
            return None

    def rewrite(self, revision: "Revision") -> "Rewritten":
        from ontobus.graph.log.rewrite import rewrite

        def attempt() -> "Rewritten":
            with self.index.locked(to_write=True):
                self.index.catch_up()
                return rewrite(self.log, self.index, self.archives, revision)

        return self._recovering(attempt)

    def close(self) -> None:
        with self._threads:
            if self.index.unindexed and self._process == os.getpid():
                # The commits are durable already, and any reader would index them.
                with suppress(StoreUnavailable):
                    self.read(lambda view: None)
            self._let_go()

    def _pulse_file(self, skill: str) -> Path:
        return self.index.lock.path.with_name(f"{digest(skill)}.pulse")

    def _new_index(self, *, private: bool) -> None:
        self.index = Index(self.log, self.log.path.parent, private=private, progress=self._progress)
        _indexes.add(self.index)

    def _read(self, look: Callable[[StoredView], T]) -> T:
        while True:
            self.index.make_current()
            self.index.run("BEGIN")
            try:
                return look(IndexView(self.index))
            except Overtaken:
                continue
            finally:
                self.index.roll_back()

    def _write(self, decide: Callable[[StoredView], tuple[list[Logged], T]]) -> T:
        if self._last_commit is None:
            self.log.path.parent.mkdir(parents=True, exist_ok=True)
        with self.index.locked(to_write=True, may_give_way=True):
            while True:
                known = self._catch_up()
                try:
                    records, result = decide(IndexView(self.index))
                except Overtaken:
                    self._last_commit = None
                    continue
                if records:
                    self._append(records, known)
                return result

    def _catch_up(self) -> Stamp:
        last, signature = self._last_commit, self.log.signature()
        if last and last.signature == signature and last.size - self.index.state.size < _MOST_UNINDEXED_BYTES:
            self.index.check_before_use()
            return last
        self.index.catch_up()
        if error := self.index.unfolding():
            raise error
        if self.index.state.is_wide or self.index.state.has_problems:
            self._make_writable()
        known = self.index.state.stamp
        return known if known.signature else known._replace(signature=signature)

    def _make_writable(self) -> None:
        if self.index.state.is_wide:
            from ontobus.graph.log.rewrite import recode

            recode(self.log)
            self.index.catch_up()
        self.index.refuse_newer_format()
        debris = [(problem.start, problem.end) for problem in self.index.problems() if problem.debris]
        if debris:
            self.log.set_aside(debris, self.index.state.stamp)
            self.index.catch_up()

    def _append(self, records: list[Logged], known: Stamp) -> None:
        data = "".join([f"{logged.text}\n" for logged in records]).encode()
        follows_ours, self._last_commit = known is self._last_commit, None
        try:
            stamp = self.log.append(data, known, ends_in_newline=follows_ours)
        except LogReplaced:
            self._confirm(records)
            return
        if stamp:
            self.index.leave_stamp(stamp)
        self.index.unindexed.add(records)
        # Last, so that after an interrupt anywhere above the next write reads the log again.
        self._last_commit = stamp

    def _confirm(self, records: list[Logged]) -> None:
        """Raise LogReplaced unless the records are in the file that has just replaced the log.

        It may have been copied from the log before our write, or after.
        """
        last_id = provenance(records[-1].record)["id"].encode()
        with self.log.open() as file:
            if not any(last_id in line for line in file):
                raise LogReplaced

    def _recovering(self, attempt: Callable[[], T]) -> T:
        """Run `attempt`. The index is derived, so whatever is wrong with it is cured by a rebuild."""
        with self._threads:
            if self._process != os.getpid():
                # After a fork, the index's connection and the log's offset are still the parent's.
                self._let_go()
                self._process = os.getpid()
            self.index.gave_way_at = None
            for tries in range(1, _TRIES + 1):
                try:
                    return attempt()
                except LogReplaced:
                    problem = "it keeps being replaced"
                except (sqlite3.Error, DamagedTables) as error:
                    problem = f"its index fails: {error}"
                    self._start_over(error, tries)
                except OntobusError:
                    raise
                except BaseException as error:
                    if not _is_from_the_disk(error):
                        # Ctrl-C or an alarm can strike anywhere, even between taking the lock and noting it.
                        self._let_go()
                        self._new_index(private=self.index.keep_private)
                        raise
                    problem = error.strerror or str(error)
                    if not str(error.filename).startswith(str(self.index.path.parent)):
                        break
                    self._start_over(error, tries)
            raise StoreUnavailable(
                f"can't use {self.log.path}: {problem}",
                fix="nothing was written; check the disk's space and the folder's permissions",
            )

    def _start_over(self, error: Exception, tries: int) -> None:
        self._last_commit = None
        self.index.unindexed.clear()
        is_full = getattr(error, "sqlite_errorname", "") == "SQLITE_FULL"
        if not (is_full and tries == 1):
            with suppress(OSError), self.index.locked():
                self.index.discard()
        self.index.close()
        if is_full or tries > 1:
            self.index.keep_private = True

    def _let_go(self) -> None:
        self._last_commit = None
        self.index.unindexed.clear()
        self.index.close()
        self.index.lock.close()
        self.log.close()
