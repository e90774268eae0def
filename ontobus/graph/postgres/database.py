"""The Database that the shared tables run on, and its two kinds of transaction."""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import Any

from psycopg import Cursor, Error

from ontobus.graph.postgres.layout import allow_unfinished_texts
from ontobus.graph.postgres.link import Link
from ontobus.graph.store import T
from ontobus.graph.tables.database import Overtaken, Row
from ontobus.support.waiting import made_progress, show_progress

_PLAIN_INSERT = re.compile(r"INSERT INTO ([^?]+) VALUES \([?, ]+\)")
_WORTH_COPYING = 8
_MOST_WORDS = 100
# A purge truncates, which a snapshot does not survive, so a reader locks before it takes one.
_HOLD_OFF_PURGES = "LOCK records IN ACCESS SHARE MODE"
_MOMENT = "SELECT max(seq), pg_relation_filenode('records') FROM records"
"""It changes with every commit, and with every purge, which gives the table a new file."""


class PostgresDatabase:
    """The `Database` on a link, for use within `Link.using` and a transaction."""

    records_a_batch = 2000
    """Many, since each batch takes several round trips."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self.gave_way_at: int | None = None
        # Held until the commit is visible, so records appear in the order of their seq, with no gaps.
        self._take_writer_lock = f"SELECT pg_advisory_xact_lock({link.address.lock_key('writer')})"
        self._is_locked = False
        self._is_reading = False
        self._may_give_way = False
        self._has_given_way = False
        self._has_moved = False
        self._seen: Row | None = None
        """The moment that the caller saw, if upkeep has left it."""
        self._commit = "COMMIT"

    def in_snapshot(self, look: Callable[[], T]) -> T:
        """Call `look`, and again if need be, until one call has seen the graph at one moment."""
        if self._link.is_in_transaction:
            return look()
        with self._transaction(self._begin_snapshot(), is_locked=False):
            return self.giving_way(look)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """A transaction during which nobody else commits."""
        with self._transaction(self._begin_locked(), is_locked=True):
            yield

    def giving_way(self, work: Callable[[], T]) -> T:
        """Call `work`, whose upkeep may let others commit, and again if they did. It must come first."""
        self._may_give_way, self.gave_way_at = True, None
        try:
            while True:
                try:
                    return work()
                except Overtaken:
                    self._has_moved = not self._has_given_way
        finally:
            self._may_give_way = False

    def announce(self) -> None:
        """Have this transaction's commit wake the listeners."""
        self._commit = f'NOTIFY "{self._link.address.schema}"; COMMIT'

    @contextmanager
    def upkeep(self) -> Iterator[None]:
        self._seen, self._has_given_way = None, False
        if not self._is_locked:
            self._seen = self.rows(_MOMENT)[0]
            self._link.send(f"COMMIT; {self._begin_upkeep()}")
            self._is_locked = True
        yield
        if self._seen is None:
            return
        # A read that was overtaken once keeps the lock to its end, or busy writers could starve it.
        # A long pass does not count, since it is not made again.
        if self._is_reading and (self._has_given_way or not self._has_moved):
            moment = self._link.ask(f"COMMIT; {self._begin_snapshot()}; {_MOMENT}")
            self._is_locked = False
        else:
            moment = self.rows(_MOMENT)[0]
        if moment != self._seen:
            raise Overtaken

    def give_way(self) -> None:
        """The server grants its locks in the order in which they were asked for."""
        if not self._may_give_way:
            return
        self._seen = self._seen or self.rows(_MOMENT)[0]
        self._has_given_way = True
        _, file = self._link.ask(f"COMMIT; {self._begin_upkeep()}; {_MOMENT}")
        if file != self._seen[1]:
            raise Overtaken

    def settle(self, about: Collection[str] | None) -> None:
        """The tables change in the same transaction as the log, so they never trail it."""

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        made_progress()
        return self._cursor().execute(_numbered(sql), parameters).fetchall()

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        self._cursor().execute(_numbered(sql), parameters)

    def run_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if len(rows) == 1:
            self.run(sql, rows[0])
        elif len(rows) >= _WORTH_COPYING and (insert := _PLAIN_INSERT.fullmatch(sql)):
            with self._cursor().copy(f"COPY {insert[1]} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif rows:
            self._run_pipelined(sql, rows)

    def require_index(self, name: str) -> None:
        """Every index is there from the start."""

    def create_texts(self) -> None:
        """The table is made with the others, so that no search needs the right to create one."""
        if not allow_unfinished_texts(self._link):
            # Then the pass is one transaction, and nobody sees it unfinished.
            self._may_give_way = False

    def search_texts(self, words: list[str]) -> list[int]:
        longest = sorted(words, key=len, reverse=True)[:_MOST_WORDS]
        patterns = ["%" + re.sub(r"[\\%_]", r"\\\g<0>", word) + "%" for word in longest]
        sql = f"SELECT rowid FROM texts WHERE {' AND '.join(['text LIKE ?'] * len(patterns))}"
        return sorted(row[0] for row in self.rows(sql, patterns))

    def _run_pipelined(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        being_handled = sys.exception()
        try:
            self._cursor().executemany(_numbered(sql), rows)
        except Error as error:
            # The driver can't leave a pipeline that Ctrl-C or an alarm cut short, and raises that instead.
            interruption = error.__context__
            if interruption and interruption is not being_handled and not isinstance(interruption, Error):
                raise interruption from None
            raise

    def _cursor(self) -> Cursor[Row]:
        assert self._link.is_in_transaction, "only within a transaction do the tables' names mean ours"
        return self._link.cursor

    def _begin_snapshot(self) -> str:
        return f"{self._link.begin_snapshot()}; {_HOLD_OFF_PURGES}"

    def _begin_locked(self) -> str:
        return f"{self._link.begin_write()}; {self._take_writer_lock}"

    def _begin_upkeep(self) -> str:
        if not self._is_reading:
            return self._begin_locked()
        # What is derived can be derived again, so it need not wait for the disk.
        return f"{self._begin_locked()}; SET LOCAL synchronous_commit = off"

    def _post(self, sign: str) -> None:
        if self._is_locked and self._link.is_in_transaction:
            self._link.post(sign)

    @contextmanager
    def _transaction(self, begin: str, *, is_locked: bool) -> Iterator[None]:
        self._is_locked, self._is_reading = is_locked, not is_locked
        self._has_moved, self._commit = False, "COMMIT"
        self._link.send(begin)
        posts = show_progress(self._post)
        try:
            yield
        except Exception:
            if self._link.is_in_transaction:
                # A snapshot has changed nothing, and on a ROLLBACK psycopg forgets its prepared statements.
                self._link.send("ROLLBACK" if self._is_locked else "COMMIT")
            raise
        finally:
            posts.remove(self._post)
        self._link.send(self._commit)


@lru_cache(maxsize=256)
def _numbered(sql: str) -> str:
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql)
