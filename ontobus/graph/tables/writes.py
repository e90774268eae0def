"""Finds the records that wrote to the graph: by their writer, transaction, entity or cause."""

from collections.abc import Iterable, Iterator

from ontobus.graph.cells import key
from ontobus.graph.events import Change
from ontobus.graph.model import kind_of
from ontobus.graph.records import provenance
from ontobus.graph.selection import Selection
from ontobus.graph.tables.database import (
    CHANGE_COLUMNS,
    REPEAT,
    Database,
    head,
    page_sizes,
    paged,
    rows_among,
)

_COLUMNS = CHANGE_COLUMNS.replace("r.event", "coalesce(r.event, '')") + ", ''"
"""With an empty label, so that a row is a whole Change."""
_WRITES = (
    f"SELECT {_COLUMNS} FROM records r WHERE r.entity IS NOT NULL AND coalesce(r.detail, '') != '{REPEAT}'"
)
# Only times that are spelled like ours sort as text.
_IN_PERIOD = " AND (r.time BETWEEN ? AND ? OR coalesce(r.time, '') NOT LIKE '____-__-__T__:__:__%+00:00')"
_TO_THE_SECOND = len("2030-01-31T09:00:00")


class Writes:
    """The creates, updates, deletes, relates and unrelates in the log, without those that a merge repeated.

    One that is no event, as when it replaces a relation's properties, has "" as its `event`.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def selected(self, selection: Selection) -> Iterator[Change]:
        """Latest first. For one skill it reads only that skill's part of an index."""
        sql, parameters = _WRITES, []
        if selection.skill is not None:
            sql += " AND r.skill = ?"
            parameters.append(key(selection.skill))
        if selection.type is not None:
            sql += " AND r.kind = ?"
            parameters.append(key(kind_of(selection.type)))
        if selection.since or selection.until:
            first = selection.since.isoformat()[:_TO_THE_SECOND] if selection.since else ""
            last = selection.until.isoformat()[:_TO_THE_SECOND] if selection.until else ""
            sql += _IN_PERIOD
            parameters += [first, last + "~"]
        sql += " AND r.seq > ? AND r.seq < ? ORDER BY r.seq DESC LIMIT ?"
        before, sizes = head(self._database) + 1, page_sizes()
        while before > selection.after + 1:
            size = next(sizes)
            rows = self._database.rows(sql, [*parameters, selection.after, before, size])
            yield from filter(selection.holds, map(Change._make, rows))
            before = rows[-1][0] if len(rows) == size else 0

    def of_transaction(self, record_id: str) -> list[Change]:
        """Those of the transaction that holds a record, in log order."""
        named = list(map(Change._make, self._database.rows(f"{_WRITES} AND r.id = ?", [key(record_id)])))
        transaction = provenance(named[0].record).get("txn") if named else None
        if not isinstance(transaction, str):
            return named
        rows = self._database.rows(
            f"{_WRITES} AND r.id > ? AND r.id < ?", [key(f"{transaction}-"), key(f"{transaction}.")]
        )
        return sorted(map(Change._make, rows))

    def about(self, entity_ids: Iterable[str]) -> Iterator[Change]:
        """Those of some entities, and of the relations from them, in no order."""
        return map(
            Change._make, rows_among(self._database, f"{_WRITES} AND r.entity IN (*)", map(key, entity_ids))
        )

    def pointing_at(self, entity_ids: Iterable[str]) -> Iterator[Change]:
        """Those of the relations to some entities, in no order."""
        return map(
            Change._make, rows_among(self._database, f"{_WRITES} AND r.other IN (*)", map(key, entity_ids))
        )

    def with_causes(self, after: int) -> Iterator[Change]:
        """In log order, those past a record that were made in handling an event, and perhaps a few others."""
        sql = f"""{_WRITES} AND r.body LIKE '%"cause"%' AND r.seq > ? ORDER BY r.seq LIMIT ?"""
        return map(Change._make, paged(self._database, sql, after=after))
