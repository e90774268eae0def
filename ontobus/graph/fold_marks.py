"""What a compaction leaves in the log, and how a record that it folded is known when it comes back.

A compacted log begins with a header. Each older record that stays has the compaction's mark, so that git
takes the whole older part as changed, and a merge brings back all of it or none.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from ontobus.graph.events import Change
from ontobus.graph.records import FORMAT_VERSION, KEY, Compaction, Logged, Provenance, Record, provenance
from ontobus.rules.values import instant
from ontobus.support.jsontext import digest, key_sorted

ID_TIME_LENGTH = 10
"""How many characters at the start of one of our ids are the time when it was written."""

_HEADER_SHAPES = {"archive": str, "before": str, "until": str, "last_id": str, "foreign": list}


def remark(record_id: str, ours: Provenance) -> Record:
    """A record that only carries something under our key. It ends no transaction, and so has no effect."""
    return {KEY: {"v": FORMAT_VERSION, "id": record_id, **ours}, "op": "commit"}


def mark_of(record: Record) -> str | None:
    """The mark of the compaction that wrote the record anew, if one did."""
    mark = provenance(record).get("fold")
    return mark if isinstance(mark, str) else None


def marked(record: Record, mark: str) -> Record:
    return {**record, KEY: provenance(record) | {"fold": mark}}


def compaction_in(record: Record | None) -> Compaction | None:
    """What a header says. None for any other record, and for a damaged header."""
    compaction = provenance(record).get("compaction") if record else None
    if not record or not isinstance(compaction, dict) or mark_of(record) is None:
        return None
    is_intact = all(isinstance(compaction.get(name), shape) for name, shape in _HEADER_SHAPES.items())
    return compaction if is_intact else None


def recent_among(rows: Sequence[Change], before: datetime, now: datetime) -> set[int]:
    """The numbers of the records that stay as they are. One with no time goes by the next that has one."""
    recent, time = set(), now
    for row in reversed(rows):
        time = instant(row.time) or time
        if time >= before and not row.is_folded:
            recent.add(row.seq)
    return recent


def fingerprint(record: Record) -> str:
    """Names another program's record, whether or not its id has been pinned."""
    return digest(key_sorted({name: value for name, value in record.items() if name != KEY}), 6)


def is_folded_by(header: Record, record: Record) -> bool:
    """Whether the record seems to be from before the header's compaction, or from another compaction."""
    compaction, ours = compaction_in(header), provenance(record)
    assert compaction is not None
    if "fold" in ours or ours.get("late") == mark_of(header):
        return "fold" in ours and mark_of(record) != mark_of(header)
    if "level" not in ours:
        return bool(compaction["foreign"]) and fingerprint(record) in compaction["foreign"]
    if ours["id"][:ID_TIME_LENGTH] > compaction["last_id"]:
        return False
    time, until = instant(record.get("timestamp")), instant(compaction["until"])
    return bool(time and until and time <= until)


class Lookout:
    """Notices folded records among those that are read. `first` is the log's first, if already read."""

    def __init__(self, first: Record | None) -> None:
        self._is_at_start = first is None
        self._header = first if compaction_in(first) else None
        self.has_seen_any = False

    def watching(self, records: Iterable[Logged]) -> Iterator[Logged]:
        for logged in records:
            record = logged.record
            if self._header:
                self.has_seen_any = self.has_seen_any or is_folded_by(self._header, record)
            elif KEY in record and "compaction" in provenance(record) and compaction_in(record):
                # Whatever stands before a header came from elsewhere.
                self._header, self.has_seen_any = record, not self._is_at_start
            self._is_at_start = False
            yield logged
