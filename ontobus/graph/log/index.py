"""Keeps the index in step with the log, whoever changed the log and however."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from ontobus.graph.cells import DamagedTables, load
from ontobus.graph.log.file import LogFile, Stamp, as_utf8, checksum, chunks
from ontobus.graph.log.sqlite import SqliteFile
from ontobus.graph.log.unindexed import Unindexed
from ontobus.graph.tables.database import TABLES_VERSION, Overtaken, rows_among
from ontobus.support.errors import StoreUnavailable
from ontobus.support.jsontext import compact
from ontobus.support.locks import FileLock
from ontobus.support.progress import Done, Progress
from ontobus.support.version import __version__
from ontobus.support.waiting import tell_why, working_on

if TYPE_CHECKING:
    from ontobus.graph.log.reader import Problem

_VERSION = f"{TABLES_VERSION} {__version__}"
_WORTH_CACHING_BYTES = 1 << 20
_WORTH_SHOWING_BYTES = 8 << 20


class State(NamedTuple):
    """How far the index has read."""

    version: str = _VERSION
    signature: list[int] | None = None
    """The log's, if it had settled. Otherwise the next reader checks the content again."""
    size: int = 0
    crc: int = 0
    resume: int = 0
    line: int = 1
    is_wide: bool = False
    has_problems: bool = False
    is_unfolded: bool = False
    """Whether records that a compaction folded are back in the log."""

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.signature, self.size, self.crc)


class _LockLost(Exception):
    """The lock was given to others, and not got back. It is no OntobusError, after which a batch goes on."""

    def __init__(self, error: StoreUnavailable) -> None:
        self.error = error


class Index(SqliteFile):
    """The Database of the file store. It changes only under the writer lock."""

    def __init__(self, log: LogFile, folder: Path, *, private: bool, progress: Progress | None) -> None:
        super().__init__(folder / ".ontobus" / f"{log.path.name}.index", log.path)
        self.keep_private = private
        self.state = State()
        self.unindexed = Unindexed()
        self.lock = FileLock(folder / ".locks" / f"{log.path.name}.writer")
        self._log_file = log
        self._progress = progress
        self._is_locked = False
        self._is_in_doubt = False
        self._may_give_way = False
        self._has_given_way = False

    @contextmanager
    def locked(self, *, to_write: bool = False, may_give_way: bool = False) -> Iterator[None]:
        """Holding the writer lock also keeps a reader from seeing a commit that is not yet durable.

        With `may_give_way`, long upkeep lets others in, and then raises Overtaken.
        """
        if self._is_locked:
            yield
            return
        self._may_give_way = may_give_way
        self._is_locked = self._acquire(to_write)
        try:
            yield
        except _LockLost as loss:
            raise loss.error from None
        finally:
            if self._is_locked:
                self._is_locked = False
                self.lock.release()

    def make_current(self) -> None:
        self._is_in_doubt = False
        signature = self._log_file.signature()
        if signature is None and self.state.size:
            self._log_file.await_quiet()
            signature = self._log_file.signature()
        if signature is None:
            # With no log there is nothing to keep, and reading must leave no trace.
            if not (self.is_open() and self.state.size == 0):
                with self.building(private=True):
                    self._save(State())
            self.unindexed.clear()
            return
        if self.is_open() and self.state.signature == signature:
            return
        if self._load_state() and self.state.signature == signature:
            self.unindexed.clear()
            return
        with self.locked():
            self.catch_up()

    def catch_up(self) -> None:
        """The caller holds the lock."""
        has_index = self._load_state()
        if not (has_index and self._read_on()):
            if has_index and self.state.size:
                self._log_file.await_quiet()
                if self.state.size > _WORTH_SHOWING_BYTES:
                    tell_why(f"{self._log_file.path} was edited, so its index is being built again")
            self._rebuild()
        self.unindexed.clear()

    def problems(self) -> "list[Problem]":
        if not self.state.has_problems:
            return []
        from ontobus.graph.log.reader import Problem

        return [Problem(*row) for row in self.rows("SELECT * FROM problems")]

    def lines_of(self, numbers: Iterable[int]) -> dict[int, int]:
        rows = rows_among(self, "SELECT position, seq FROM records WHERE seq IN (*)", numbers)
        lines, start, line = {}, 0, 1
        with self._log_file.open() as file:
            content = as_utf8(file) or file
            for position, number in sorted(rows):
                line += sum(chunk.count(b"\n") for chunk in chunks(content, start, position))
                lines[number], start = line, position
        return lines

    def refuse_newer_format(self) -> None:
        """Before a write, which would be decided without the records that we can't read."""
        from ontobus.graph.log.dialects import NEWER_FORMAT

        for problem in self.problems():
            if problem.reason == NEWER_FORMAT:
                raise StoreUnavailable(
                    "the log was written by a newer ontobus",
                    path=str(self._log_file.path),
                    line=problem.line,
                    fix="upgrade ontobus",
                )

    def unfolding(self) -> StoreUnavailable | None:
        if not self.state.is_unfolded:
            return None
        return StoreUnavailable(
            "a merge has brought back records that `ontobus compact` had folded, so the graph may show old "
            "values, and nothing is written or delivered",
            path=str(self._log_file.path),
            fix="run `ontobus doctor --repair`, which takes them out again",
        )

    def settle(self, about: Collection[str] | None) -> None:
        is_in_doubt, self._is_in_doubt = self._is_in_doubt, False
        if (is_in_doubt and not self.is_open()) or (
            self.unindexed and (about is None or self.unindexed.concerns(about))
        ):
            self.catch_up()

    def check_before_use(self) -> None:
        """Many writes look nothing up, and need not know whether the index is still there."""
        self._is_in_doubt = True

    @contextmanager
    def upkeep(self) -> Iterator[None]:
        in_snapshot = self.connection.in_transaction
        if in_snapshot:
            self.run("COMMIT")
            # A read within a write can't make that write start again.
            self._may_give_way = False
        self._has_given_way = False
        with nullcontext() if self._is_private else self.locked(may_give_way=True), self._transaction():
            yield
        if self._has_given_way:
            raise Overtaken
        if in_snapshot:
            self.run("BEGIN")

    def give_way(self) -> None:
        self.run("COMMIT")
        if self._is_locked and self._may_give_way and not self._is_private and self.lock.give_way():
            self._is_locked, self._has_given_way = False, True
            try:
                self.lock.acquire()
            except StoreUnavailable as error:
                raise _LockLost(error) from None
            self._is_locked = True
            if not self.is_open():
                raise Overtaken
        self.run("BEGIN IMMEDIATE")

    def leave_stamp(self, stamp: Stamp) -> None:
        """Spares every other process a checksum of the whole log. Only a hint, so it may fail."""
        if self._is_locked and stamp.signature:
            with suppress(OSError):
                self.lock.write_note(stamp.encode())

    def _read_on(self) -> bool:
        """False if the log has changed in another way than by growing."""
        if self.state.signature and self.state.signature == self._log_file.signature():
            return True
        with self._log_file.open() as file:
            now = self._stamp_of(file)
            if now is not None and now != self.state.stamp:
                with self._transaction():
                    self._read_in(file, self.state, now)
        return now is not None

    def _rebuild(self) -> None:
        with self._log_file.open() as file:
            signature, size = self._log_file.measure(file)
            with working_on("rebuilding the index"), self.building(private=not size):
                self._read_in(file, State(), Stamp(signature, size, checksum(file, 0, size)))

    def _acquire(self, to_write: bool) -> bool:
        if (
            not to_write
            and (self.keep_private or not self._log_file.path.exists())
            and not self.lock.path.exists()
        ):
            return False
        try:
            self.lock.acquire()
        except OSError:
            if to_write:
                raise
            self.close()
            self.keep_private = True
            return False
        return True

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        state = self.state
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self.state = state
            self.roll_back()
            raise

    def _load_state(self) -> bool:
        if not (self.is_open() or self.open()):
            return False
        try:
            stored = load(self.rows("SELECT doc FROM state")[0][0])
            if stored[0] != _VERSION:
                return False
            self.state = State(*stored)
        except (LookupError, TypeError) as error:
            raise DamagedTables from error
        return True

    def _stamp_of(self, file: BinaryIO) -> Stamp | None:
        """The log's stamp now, if the log still begins with what the index has read."""
        known = self.state
        signature, size = self._log_file.measure(file)
        if signature and signature == known.signature:
            return known.stamp
        if size < known.size or (size > known.size and (known.is_wide or not known.size)):
            return None
        left = Stamp.decode(self.lock.read_note()) if self._is_locked else None
        if left and left.signature == self._log_file.signature() and left.size == size:
            return left if checksum(file, known.size, size, known.crc) == left.crc else None
        if checksum(file, 0, known.size) != known.crc:
            return None
        return Stamp(signature, size, checksum(file, known.size, size, known.crc))

    def _read_in(self, file: BinaryIO, known: State, now: Stamp) -> None:
        # Most reads find the index current.
        from ontobus.graph.fold_marks import Lookout
        from ontobus.graph.log.reader import Reading
        from ontobus.graph.tables.projection import project

        recoded = None if known.size else as_utf8(file)
        end = len(recoded.getbuffer()) if recoded else now.size
        if known.is_wide:
            self._save(known._replace(signature=now.signature))
            return
        reading = Reading(recoded or file, known.resume, end, known.line, self._log_file.largest_record)
        if known.size and end - known.resume > _WORTH_CACHING_BYTES:
            self.run("PRAGMA cache_size = -32768")
        first = self.rows("SELECT body FROM records WHERE seq = 1")
        lookout = Lookout(load(first[0][0]) if first else None)
        with self._shown(known.resume, end) as done:
            project(self, lookout.watching(reading), done)
        has_problems = bool(reading.problems)
        if known.has_problems:
            self.run("DELETE FROM problems WHERE start >= ?", (known.resume,))
            has_problems = has_problems or bool(self.rows("SELECT 1 FROM problems LIMIT 1"))
        self.run_many("INSERT INTO problems VALUES (?, ?, ?, ?, ?)", reading.problems)
        is_unfolded = known.is_unfolded or lookout.has_seen_any
        self._save(State(_VERSION, *now, *reading.resume, bool(recoded), has_problems, is_unfolded))
        self.leave_stamp(now)

    def _save(self, state: State) -> None:
        self.run("REPLACE INTO state (rowid, doc) VALUES (1, ?)", (compact(state),))
        self.state = state

    @contextmanager
    def _shown(self, start: int, end: int) -> Iterator[Done | None]:
        """For a long stretch of the log, a function that shows how far it is indexed, given a position."""
        size = end - start
        if size <= _WORTH_SHOWING_BYTES:
            yield None
            return
        bar = self._progress("Indexing the log", size) if self._progress else nullcontext(None)
        with bar as show, working_on("reading the log", size) as tell_waiters:

            def done(position: int) -> None:
                tell_waiters(position - start)
                if show:
                    show(position - start)

            yield done
