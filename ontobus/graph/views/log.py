"""The log as a whole."""

from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from typing import TYPE_CHECKING, NamedTuple

from ontobus.graph.cells import load
from ontobus.graph.events import Change, Entry
from ontobus.graph.records import Record, provenance, with_id
from ontobus.graph.tables.database import CHANGE_COLUMNS, REPEAT, rows_among
from ontobus.graph.views.base import BaseView
from ontobus.support.jsontext import Json

if TYPE_CHECKING:
    from ontobus.graph.tables.writes import Writes


class Unreadable(NamedTuple):
    """A line of the log that is kept, but is no part of the graph."""

    line: int
    reason: str


class LogView(BaseView):
    """The records in their order, and what the log holds beside them."""

    def changes(self) -> Iterator[Change]:
        sql = (
            f"SELECT {CHANGE_COLUMNS} FROM records r WHERE event IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?"
        )
        return (Change(*row) for row in self._paged(sql))

    def writes(self) -> "Writes":
        self._database.settle(None)
        from ontobus.graph.tables.writes import Writes

        return Writes(self._database)

    def record_id(self, seq: int) -> str | None:
        self._database.settle(None)
        from ontobus.graph.tables.activity import record_id

        return record_id(self._database, seq)

    def place_of(self, record_id: str) -> int | None:
        """The number of the last record that has this id, as `record_id` gives it."""
        return max(
            (seq for (seq,) in self._rows("SELECT seq FROM records WHERE id = ?", record_id)), default=None
        )

    def idle_records(self) -> Iterator[tuple[str | None, Record]]:
        """The writes that changed nothing, each with its entity's kind if there was one. Repeats are none."""
        sql = """SELECT seq, kind, body FROM records
            WHERE event IS NULL AND entity IS NOT NULL AND detail IS NULL AND seq > ? ORDER BY seq LIMIT ?"""
        return ((kind, load(body)) for _, kind, body in self._paged(sql))

    def records(self, after: int = 0) -> Iterator[Record]:
        """The log in canonical form, each record with its id, numbered from 1. It can rebuild any store."""
        rows = self._paged(
            "SELECT seq, id, body FROM records WHERE seq > ? ORDER BY seq LIMIT ?", after=after
        )
        return (with_id(load(body), record_id) for _, record_id, body in rows)

    def every_record(self, after: int = 0) -> Iterator[Change]:
        """Each record in the form of an event. Where it is none, its `event` is None."""
        sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE seq > ? ORDER BY seq LIMIT ?"
        return (Change(*row) for row in self._paged(sql, after=after))

    def summaries(self) -> list[Json]:
        """What compactions have kept of the records that they took out. It follows the log's header."""
        found = (provenance(record).get("summary") for record in self.records(1))
        return [summary for summary in takewhile(bool, found) if isinstance(summary, dict)]

    def mergeable_entries(self) -> Iterator[list[Entry]]:
        """The records of each entity that has a repeat, an edit or a purge among them, in log order."""
        sql = """SELECT DISTINCT entity FROM records WHERE entity IS NOT NULL
            AND (detail = ? OR body LIKE '%"edit"%' OR body LIKE '%"purged"%')"""
        entities = [entity for (entity,) in self._rows(sql, REPEAT)]
        sql = "SELECT entity, seq, id, body, detail FROM records WHERE entity IN (*) ORDER BY entity, seq"
        for _, rows in groupby(rows_among(self._database, sql, entities), key=lambda row: row[0]):
            yield [Entry(seq, id, load(body), detail == REPEAT) for _, seq, id, body, detail in rows]

    def unreadable(self) -> list[Unreadable]:
        """The log's lines that are kept but not understood. Only a file can have any."""
        return []

    def lines_of(self, numbers: Iterable[int]) -> dict[int, int]:
        """Where the records of those numbers stand in the log, if it is a file."""
        return {}
