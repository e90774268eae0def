"""What stays of the records about deliveries, of the notes on inboxes, and of transactions."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ontobus.graph.events import DUE_LABEL, Change, split_label
from ontobus.graph.fold_marks import remark
from ontobus.graph.folding.history import History
from ontobus.graph.folding.lives import Folded, as_it_is
from ontobus.graph.notes import is_install
from ontobus.graph.records import FORMAT_VERSION, KEY, Record, provenance, subject_of
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables.database import REPEAT
from ontobus.support.waiting import progressing


class Standing(NamedTuple):
    """The record that says where an event stands with a consumer."""

    consumer: str
    event_id: str
    state: str
    row: Change
    event: Change | None
    """The event's record, if the log has it."""

    @property
    def label(self) -> str:
        return split_label(self.event_id)[1]

    @property
    def is_made_up(self) -> bool:
        """Whether a compaction wrote it, so that it doesn't tell what the consumer takes."""
        return self.row.time is None and self.row.is_folded


class Ledger:
    """A log's deliveries and notes, as they stand at its end."""

    def __init__(self, view: StoredView, history: History) -> None:
        self.history = history
        self._notes = [(name, history.row(seq)) for name, _, _, seq, _ in view.notes().rows]
        self.standings: list[Standing] = []
        for row in map(history.row, view.delivery_seqs()):
            record = row.record
            event = history.event(record["event"])
            self.standings.append(Standing(record["consumer"], record["event"], record["op"], row, event))

    def records(self, kept: Mapping[int, Folded], mark: str) -> dict[int, Record]:
        """The records that stay, by their numbers, given those of entities and relations that do."""
        history = self.history
        records = {seq: folded.record for seq, folded in kept.items()}
        for row in map(history.row, history.recent - kept.keys()):
            if row.detail != REPEAT:
                records[row.seq] = as_it_is(row).record
        for one in self.standings:
            if one.row.seq not in records and one.event and one.event.seq in kept:
                records[one.row.seq] = as_it_is(one.row).record
                if one.state == "ack":
                    records[one.row.seq] = acknowledgement(f"{mark}.{one.row.seq:x}", *one[:2])
        for name, row in self._notes:
            noted = as_it_is(row).record
            if is_install(name):
                records[row.seq] = noted
            elif row.seq in records:
                records[row.seq][KEY]["inbox"] = noted[KEY]["inbox"]
            else:
                records[row.seq] = remark(noted[KEY]["id"], {"inbox": noted[KEY]["inbox"]})
        self._end_transactions(records)
        return dict(sorted(records.items()))

    def inherited(self, kept: Mapping[int, Folded], known: Collection[str]) -> Iterator[tuple[str, str]]:
        """The consumers and events to acknowledge because the event stands for one that was handled.

        It is for the consumers that are not `known`, of which nobody can say what they would be told.
        """
        hosts = {row.seq: self.history.row(seq) for seq, folded in kept.items() for row in folded.rows}
        for one in self.standings:
            host = hosts.get(one.event.seq) if one.event else None
            if host and one.consumer not in known and not one.label.startswith(DUE_LABEL):
                yield one.consumer, host.id + one.label

    def _end_transactions(self, records: dict[int, Record]) -> None:
        """Keep a transaction's commit where something in it is recent, or several of its writes stay."""
        members: list[int] = []
        for row in progressing(self.history.rows):
            if row.seq in records and "txn" in provenance(records[row.seq]):
                members.append(row.seq)
            if not members or row.entity_key is not None or row.record["op"] != "commit":
                continue
            writes = sum(subject_of(records[seq]) is not None for seq in members)
            if writes > 1 or not self.history.recent.isdisjoint(members):
                records[row.seq] = as_it_is(row).record
            else:
                for seq in members:
                    del records[seq][KEY]["txn"]
            members = []


def acknowledgement(record_id: str, consumer: str, event_id: str) -> Record:
    """An `ack` with no author and no time."""
    return {KEY: {"v": FORMAT_VERSION, "id": record_id}, "op": "ack", "consumer": consumer, "event": event_id}
