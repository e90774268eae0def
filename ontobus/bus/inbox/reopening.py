"""Putting events back in an inbox: `retry` for those that failed, and `replay` for the handled ones."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from ontobus.bus.inbox import ledger
from ontobus.bus.inbox.inbox import Inbox, Waiting
from ontobus.bus.inbox.roster import Roster
from ontobus.bus.inbox.status import EventSummary, in_state, summary
from ontobus.graph.events import Change
from ontobus.graph.model import now
from ontobus.graph.records import BY_OPERATOR, Author, Logged, transaction
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import Access
from ontobus.rules.values import instant
from ontobus.support.clock import moment_now
from ontobus.support.errors import NotFound
from ontobus.support.workspace import Workspace


class Reopened(EventSummary):
    """An event that is pending again for a skill."""

    skill: str


class _Chosen(NamedTuple):
    """An event to reopen for a skill, and the state that this ends."""

    inbox: Inbox
    change: Change
    state: ledger.Undone


def retry(
    workspace: Workspace, store: Store, consumers: list[Access], event_ids: Collection[str], author: Author
) -> tuple[list[Reopened], list[Reopened]]:
    """Give a new round of attempts to the events named, or else to all that need it.

    Returns the dead letters, and the events that were waiting for a retry.
    """

    def decide(view: StoredView) -> tuple[list[Logged], tuple[list[Reopened], list[Reopened]]]:
        roster = Roster(workspace, view.notes())
        dead, held = [], []
        for inbox in (Inbox(access, roster) for access in consumers):
            dead += [_Chosen(inbox, change, "dead") for change, _ in in_state(view, inbox, "dead")]
            held += [_Chosen(inbox, change, "fail") for change in _held(view, inbox, event_ids)]
        if event_ids:
            dead = [one for one in dead if one.change.id in event_ids]
        for missing in sorted(set(event_ids) - {one.change.id for one in dead + held}):
            raise NotFound(
                f"Dead letter not found: {missing}", fix="`ontobus status` lists them, and the retries"
            )
        return _records(dead + held, author), (_summaries(view, dead), _summaries(view, held))

    return store.write(decide) if store.read(decide)[0] else ([], [])


def replay(
    workspace: Workspace,
    store: Store,
    consumer: Access,
    since: datetime,
    type_name: str | None,
    *,
    dry_run: bool,
) -> list[Reopened]:
    """Open a new round for the events from that time on that the skill has acknowledged."""

    def is_wanted(waiting: Waiting) -> bool:
        time = instant(waiting.change.time)
        is_since = time is None or max(time.timestamp(), waiting.due or 0) >= since.timestamp()
        return is_since and (type_name is None or waiting.change.is_about(type_name))

    def decide(view: StoredView) -> tuple[list[Logged], list[Reopened]]:
        inbox = Inbox(consumer, Roster(workspace, view.notes()))
        handled = {change.id for change, _ in view.deliveries(inbox.consumer.name, "ack")}
        events = inbox.deliverable(view, lambda one: one.change.id in handled and is_wanted(one))
        chosen = [_Chosen(inbox, one.change, "ack") for one in events]
        return _records(chosen, BY_OPERATOR), _summaries(view, chosen)

    reopened = store.read(decide)[1]
    return store.write(decide) if reopened and not dry_run else reopened


def _held(view: StoredView, inbox: Inbox, event_ids: Collection[str]) -> list[Change]:
    """The named events that have failed or, with no names, the pending ones whose retry is yet to come."""
    failed = list(in_state(view, inbox, "fail"))
    if event_ids or not failed:
        return [change for change, _ in failed if change.id in event_ids]
    moment = moment_now()
    return [
        one.change
        for one in inbox.waiting(view)
        if one.delivery.state == "fail" and (instant(one.delivery.due) or moment) > moment
    ]


def _records(chosen: list[_Chosen], author: Author) -> list[Logged]:
    records = [ledger.reopening(one.inbox.consumer.name, one.change.id, undoes=one.state) for one in chosen]
    return transaction(records, author, now())


def _summaries(view: StoredView, chosen: list[_Chosen]) -> list[Reopened]:
    return [
        {"skill": one.inbox.skill, **summary(view, one.inbox, one.change)}
        for one in view.ahead(chosen, lambda one: [one.change])
    ]
