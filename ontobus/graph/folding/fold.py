"""Finds the shorter log, and tries it out before anything is replaced.

What a subscription is told can depend on any earlier state of an entity. So the folded log is read into
scratch tables, and its inboxes are compared with the real ones. An event that is new there is acknowledged.
Where one is lost or altered, its entity is folded less, and the log is tried again.
"""

import io
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple, Protocol

from ontobus.graph.cells import key
from ontobus.graph.events import Change
from ontobus.graph.fold_marks import marked
from ontobus.graph.folding.history import History, has_ended, is_link
from ontobus.graph.folding.ledger import Ledger, acknowledgement
from ontobus.graph.folding.lives import Folded, Needs, folded_lives
from ontobus.graph.log.reader import Reading
from ontobus.graph.log.scratch import scratch_tables
from ontobus.graph.records import Record, encode, provenance
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables.projection import project
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import compact
from ontobus.support.waiting import progressing


class Held(NamedTuple):
    """An event that a consumer has not acknowledged, and that it is or may yet be told of."""

    consumer: str
    event_id: str
    source: int
    """Tells apart the consumer's subscriptions."""


Outlook = Mapping[Held, Hashable]
"""Each with all that decides whether and when it is told."""


class Consumers(Protocol):
    """Those whose inboxes must stay as they are."""

    known: set[str]
    """The ones whose subscriptions are known. Those of the others are guessed."""

    def outlook(self, view: StoredView) -> Outlook: ...


class Fold(NamedTuple):
    """The shorter log, less its header."""

    mark: str
    records: list[Record]
    gone: list[Change]
    """The writes that it no longer has as their writers made them."""
    held: Outlook


def fold(view: StoredView, history: History, ledger: Ledger, consumers: Consumers) -> Fold:
    """Raises InvalidInput if even a log that is not folded would read otherwise once it is written anew."""
    mark = os.urandom(3).hex()
    held = consumers.outlook(view)
    needs = _needs(history, ledger, held, consumers.known)
    unsettled = {one[:2] for one in held} | {one[:2] for one in ledger.standings if one.state != "ack"}
    while True:
        kept = folded_lives(history, needs)
        records = [
            record if seq in history.recent else marked(record, mark)
            for seq, record in ledger.records(kept, mark).items()
        ]
        text = "".join(f"{encode(record)}\n" for record in progressing(records)).encode()
        with scratch_tables() as tables:
            project(tables, Reading(io.BytesIO(text), 0, len(text), 1))
            tried = StoredView(tables)
            altered = set(_altered_entities(view, tried))
            outlook = consumers.outlook(tried)
        new = {one[:2] for one in outlook.keys() - held.keys()}
        altered_events = {one.event_id for one in held if outlook.get(one) != held[one]}
        altered_events |= {event_id for _, event_id in new & unsettled}
        altered |= {row.entity_key for row in map(history.event, altered_events) if row}
        if not altered:
            break
        _fold_less(history, needs, altered)
    settled = {one[:2] for one in ledger.standings} | unsettled
    new |= set(ledger.inherited(kept, consumers.known)) - settled
    added = [acknowledgement(f"{mark}+{number:x}", *one) for number, one in enumerate(sorted(new))]
    # Before the recent records, so that git finds the log's end unchanged.
    place = max((place for place, one in enumerate(records, 1) if "fold" in provenance(one)), default=0)
    while 0 < place < len(records) and _is_within_transaction(records[place - 1]):
        place += 1
    records[place:place] = [marked(record, mark) for record in added]
    return Fold(mark, records, list(_gone(history, kept)), held)


def _needs(history: History, ledger: Ledger, held: Outlook, known: set[str]) -> Needs:
    needs = Needs(set(history.recent), set())

    def need(row: Change, *, whole: bool) -> None:
        is_foldable = row.event == "created" and not whole
        (needs.begun if is_foldable else needs.whole).add(row.seq)

    for one in held:
        if row := history.event(one.event_id):
            need(row, whole=one.consumer not in known)
    needs.whole.update(one.event.seq for one in ledger.standings if one.event and one.state != "ack")
    # What a handler has changed beside its transaction must not hide the event that it was handling.
    held_ids = {one.event_id for one in held}
    needs.whole.update(row.seq for row in history.rows if row.event == "updated" and row.cause in held_ids)
    needs.whole.update(row.seq for row in history.restorable())
    living = (lives[-1] for lives in history.entities.values() if lives and not has_ended(lives[-1]))
    needs.begun.update(life[0].seq for life in living)
    for seq in needs.whole | needs.begun:
        restoration = history.row(seq).restoration
        if restoration and (creation := history.event(restoration["creation"])):
            need(creation, whole=False)
    for seq in needs.whole | needs.begun:
        for cause in history.causes(history.row(seq)):
            need(history.row(cause.seq), whole=bool(cause.label))
    return needs


def _altered_entities(view: StoredView, tried: StoredView) -> Iterator[str]:
    """The keys of the entities that differ between two graphs, or whose relations or places do."""
    for ours, theirs, name in (
        (view.entities(), tried.entities(), "id"),
        (view.all_relations(), tried.all_relations(), "from"),
    ):
        docs, tried_docs = _by_text(ours, name), _by_text(theirs, name)
        differing = docs.keys() ^ tried_docs.keys()
        if not differing:
            differing = {one for one, other in zip_longest(docs, tried_docs) if one != other}
        subjects = tried_docs | docs
        yield from (subjects[text] for text in differing)


def _by_text(docs: Iterable[Mapping[str, object]], name: str) -> dict[str, str]:
    return {compact(doc): key(str(doc[name])) for doc in docs}


def _fold_less(history: History, needs: Needs, entities: set[str]) -> None:
    """Keep each entity's creation as it is or, if that was not enough, all its records."""
    size = len(needs.whole)
    unfolded = set()
    for entity in entities:
        creations = {life[0].seq for life in history.entities.get(entity, ())}
        if creations <= needs.whole:
            unfolded.add(entity)
        needs.whole.update(creations)
    needs.whole.update(row.seq for row in history.rows if row.entity_key in unfolded)
    if len(needs.whole) == size:
        raise InvalidInput(
            f"the records of {min(entities)[:80]!r} would read otherwise once they are written anew, as "
            "happens to one that is near a limit of size or nesting; nothing was compacted",
            fix="save that entity with `ontobus get`, erase it with `ontobus purge`, and run this again",
        )


def _is_within_transaction(record: Record) -> bool:
    return record["op"] != "commit" and "txn" in provenance(record)


def _gone(history: History, kept: Mapping[int, Folded]) -> Iterator[Change]:
    for row in progressing(history.rows):
        if row.entity_key is None or row.seq in history.recent or (row.detail and not row.event):
            continue
        if row.seq not in kept or (
            len(kept[row.seq].rows) > 1 and row.event != "created" and not is_link(row)
        ):
            yield row
