"""What the tables need from a database, and the SQL that both kinds accept."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, repeat
from typing import Any, Protocol

TABLES_VERSION = 1
Row = tuple[Any, ...]
REPEAT = "repeat"
"""The `detail` of a record that has no effect, because it stands earlier in the log too."""
CHANGE_COLUMNS = "r.seq, r.id, r.event, r.kind, r.entity, r.skill, r.time, r.body, r.detail"
"""Those of `records r` that make a Change."""
PAGE = 500
_FIRST_PAGE = 32
_SLICE = 1000


class Overtaken(Exception):
    """Others have committed during upkeep, so the read or write that needed it must start again."""


class Database(Protocol):
    """SQLite or PostgreSQL, as the shared tables use it. Parameters are written `?`."""

    records_a_batch: int
    """How many records are best applied at once, when few of them need a look-up."""

    gave_way_at: int | None
    """The last record when the present read or write, in any of its attempts, first gave way."""

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> None: ...

    def run_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None: ...

    def settle(self, about: Collection[str] | None) -> None:
        """Called before each look-up. A store whose tables trail its log catches them up here.

        `about` holds the events, or the ends of the relations, that it concerns. None stands for anything.
        """

    def upkeep(self) -> AbstractContextManager[None]:
        """Within a read or a write: a transaction for changing derived tables, while nobody commits."""

    def require_index(self, name: str) -> None:
        """Called before a look-up by that index. A store that fills tables before indexing them builds it."""

    def give_way(self) -> None:
        """Within `upkeep`: commit what is done, and let the writers that wait have their turn."""

    def create_texts(self) -> None:
        """Make the table `texts (rowid, text)`, with whatever index speeds up a search for substrings."""

    def search_texts(self, words: list[str]) -> list[int]:
        """The rowids, in order, of the texts that hold every word."""


def table_statements(**names: str) -> list[str]:
    with open(os.path.join(os.path.dirname(__file__), "tables.sql")) as file:
        script = "\n".join(line.partition("--")[0] for line in file)
    for name, meaning in names.items():
        script = script.replace(f"${name}", meaning)
    return [statement for statement in script.split(";") if statement.strip()]


def rows_among(database: Database, sql: str, values: Iterable[Any], *leading: Any) -> Iterator[Row]:
    """Run a query that holds `IN (*)` for any number of values, which follow the `leading` parameters."""
    for statement, some in among(sql, values):
        yield from database.rows(statement, [*leading, *some])


def among(sql: str, values: Iterable[Any]) -> Iterator[tuple[str, list[Any]]]:
    """For a statement that holds `IN (*)`: each page of the values, with the statement for that many."""
    values = list(values)
    for start in range(0, len(values), PAGE):
        some = values[start : start + PAGE]
        yield sql.replace("(*)", f"({','.join('?' * len(some))})"), some


def page_sizes(wanted: int | None = None) -> Iterator[int]:
    """Short ones first, in case only a few rows are wanted. The caller may know how many."""
    return chain([wanted or _FIRST_PAGE, 2 * _FIRST_PAGE], repeat(PAGE))


def paged(database: Database, sql: str, *parameters: Any, after: int = 0) -> Iterator[Row]:
    """Stream a query whose first column rises, and whose last two parameters are its floor and the limit.

    No cursor stays open between pages, so other statements may run meanwhile.
    """
    for size in page_sizes():
        rows = database.rows(sql, (*parameters, after, size))
        yield from rows
        if len(rows) < size:
            return
        after = rows[-1][0]


def slices(database: Database) -> Iterator[int]:
    """Within `upkeep`: how many entities or records each slice of a long pass is to take.

    Writers have their turn between slices. The next is larger by what they wrote, so they can't outrun the
    pass, or keep a read starting again.
    """
    before = database.gave_way_at
    while True:
        yield _SLICE + (0 if before is None else max(head(database) - before, 0))
        before = head(database)
        database.gave_way_at = database.gave_way_at or before
        database.give_way()


def head(database: Database) -> int:
    """The seq of the last record."""
    return int(database.rows("SELECT max(seq) FROM records")[0][0] or 0)
