"""The notice that tells an agent which skills have events that it has not been told of."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ontobus.bus.inbox.listeners import Listener, listeners
from ontobus.bus.inbox.notice_text import MOST_SKILLS, notice_text
from ontobus.bus.inbox.roster import Roster
from ontobus.contracts.contract import contract_from_cache
from ontobus.graph.backlogs import Backlogs
from ontobus.graph.events import Change, Feed
from ontobus.graph.model import ANY_TYPE
from ontobus.graph.records import BY_OPERATOR
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access import resolve
from ontobus.support.cache import DAMAGED, read_cache, write_cache
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace

_CACHE = "activity"
_WORTH_CACHING_RECORDS = 200

_Marks = dict[str, int]
"""By a listener's fingerprint, the number of the record up to which the agent knows of its events."""


class Notice(NamedTuple):
    """What an agent is told, and what it then knows."""

    text: str
    """Empty when nothing is new."""
    told: Json
    """What the agent knows once it has the text. Give it to the next call."""


def notice(workspace: Workspace, store: Store, told: Any, only: Collection[str] = ()) -> Notice:
    """What is new since `told`, which is None for an agent that has been told nothing.

    It covers the skills in `only`, or all.
    """
    everyone = [listener for listener in listeners(workspace) if not only or listener.skill in only]
    if not everyone:
        return Notice("", {})
    known = read_cache(workspace, _CACHE)

    def look(view: StoredView) -> tuple[Notice, list[Listener]]:
        roster = Roster(workspace, view.notes())
        unstarted = [listener for listener in everyone if listener.is_unstarted(roster)]
        if not view.head():
            return Notice("", {}), unstarted
        backlogs = view.backlogs(known)
        _remember(workspace, backlogs, known)
        return _notice(view, backlogs, roster, everyone, told), unstarted

    news, unstarted = store.read(look)
    if unstarted:
        # An agent pulls an inbox only once it is told of it, so looking for news must count as watching.
        from ontobus.bus.inbox.installing import install

        install(workspace, store, [resolve(workspace, listener.skill) for listener in unstarted], BY_OPERATOR)
    return news


def _notice(
    view: StoredView, backlogs: Backlogs, roster: Roster, everyone: list[Listener], told: Any
) -> Notice:
    """The notice for the first few listeners with news, and the marks that it moves on."""
    earlier = _marks(told, backlogs)
    marks = {one.fingerprint: earlier.get(one.fingerprint, 0) for one in everyone}
    times = {name: time for name, time in _times(told, backlogs).items() if marks.get(name)}
    counts: dict[str, dict[str, int]] = {}
    has_more = False
    # Longest unheard first, so that busy skills can't keep the others folded away.
    for listener in sorted(everyone, key=lambda one: (marks[one.fingerprint], not one.subscribes, one.skill)):
        mark = marks[listener.fingerprint]
        reopened = backlogs.last_reopened(roster.consumer_name(listener.skill, listener.folder))
        if max(reopened, *map(backlogs.last_event, listener.types)) <= mark and not listener.has_timers:
            continue
        backlog = _Backlog(view, backlogs, listener, roster)
        if backlog.has_news(mark, times.get(listener.fingerprint, 0)):
            if len(counts) == MOST_SKILLS:
                has_more = True
                break
            counts[listener.skill] = backlog.counts()
            if listener.has_timers:
                times[listener.fingerprint] = backlogs.now
        marks[listener.fingerprint] = backlogs.activity.head
    return Notice(notice_text(counts, has_more=has_more), _told(marks, times, backlogs))


class _Backlog:
    """One listener's pending events."""

    def __init__(self, view: StoredView, backlogs: Backlogs, listener: Listener, roster: Roster) -> None:
        self._view = view
        self._backlogs = backlogs
        self._visibility = listener.visibility(roster)
        backlogs.tell_entities_apart(bool(contract_from_cache(listener.reading).read_where))
        self._named_types = set(listener.types) - {ANY_TYPE}
        self._heard, self._handled = listener.feeds(roster)

    def has_news(self, mark: int, time: int) -> bool:
        """Whether an event is pending that was not at the record `mark` and the millisecond `time`."""
        arrivals = self._view.ahead(self._arrivals(mark, time), lambda change: [change])
        return any(self._visibility.shows_event(change, self._view) for change in arrivals)

    def counts(self) -> dict[str, int]:
        """The number of pending events of each type."""
        spellings: dict[str, str] = {}
        counts: dict[str, int] = {}
        for feed, rivals in self._feeds():
            for oldest, number in self._view.ahead(self._backlogs.groups(feed, rivals), lambda one: one[:1]):
                if self._visibility.shows_event(oldest, self._view):
                    name = spellings.setdefault(oldest.kind, self._type_of(oldest, feed))
                    counts[name] = counts.get(name, 0) + number
        return counts

    def _feeds(self) -> Iterator[tuple[Feed, list[Feed]]]:
        """Each feed that is heard of, with those that have a prior claim to an event."""
        for place, feed in enumerate(self._heard):
            yield feed, self._handled + self._heard[:place]

    def _arrivals(self, mark: int, time: int) -> Iterator[Change]:
        """Events that became pending since: new, come due, put back, restored, or matching only now."""
        backlogs = self._backlogs
        for feed, rivals in self._feeds():
            yield from backlogs.samples(feed, rivals, mark)
            if mark:
                yield from backlogs.come_due(feed, rivals, time)
                yield from backlogs.reopened(feed, rivals, mark)
                yield from backlogs.resumed(feed, rivals, mark)
                for change in backlogs.revised(feed, rivals, mark):
                    was_handled = any(backlogs.held_then(one, change, mark) for one in self._handled)
                    if was_handled or not any(backlogs.held_then(one, change, mark) for one in self._heard):
                        yield change

    def _type_of(self, change: Change, feed: Feed) -> str:
        if feed.type in self._named_types:
            return feed.type
        return self._view.type_of(change) or change.kind


def _told(marks: _Marks, times: dict[str, int], backlogs: Backlogs) -> Json:
    """The marks, grouped to stay small, with the id of the newest one's record, which names the log."""
    groups: dict[int, list[str]] = {}
    for fingerprint, mark in marks.items():
        if mark:
            groups.setdefault(mark, []).append(fingerprint)
    return {
        "record": backlogs.record_id(max(groups, default=0)),
        "marks": [[mark, " ".join(groups[mark])] for mark in sorted(groups)],
        "times": times,
    }


def _times(told: Any, backlogs: Backlogs) -> dict[str, int]:
    """By a listener's fingerprint, the millisecond up to which the agent knows of its timers."""
    try:
        return {name: min(int(time), backlogs.now) for name, time in told["times"].items()}
    except DAMAGED:
        return {}


def _marks(told: Any, backlogs: Backlogs) -> _Marks:
    """The marks that `_told` packed: empty if they are damaged, or the log's records have since moved."""
    try:
        marks = {fingerprint: mark for mark, group in told["marks"] for fingerprint in group.split()}
        if not all(type(mark) is int and 0 < mark <= backlogs.activity.head for mark in marks.values()):
            return {}
        if backlogs.record_id(max(marks.values())) != told["record"]:
            return {}
    except DAMAGED:
        return {}
    return marks


def _remember(workspace: Workspace, backlogs: Backlogs, known: Any) -> None:
    """Cache the summary of the log, unless the cached one is nearly as good."""
    now = backlogs.activity
    try:
        is_recent = known[0] == now.epoch and 0 <= now.head - known[1] < _WORTH_CACHING_RECORDS
    except DAMAGED:
        is_recent = False
    if not is_recent:
        write_cache(workspace, _CACHE, now, private=True)
