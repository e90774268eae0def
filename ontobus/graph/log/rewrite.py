"""Rewrites the log file under a revision, and recodes it from UTF-16. Every event keeps its id."""

import glob
import heapq
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ontobus.graph.archives import count_concerned, packed, revised
from ontobus.graph.cells import load
from ontobus.graph.log.archives import FileArchives
from ontobus.graph.log.dialects import normalise
from ontobus.graph.log.encoding import line_text
from ontobus.graph.log.file import LogFile, as_utf8, chunks
from ontobus.graph.log.index import Index
from ontobus.graph.log.lines import Piece, pieces
from ontobus.graph.log.reader import Reading, records_in
from ontobus.graph.log.unfolding import without_returned
from ontobus.graph.merges import replays
from ontobus.graph.records import Record, encode, provenance, with_id
from ontobus.graph.revision import Replacement, Revision, Rewritten
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables.database import REPEAT, paged
from ontobus.support.files import drafts_of, replace_file, sync_file
from ontobus.support.jsontext import compact
from ontobus.support.waiting import progressing

_RECORDS = "SELECT seq, id, body, position, detail FROM records WHERE seq > ? ORDER BY seq LIMIT ?"


def rewrite(log: LogFile, index: Index, archives: FileArchives, revision: Revision) -> Rewritten:
    """Apply a revision to the log. The caller holds the writer lock."""
    if revision.replace:
        return _archive_and_replace(log, index, archives, revision.replace)
    if revision.erased_id is None:
        return _rewrite_whole(log, index, archives, revision)
    erased = _erase(log, index, revision)
    archives.discard_drafts()
    concerned = count_concerned(archives, revision)
    for name in concerned:
        archives.keep(name, revised(archives, name, revision))
    return erased._replace(records=erased.records + sum(concerned.values()))


def recode(log: LogFile, *, keep_original: bool = True) -> None:
    """Turn a UTF-16 log into UTF-8, as the first write must: nothing can be appended to it."""
    with log.open() as file:
        recoded = as_utf8(file)
    if recoded:
        if keep_original:
            _back_up(log)
        replace_file(log.path, recoded.getvalue().removeprefix("\ufeff".encode()), let_go=log.close)


def _archive_and_replace(
    log: LogFile, index: Index, archives: FileArchives, replace: Callable[[StoredView], Replacement | None]
) -> Rewritten:
    index.refuse_newer_format()
    if error := index.unfolding():
        raise error
    view = StoredView(index)
    replacement = replace(view)
    if replacement is None:
        return Rewritten(0)
    if index.state.is_wide:
        # That takes in what others have appended meanwhile, so the replacement is out of date.
        recode(log, keep_original=False)
        index.catch_up()
        return _archive_and_replace(log, index, archives, replace)
    for draft in drafts_of(log.path):
        draft.unlink()
    archives.discard_drafts()
    records, inode = view.head(), log.path.stat().st_ino
    archives.keep(replacement.archive, packed(view.records()))
    try:
        rejected = _replace_records(log, index, _at_end(index, replacement.records))
    except OSError:
        if log.path.stat().st_ino == inode:
            archives.discard(replacement.archive)
        raise
    return Rewritten(records, None, log.rejected if rejected else None, rejected)


def _replace_records(log: LogFile, index: Index, placed: Iterator[tuple[int, Any]]) -> int:
    """Make these the log's only records. Returns how many comments and faulty lines were set aside.

    Each comes with a position in the old log, which orders it among the values that stand for no record.
    """
    faulty = {problem.start for problem in index.problems()}
    rejected: list[bytes] = []

    def remarks(file: BinaryIO) -> Iterator[tuple[int, Any]]:
        for piece in progressing(pieces(file, 0, index.state.size, 1)):
            if piece.start in faulty or not piece.values:
                rejected.append(log.read(piece.start, piece.end))
                continue
            for value in piece.values:
                if isinstance(value, dict) and not normalise(value):
                    yield piece.start, value

    def content(file: BinaryIO) -> Iterator[bytes]:
        for _, value in heapq.merge(placed, remarks(file), key=lambda one: one[0]):
            yield _line(value)
        if rejected:
            log.keep_rejected(rejected)

    _replace(log, index, content)
    return len(rejected)


def _at_end(index: Index, records: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """The records, each with the position at which the log ends."""
    end = index.state.size
    return ((end, record) for record in records)


def _take_out_returned(log: LogFile, index: Index, archives: FileArchives) -> int:
    """Take the folded records out again, and return how many comments and faulty lines were set aside."""
    with log.open() as file:
        present = list(progressing(Reading(file, 0, index.state.size, 1)))
    rejected = _replace_records(log, index, _at_end(index, without_returned(present, archives)))
    index.catch_up()
    return rejected


def _rewrite_whole(log: LogFile, index: Index, archives: FileArchives, revision: Revision) -> Rewritten:
    """Back the log up, then write every record anew, in the form that `ontology.py` reads."""
    backup = _back_up(log)
    recode(log, keep_original=False)
    index.catch_up()
    index.refuse_newer_format()
    was_unfolded = index.state.is_unfolded
    set_aside = _take_out_returned(log, index, archives) if was_unfolded else 0
    records = index.rows("SELECT count(*) FROM records")[0][0]
    # In the order in which they took effect, which is that of the index.
    placed = (
        (position, record)
        for position, settled in _settled_records(index)
        for record in revision.applied_to([settled])
    )
    set_aside += _replace_records(log, index, placed)
    index.catch_up()
    return Rewritten(records, backup, log.rejected if set_aside else None, set_aside, refolded=was_unfolded)


def _settled_records(index: Index) -> Iterator[tuple[int, Record]]:
    """Each record that counts, after its position. What a merge left is made as if written in that order."""
    steps = chain.from_iterable(replays(StoredView(index)))
    corrections = {step.entry.seq: correction for step in steps if (correction := step.correction)}
    uncommitted = None
    for seq, record_id, body, position, detail in paged(index, _RECORDS):
        record = corrections.get(seq) or with_id(load(body), record_id)
        transaction = provenance(record).get("txn")
        # A repeated transaction may hold a record that only counts now, and that needs its commit.
        if detail != REPEAT or (record["op"] == "commit" and transaction == uncommitted):
            uncommitted = None if record["op"] == "commit" else transaction
            yield position, record


def _erase(log: LogFile, index: Index, revision: Revision) -> Rewritten:
    """Revise one entity's records in the log and in our copies of it. Every other byte stays as it is."""
    for draft in (*drafts_of(log.path), *drafts_of(log.rejected)):
        draft.unlink()
    recode(log)
    index.catch_up()
    found = _pieces_about(log, index.state.size, revision)
    if found:
        # The index has their events' ids, which must survive the change of content.
        pinned: dict[int, list[Record]] = {piece.start: [] for piece in found}
        for _, record_id, body, position, _ in paged(index, _RECORDS):
            if position in pinned:
                pinned[position].append(with_id(load(body), record_id))
        _replace(log, index, lambda file: _edited(file, index.state.size, found, pinned, revision))
        index.catch_up()
    copies = [log.rejected, *map(Path, glob.glob(glob.escape(str(log.path)) + ".*.bak"))]
    in_copies = sum(_erase_from_copy(LogFile(copy), revision) for copy in copies if copy.exists())
    untouched = (path for path in log.stray_copies() if _has_records(LogFile(path), revision))
    return Rewritten(len(found) + in_copies, untouched=tuple(untouched))


def _has_records(copy: LogFile, revision: Revision) -> bool:
    """Whether a file is seen to hold the erased entity. One that we may not read is no concern of ours."""
    try:
        return bool(_pieces_about(copy, copy.path.stat().st_size, revision))
    except OSError:
        return False


def _erase_from_copy(copy: LogFile, revision: Revision) -> int:
    recode(copy, keep_original=False)
    size = copy.path.stat().st_size
    if found := _pieces_about(copy, size, revision):
        with copy.open() as file:
            replace_file(copy.path, _edited(file, size, found, {}, revision), let_go=file.close)
    return len(found)


def _edited(
    file: BinaryIO, size: int, found: list[Piece], pinned: dict[int, list[Record]], revision: Revision
) -> Iterator[bytes]:
    """The file's bytes, with the `found` stretches written anew without the entity's values."""
    copied = 0
    for piece in found:
        yield from chunks(file, copied, piece.start)
        file.seek(max(piece.start - 1, 0))
        if piece.start and file.read(1) != b"\n":
            yield b"\n"
        records, others = records_in(piece)
        yield from map(_line, revision.applied_to(pinned.get(piece.start) or records))
        yield from (_line(value) for value in others if not _is_its_own(compact(value), revision))
        copied = piece.end
    yield from chunks(file, copied, size)


def _pieces_about(log: LogFile, size: int, revision: Revision) -> list[Piece]:
    """The stretches of the file that hold a record of the erased entity, or what is left of one."""

    def is_about(piece: Piece) -> bool:
        records, others = records_in(piece)
        texts = map(compact, others) if piece.values else [line_text(log.read(piece.start, piece.end))]
        return any(map(revision.concerns, records)) or any(_is_its_own(text, revision) for text in texts)

    with log.open() as file:
        return list(filter(is_about, progressing(pieces(file, 0, size, 1))))


def _is_its_own(text: str, revision: Revision) -> bool:
    """For text that is not understood: whether it gives the erased id as its own, and not as some value."""
    entity_id = revision.erased_id or ""
    spellings = "|".join(re.escape(spelling) for spelling in (compact(entity_id)[1:-1], entity_id))
    keys = "id|entity_id|entity|from|from_id|to|to_id" + ("|name" if "entityType" in text else "")
    return bool(re.search(rf"""\b(?:{keys})["']?\s*:\s*["'](?:{spellings})["']""", text))


def _replace(log: LogFile, index: Index, content: Callable[[BinaryIO], Iterator[bytes]]) -> None:
    """Swap in new content, carrying over what writers that take no lock appended meanwhile.

    The index is gone afterwards, until someone catches it up.
    """
    with log.open() as old:

        def with_latecomers() -> Iterator[bytes]:
            yield from progressing(content(old))
            old.seek(index.state.size)
            yield old.read()

        log.close()
        replace_file(log.path, with_latecomers(), let_go=old.close, growing=old)
    # Deleted rather than rebuilt over, since SQLite keeps old rows in free pages.
    index.discard()
    index.path.with_suffix(".new").unlink(missing_ok=True)


def _back_up(log: LogFile) -> Path:
    name = f"{log.path.name}.{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(2).hex()}.bak"
    backup = log.path.with_name(name)
    shutil.copy2(log.path, backup)
    with open(backup, "ab") as file:
        sync_file(file.fileno())
    return backup


def _line(record: Any) -> bytes:
    return f"{encode(record)}\n".encode()
