"""The few things that rewrite the log: repair, purge, and recoding UTF-16. Each keeps every event's id."""

import glob
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ontobus.graph.cells import load
from ontobus.graph.log.dialects import normalise
from ontobus.graph.log.encoding import line_text
from ontobus.graph.log.file import LogFile, as_utf8, chunks
from ontobus.graph.log.index import Index
from ontobus.graph.log.lines import Piece, pieces
from ontobus.graph.log.reader import records_in
from ontobus.graph.records import encode, scrubbed, subject_of, with_id
from ontobus.graph.tables.database import paged
from ontobus.support.files import replace_file
from ontobus.support.jsontext import Json, compact

_RECORDS = "SELECT seq, id, body, position FROM records WHERE seq > ? ORDER BY seq LIMIT ?"


class Repair(NamedTuple):
    backup: Path
    rejected: int
    """How many lines went to graph.rejected: comments, and what could not be read."""


def recode(log: LogFile, *, keep_original: bool = True) -> None:
    """Nothing can be appended to UTF-16, so the first write turns it into UTF-8 and keeps the original."""
    with log.open() as file:
        if recoded := as_utf8(file):
            if keep_original:
                _back_up(log)
            replace_file(log.path, recoded.getvalue().removeprefix("\ufeff".encode()))


def repair(log: LogFile, index: Index) -> Repair:
    """Rewrite every record in the form that `ontology.py` reads. The caller holds the writer lock."""
    backup = _back_up(log)
    recode(log, keep_original=False)
    index.catch_up()
    index.refuse_newer_format()
    faulty = {problem.start for problem in index.problems()}
    rejected: list[bytes] = []

    def content(file: BinaryIO) -> Iterator[bytes]:
        # In the order in which they took effect, which is that of the index.
        rows = paged(index, _RECORDS)
        row = next(rows, None)
        for piece in pieces(file, 0, index.state.size, 1):
            while row and row[3] <= piece.start:
                yield _line(with_id(load(row[2]), row[1]))
                row = next(rows, None)
            if piece.start in faulty or not piece.values:
                rejected.append(log.read(piece.start, piece.end))
            else:
                yield from (
                    _line(value) for value in piece.values if isinstance(value, dict) and not normalise(value)
                )
        if rejected:
            log.keep_rejected(rejected)

    _replace(log, index, content)
    return Repair(backup, len(rejected))


def purge(log: LogFile, index: Index, entity_id: str) -> int:
    """Empty the entity's records, wherever we keep a copy. The caller holds the writer lock."""
    recode(log)
    index.catch_up()
    found = _pieces_about(log, index.state.size, entity_id)
    if found:
        # The index has their events' ids, which must survive the change of content.
        pinned: dict[int, list[Json]] = {piece.start: [] for piece in found}
        for _, record_id, body, position in paged(index, _RECORDS):
            if position in pinned:
                pinned[position].append(with_id(load(body), record_id))
        _replace(log, index, lambda file: _edited(file, index.state.size, found, pinned, entity_id))
    copies = [log.rejected, *map(Path, glob.glob(glob.escape(str(log.path)) + ".*.bak"))]
    return len(found) + sum(_purge_copy(LogFile(copy), entity_id) for copy in copies if copy.exists())


def _purge_copy(copy: LogFile, entity_id: str) -> int:
    recode(copy, keep_original=False)
    size = copy.path.stat().st_size
    if found := _pieces_about(copy, size, entity_id):
        with copy.open() as file:
            replace_file(copy.path, _edited(file, size, found, {}, entity_id))
    return len(found)


def _edited(
    file: BinaryIO, size: int, found: list[Piece], pinned: dict[int, list[Json]], entity_id: str
) -> Iterator[bytes]:
    """The file's bytes, with the `found` stretches written anew without the entity's values."""
    copied = 0
    for piece in found:
        yield from chunks(file, copied, piece.start)
        file.seek(max(piece.start - 1, 0))
        if piece.start and file.read(1) != b"\n":
            yield b"\n"
        records, others = records_in(piece)
        for record in pinned.get(piece.start) or records:
            yield _line(scrubbed(record, entity_id))
        yield from (_line(value) for value in others if not _is_its_own(compact(value), entity_id))
        copied = piece.end
    yield from chunks(file, copied, size)


def _pieces_about(log: LogFile, size: int, entity_id: str) -> list[Piece]:
    def is_about(piece: Piece) -> bool:
        records, others = records_in(piece)
        texts = map(compact, others) if piece.values else [line_text(log.read(piece.start, piece.end))]
        return any(entity_id in (subject_of(record), record.get("to")) for record in records) or any(
            _is_its_own(text, entity_id) for text in texts
        )

    with log.open() as file:
        return list(filter(is_about, pieces(file, 0, size, 1)))


def _is_its_own(text: str, entity_id: str) -> bool:
    """For text that is not understood: whether it gives the id as its own, rather than as some value."""
    spellings = "|".join(re.escape(spelling) for spelling in (compact(entity_id)[1:-1], entity_id))
    keys = "id|entity_id|entity|from|from_id|to|to_id" + ("|name" if "entityType" in text else "")
    return bool(re.search(rf"""\b(?:{keys})["']?\s*:\s*["'](?:{spellings})["']""", text))


def _replace(log: LogFile, index: Index, content: Callable[[BinaryIO], Iterator[bytes]]) -> None:
    """Swap in new content, carrying over what writers that take no lock appended meanwhile."""
    with log.open() as old:

        def with_latecomers() -> Iterator[bytes]:
            yield from content(old)
            old.seek(index.state.size)
            yield old.read()

        replace_file(log.path, with_latecomers())
        if late := old.read():
            with open(log.path, "ab") as new:
                new.write(late)
    # Deleted rather than rebuilt over, since SQLite keeps old rows in free pages.
    index.discard()
    index.path.with_suffix(".new").unlink(missing_ok=True)
    index.catch_up()


def _back_up(log: LogFile) -> Path:
    name = f"{log.path.name}.{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(2).hex()}.bak"
    backup = log.path.with_name(name)
    shutil.copy2(log.path, backup)
    with open(backup, "ab") as file:
        os.fsync(file.fileno())
    return backup


def _line(record: Any) -> bytes:
    return f"{encode(record)}\n".encode()
