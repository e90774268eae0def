"""The index's SQLite file, which anyone may delete or damage at any time."""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ontobus.graph.tables.database import Row, table_statements
from ontobus.support.files import copy_permissions, make_unversioned_folder
from ontobus.support.waiting import made_progress

_SQL_NAMES = {"integer": "INTEGER", "text": "TEXT", "bytes": "BLOB", "clustered": "WITHOUT ROWID"}
_OWN_TABLES = [
    "CREATE TABLE state (doc TEXT NOT NULL)",
    "CREATE TABLE problems (start INTEGER, stop INTEGER, line INTEGER, reason TEXT, debris INTEGER)",
    "CREATE INDEX problems_by_start ON problems (start)",
]
_SHARED_MEMORY_BYTES = 32768
_TRIGRAM_TABLE = "CREATE VIRTUAL TABLE texts USING fts5(text,tokenize='trigram case_sensitive 1',detail=none)"
_TRIGRAMS_A_WORD = 12
_ROWS_AN_INSERT = 20
_NULL = float("nan")
"""SQLite stores NaN as NULL, and Python binds a float several times faster than None."""


class SqliteFile:
    """A connection to the index. Where the file can't be written, a private copy stands in for it."""

    records_a_batch = 200
    """Few enough that their objects stay in the processor's cache from parsing to inserting."""

    def __init__(self, path: Path, log: Path) -> None:
        self.path = path
        self.keep_private = False
        self.gave_way_at: int | None = None
        self._is_private = False
        self._log = log
        self._names = [f"{path}{suffix}" for suffix in ("", "-shm", "-wal")]
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, ...] | None = None
        self._unbuilt: dict[str, str] = {}
        """By name, the statement for each index that is put off until the tables are filled."""

    @property
    def connection(self) -> sqlite3.Connection:
        assert self._connection is not None
        return self._connection

    def is_open(self) -> bool:
        """Whether the open database is still the one that others use. If not, it is let go."""
        if self._connection is None:
            return False
        if self._is_private or self._identify() == self._identity:
            return True
        with suppress(OSError):
            # Closing would checkpoint through a mapping that is gone, unless the database has gone too.
            if self._identity and os.stat(self._names[0]).st_ino == self._identity[0]:
                os.unlink(self._names[0])
        self.close()
        return False

    def open(self) -> bool:
        """Connect to the index. False if there is none that can be trusted."""
        if self.keep_private or not os.access(self.path, os.W_OK) or not os.access(self.path.parent, os.W_OK):
            return self._open_copy()
        with suppress(FileNotFoundError):
            inode = os.stat(self.path).st_ino
            self._is_private = False
            self._connection = _connect(self.path, "mode=rw")
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute("SELECT 1 FROM state")
            self._identity = self._identify()
            if self._identity and self._identity[0] == inode and self._is_original():
                return True
        self.close()
        return False

    @contextmanager
    def building(self, *, private: bool) -> Iterator[None]:
        """Fill empty tables, which then take the old ones' place. The caller holds the writer lock."""
        self.close()
        self._is_private = private or self.keep_private or not os.access(self.path.parent.parent, os.W_OK)
        draft = self.path.with_suffix(".new")
        if not self._is_private:
            make_unversioned_folder(self.path.parent)
            draft.unlink(missing_ok=True)
            draft.touch()
            copy_permissions(self._log, draft)
        self._connection = _connect(None if self._is_private else draft, "mode=rw")
        try:
            self._connection.executescript(
                "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA cache_size = -81920; BEGIN"
            )
            statements = table_statements(**_SQL_NAMES) + _OWN_TABLES
            # Sorting once is faster than inserting at random.
            self._unbuilt = {one.split()[2]: one for one in statements if "CREATE INDEX" in one}
            for statement in (one for one in statements if "CREATE INDEX" not in one):
                self._connection.execute(statement)
            yield
            for name in list(self._unbuilt):
                made_progress()
                self.require_index(name)
            self._connection.execute("COMMIT")
            if not self._is_private:
                self._put_in_place(draft)
        except BaseException:
            self.close()
            if not self._is_private:
                draft.unlink(missing_ok=True)
            raise

    def open_in_memory(self) -> None:
        """Connect to new, empty tables that never reach a disk."""
        self._is_private = True
        self._connection = sqlite3.connect(":memory:", isolation_level=None)
        for statement in (*table_statements(**_SQL_NAMES), "BEGIN"):
            self._connection.execute(statement)

    def discard(self) -> None:
        """Delete the index. The caller holds the writer lock."""
        if not self.keep_private:
            try:
                self._delete_files()
            except PermissionError:
                # Windows deletes no file that is open.
                self.close()
                self._delete_files()
        self.close()

    def close(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None
        self._unbuilt = {}

    def roll_back(self) -> None:
        if self._connection is not None:
            self._connection.rollback()

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        made_progress()
        return self.connection.execute(sql, parameters).fetchall()

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        self.connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        made_progress()
        together = len(rows) - len(rows) % _ROWS_AN_INSERT if sql.startswith("INSERT") else 0
        if together:
            batches = (rows[start : start + _ROWS_AN_INSERT] for start in range(0, together, _ROWS_AN_INSERT))
            values = (
                [_NULL if value is None else value for row in some for value in row] for some in batches
            )
            self.connection.executemany(_for_many_rows(sql), values)
        if len(rows) > together:
            self.connection.executemany(sql, rows[together:])

    def require_index(self, name: str) -> None:
        if name in self._unbuilt:
            self.run(self._unbuilt.pop(name))

    def create_texts(self) -> None:
        try:
            self.run(_TRIGRAM_TABLE)
        except sqlite3.OperationalError:
            # Some builds of SQLite have no trigram index. Searching is then slower, and gives the same.
            self.run("CREATE TABLE texts (text TEXT NOT NULL)")

    def search_texts(self, words: list[str]) -> list[int]:
        words = sorted(words, key=len, reverse=True)[:100]
        tests, parameters = ["instr(text, ?)"] * len(words), list(words)
        trigrams = {word[at : at + 3] for word in words for at in range(len(word) - 2)[-_TRIGRAMS_A_WORD:]}
        if trigrams and self.rows("SELECT 1 FROM sqlite_master WHERE name = 'texts_idx'"):
            tests.append("texts MATCH ?")
            parameters.append(" ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams))
        rows = self.rows(f"SELECT rowid FROM texts WHERE {' AND '.join(tests)} ORDER BY rowid", parameters)
        return [row[0] for row in rows]

    def _delete_files(self) -> None:
        for name in self._names:
            with suppress(FileNotFoundError):
                os.unlink(name)

    def _birthmark(self, database: Path) -> int:
        """A number that no copy of the index shares, since no tool can copy the time of a file's last change.

        The file that gives it is the folder's .gitignore, which is written once.
        """
        try:
            marker = os.stat(self.path.with_name(".gitignore"))
        except FileNotFoundError:
            return -1
        return zlib.crc32(f"{os.stat(database).st_ino} {marker.st_ctime_ns}".encode()) >> 1

    def _is_original(self) -> bool:
        """Whether the index was built where it lies. A copy's files may each be from another moment."""
        return bool(self.rows("PRAGMA user_version")[0][0] == self._birthmark(self.path))

    def _put_in_place(self, draft: Path) -> None:
        self.run(f"PRAGMA user_version = {self._birthmark(draft)}")
        self.connection.executescript("PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL")
        self.discard()
        os.replace(draft, self.path)
        if not self.open():
            raise sqlite3.OperationalError("the new index was deleted")

    def _open_copy(self) -> bool:
        # Without write access, a WAL database opens only while a writer has it open, or as immutable.
        if os.access(self.path, os.R_OK):
            self.keep_private = self._is_private = True
            with suppress(sqlite3.Error, OSError):
                how = "mode=ro" if os.path.exists(self._names[2]) else "immutable=1"
                with closing(_connect(self.path, how)) as shared:
                    self._connection = _connect(None, "")
                    shared.backup(self._connection)
                self._connection.execute("SELECT 1 FROM state")
                if self._is_original():
                    return True
        self.close()
        return False

    def _identify(self) -> tuple[int, ...] | None:
        try:
            shared = os.stat(self._names[1])
            ahead = os.stat(self._names[2]).st_ino
            inode = os.stat(self._names[0]).st_ino
        except OSError:
            return None
        return (inode, shared.st_ino, ahead) if shared.st_size >= _SHARED_MEMORY_BYTES else None


def _for_many_rows(insert: str) -> str:
    """The INSERT for a batch of rows. OR FAIL spares a journal: any error undoes the transaction."""
    start, _, values = insert.replace("INSERT", "INSERT OR FAIL", 1).partition(" VALUES ")
    places, bracket, rest = values.partition(")")
    return f"{start} VALUES {', '.join([places + bracket] * _ROWS_AN_INSERT)}{rest}"


def _connect(path: Path | None, how: str) -> sqlite3.Connection:
    """Open a database or, with no path, a private one that spills to a temporary file."""
    # Not Path.as_uri, which imports urllib.request from Python 3.14 on.
    escapes = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})
    name = f"file:///{path.as_posix().lstrip('/').translate(escapes)}?{how}" if path else ""
    return sqlite3.connect(name, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
