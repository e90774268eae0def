"""The chain of causes behind an event, and the two limits that end a runaway one."""

from typing import NamedTuple

from ontobus.graph.events import DELAY_LABEL, Change, Timer
from ontobus.graph.records import provenance
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import instant
from ontobus.support.errors import ConditionFailed

MOST_HOPS = 16
MOST_LOOP_EVENTS = 10_000
HOP_LIMIT = f"a chain of causes has at most {MOST_HOPS} hops"
LOOP_LIMIT = f"a loop has at most {MOST_LOOP_EVENTS:,} events from one first cause"
LIMIT_ERRORS = {HOP_LIMIT: "HopLimit", LOOP_LIMIT: "LoopLimit"}
"""By rule, the error that a dead letter shows."""
_LEAST_GAIN_SECONDS = 0.1


class Lineage(NamedTuple):
    """What lies behind a write."""

    hops: int
    loop: str | None
    """The first cause, if the chain passes one skill twice."""


def causes(view: StoredView, change: Change, most: int | None = None) -> list[Change]:
    """The chain that led to an event, oldest first and ending with it: all, or the last `most`."""
    chain = {change.id: change}
    link: Change | None = change
    while len(chain) != most and link and link.cause and link.cause not in chain:
        link = view.change(link.cause)
        if link:
            chain[link.id] = link
    return list(reversed(chain.values()))


def chain_text(view: StoredView, change: Change) -> str:
    """The writers along an event's chain of causes. Its reader may have no right to see their types."""
    authors = [provenance(link.record) for link in causes(view, change, _hops_of(change) + 1)]
    return " -> ".join(str(ours.get("skill") or ours.get("level", "unattributed")) for ours in authors)


def lineage(view: StoredView, change: Change, skill: str | None, timer: Timer | None) -> Lineage:
    """That of a skill's write for this event, which came by `timer`. Raises ConditionFailed past a limit."""
    if _is_first_cause(view, change, timer):
        return Lineage(1, None)
    hops = _hops_of(change) + 1
    if hops > MOST_HOPS:
        raise _runaway(f"the hop limit is reached: {chain_text(view, change)}", HOP_LIMIT)
    loop = provenance(change.record).get("loop") if hops > 1 else None
    if not isinstance(loop, str):
        chain = causes(view, change, hops)
        is_loop = skill is not None and any(link.is_by(skill) for link in chain)
        loop = chain[0].id if is_loop else None
    if loop and view.loop_size(loop) > MOST_LOOP_EVENTS:
        raise _runaway(f"the loop limit is reached: {chain_text(view, change)}", LOOP_LIMIT)
    return Lineage(hops, loop)


def _hops_of(change: Change) -> int:
    """How many events, each caused by the one before, led to this one."""
    hops = provenance(change.record).get("hops") if '"hops"' in change.body else 0
    return max(hops, 0) if type(hops) is int else 0


def _is_first_cause(view: StoredView, change: Change, timer: Timer | None) -> bool:
    """Whether the passing of time caused the event, so that a timer may set itself again for ever.

    A time that was past when it was set caused nothing, unless it is catching up on the clock.
    """
    if change.label.startswith(DELAY_LABEL):
        return True
    due = timer.due(change) if timer else None
    if timer is None or due is None:
        return False
    if due > _set_at(change):
        return True
    previous = view.change(change.cause) if change.cause else None
    previous_due = timer.due(previous) if previous and previous.label == change.label else None
    if previous is None or previous_due is None:
        return False
    return (_set_at(previous) - previous_due) - (_set_at(change) - due) > _LEAST_GAIN_SECONDS


def _set_at(change: Change) -> float:
    moment = instant(change.time)
    return moment.timestamp() if moment else 0


def _runaway(message: str, rule: str) -> ConditionFailed:
    return ConditionFailed(
        message, rule=rule, fix="these skills keep triggering each other; narrow a subscription with `where`"
    )
