"""Reads a log into the records that count, and notes what does not."""

from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from ontobus.graph.log.dialects import Unrecognised, normalise
from ontobus.graph.log.lines import Piece, pieces
from ontobus.graph.records import Logged, Record, provenance
from ontobus.support import limits

_UNCOMMITTED = "its transaction was never committed"


class Problem(NamedTuple):
    """A stretch of the log that does not count, and why."""

    start: int
    end: int
    line: int
    reason: str
    debris: bool
    """Bytes of ours that a crash left behind. Readers ignore them, and the next writer sets them aside."""


class Reading:
    """One pass over a log's records. After it, `problems` is whole, and the next goes on from `resume`."""

    def __init__(
        self, file: BinaryIO, start: int, end: int, line: int, largest_record: int = limits.RECORD_BYTES
    ) -> None:
        self._pieces = pieces(file, start, end, line, limit=largest_record)
        self.problems: list[Problem] = []
        self.has_remarks = False
        """Whether some value was understood, and stands for no record."""
        self.resume = (start, line)
        """The offset and line after the last record that counted. What follows may yet be completed."""
        self._open: dict[str, list[tuple[Piece, Logged]]] = {}
        self._last_of_ours = -1

    def __iter__(self) -> Iterator[Logged]:
        for piece in self._pieces:
            if piece.fault:
                self._note(piece, piece.fault, debris=piece.torn)
            for value in piece.values:
                try:
                    records = normalise(value)
                except Unrecognised as why:
                    self._note(piece, str(why), debris=False)
                    continue
                if not records:
                    self.has_remarks = True
                for record in records:
                    source = value if len(records) == 1 else record
                    logged = Logged(record, piece.text if record is value else None, source, piece.start)
                    ours = provenance(record)
                    if "txn" in ours and type(txn := ours["txn"]) is str:
                        if record["op"] != "commit":
                            self._open.setdefault(txn, []).append((piece, logged))
                            continue
                        yield from [earlier for _, earlier in self._open.pop(txn, ())]
                    if "level" in ours:
                        self._last_of_ours = piece.start
                    self.resume = (piece.end, piece.line + piece.newlines)
                    yield logged
        self._close()

    def _close(self) -> None:
        for uncommitted in self._open.values():
            for piece, _ in uncommitted:
                self._note(piece, _UNCOMMITTED, debris=len(piece.values) == 1)
        # A writer clears debris before it commits, so any that stands before a commit came from an edit or
        # a merge. That is for people to judge.
        self.problems = sorted(
            problem._replace(debris=problem.debris and problem.start > self._last_of_ours)
            for problem in set(self.problems)
        )

    def _note(self, piece: Piece, reason: str, *, debris: bool) -> None:
        self.problems.append(Problem(piece.start, piece.end, piece.line, reason, debris))


def records_in(piece: Piece) -> tuple[list[Record], list[Any]]:
    """A stretch's records, and its values that stand for none."""
    records, others = [], []
    for value in piece.values:
        try:
            found = normalise(value)
        except Unrecognised:
            found = []
        records += found
        if not found:
            others.append(value)
    return records, others
