"""Folds older history into the state that it led to, and archives the old log."""

from collections import Counter
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from ontobus.bus.upkeep.compaction.branches import refuse_unmerged
from ontobus.bus.upkeep.compaction.consumers import Consumers
from ontobus.bus.upkeep.compaction.folded_use import use_summaries
from ontobus.graph.folding.fold import fold
from ontobus.graph.folding.header import boundary, opening
from ontobus.graph.folding.history import History
from ontobus.graph.folding.ledger import Ledger
from ontobus.graph.log.store import LogStore
from ontobus.graph.records import encode
from ontobus.graph.revision import Replacement, replacement
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access.access import signed_registry
from ontobus.rules.values import instant
from ontobus.support.clock import moment_now
from ontobus.support.waiting import progressing, working_on
from ontobus.support.workspace import Workspace


class Size(NamedTuple):
    """How large a log is. Its bytes are those of its records in canonical form."""

    records: int = 0
    bytes: int = 0


class Compacted(NamedTuple):
    """What a compaction did, or would do."""

    old: Size = Size()
    new: Size = Size()
    archive: str | None = None
    """Where the old log is. None if it was not replaced."""
    held: dict[str, int] = {}  # noqa: RUF012 (never changed in place)
    """By consumer, how many older events besides creations stay because it has not acknowledged them."""
    guessed: dict[str, str] = {}  # noqa: RUF012
    """The consumers whose subscriptions can't be read, each with `broken`, `absent` or `gone`."""
    rejected_lines: int = 0
    """How many comments and unreadable lines of a log file were set aside."""
    let_go: dict[str, int] = {}  # noqa: RUF012
    """By `gone` consumer, how many events that it may have wanted are folded all the same."""
    untimed: int = 0
    """How many records at the log's end count as new only because they have no time."""


def compact(workspace: Workspace, store: Store, before: datetime, *, dry_run: bool) -> Compacted:
    """Raises Conflict while a git branch has changes to the log that are not merged."""
    if not store.read(StoredView.head):
        return Compacted()
    if isinstance(store, LogStore):
        refuse_unmerged(store.log.path)
    outcome = Compacted()

    def plan(view: StoredView) -> Replacement | None:
        nonlocal outcome
        shorter, outcome = _plan(workspace, view, before)
        if shorter and not dry_run:
            outcome = outcome._replace(archive=store.archives.place_of(shorter.archive))
            return shorter
        return None

    with working_on("compacting the log"):
        rewritten = store.rewrite(replacement(plan))
    return outcome._replace(rejected_lines=rewritten.rejected_lines)


def _plan(workspace: Workspace, view: StoredView, before: datetime) -> tuple[Replacement | None, Compacted]:
    """The log that takes this one's place, if there is anything to fold."""
    now, before = moment_now(), boundary(view, before)
    history = History(view, before, now)
    ledger = Ledger(view, history)
    consumers = Consumers(*signed_registry(workspace), view, ledger, now)
    folded = fold(view, history, ledger, consumers)
    held: Counter[str] = Counter()
    for consumer, event_id in {one[:2] for one in folded.held}:
        row = history.event(event_id)
        if row and row.event != "created" and row.seq not in history.recent:
            held[consumers.present_name(consumer)] += 1
    guessed = {consumers.present_name(consumer): state for consumer, state in consumers.guessed.items()}
    old = Size(len(history.rows), sum(len(row.body) + 1 for row in history.rows))
    outcome = Compacted(old, old, None, dict(sorted(held.items())), guessed)
    untimed = takewhile(
        lambda row: row.seq in history.recent and not instant(row.time), reversed(history.rows)
    )
    outcome = outcome._replace(let_go=consumers.let_go(view, folded.gone), untimed=len(list(untimed)))
    if not folded.gone:
        return None, outcome
    summaries = [
        *use_summaries(view, progressing(history.rows), progressing(folded.gone)),
        *consumers.summaries(),
    ]
    archive, header = opening(history, folded.mark, before, now, summaries)
    records = header + folded.records
    new = Size(len(records), sum(len(encode(record)) + 1 for record in progressing(records)))
    return Replacement(records, archive), outcome._replace(new=new)
