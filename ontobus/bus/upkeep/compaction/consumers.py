"""The consumers whose inboxes a compaction keeps: every installed skill, and all that the log knows of."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from typing import NamedTuple, get_args

from ontobus.bus.inbox.inbox import Inbox
from ontobus.bus.inbox.roster import Roster, folder_of
from ontobus.bus.inbox.status import in_state
from ontobus.contracts.contract import EventName
from ontobus.graph.cells import key
from ontobus.graph.events import Change, Feed, Timer, split_label
from ontobus.graph.folding.fold import Held, Outlook
from ontobus.graph.folding.history import History
from ontobus.graph.folding.ledger import Ledger
from ontobus.graph.model import kind_of
from ontobus.graph.stored_view import StoredView
from ontobus.graph.where import Where
from ontobus.registry.access import Access
from ontobus.registry.checks.contracts import check_subscriptions
from ontobus.registry.checks.properties import check_subscribed_properties
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import OPERATOR, Skill
from ontobus.rules.values import instant
from ontobus.support.cache import DAMAGED
from ontobus.support.files import Signature
from ontobus.support.jsontext import Json

AWAITED = timedelta(days=30)
"""How long after its last delivery the events of a skill that is absent are kept for it."""
_NO_FEED = -1
_EVERY_EVENT = tuple(name for name in get_args(EventName) if name != "due")


class _Handled(NamedTuple):
    """What a consumer has been seen to handle, and when it last did."""

    events: set[tuple[str, str, str]]
    """Each is a kind, an event and a timer's label."""
    last: datetime | None


class Consumers:
    """A skill that has a contract is `known` by it, approved or not. Others go by what they have handled."""

    def __init__(
        self,
        registry: Registry,
        signatures: dict[str, Signature],
        view: StoredView,
        ledger: Ledger,
        now: datetime,
    ) -> None:
        self._workspace = registry.workspace
        roster = Roster(self._workspace, view.notes())
        skills = [skill for skill in registry.skills if skill.name != OPERATOR]
        self._accesses = [
            Access(self._workspace, skill.name, one, None, signatures)
            for skill in skills
            for one in _forms(skill)
        ]
        self.known = {Inbox(access, roster).consumer.name for access in self._accesses}
        self._handled = _handled(view, ledger)
        self.guessed: dict[str, str] = {}
        self._awaited: dict[tuple[str, str], list[str]] = {}
        """By kind and event, the guessed consumers that may want it."""
        self._skill_names: dict[str, str] = {}
        for skill in skills:
            name = roster.consumer_name(skill.name, folder_of(self._workspace, Path(skill.file)))
            self._skill_names[name] = skill.name
            if _is_broken(skill):
                self._guess_at_broken(name, _subscribed_kinds(skill, ledger.history))
        for name in sorted(self._handled.keys() - self.known - self.guessed.keys()):
            self._guess_at_absent(name, now)
        self.known -= self.guessed.keys()

    def present_name(self, consumer: str) -> str:
        """What its skill is called now. The log knows a renamed one by its first name."""
        return self._skill_names.get(consumer, consumer)

    def outlook(self, view: StoredView) -> Outlook:
        roster = Roster(self._workspace, view.notes())
        inboxes = [Inbox(access, roster) for access in self._accesses]
        feeds = [route.feed for inbox in inboxes for route in inbox.routes]
        routed = {(feed.skill, feed.label) for feed in feeds}
        feeds += [feed for feed in self._timer_feeds(roster) if (feed.skill, feed.label) not in routed]
        held: dict[Held, Hashable] = dict.fromkeys(self._maybe_wanted(view))
        for number, feed in enumerate(feeds):
            # Every living entity's creation stays, so a skill that takes just those needs no looking after.
            if feed.skill in self._handled or not feed.is_every_creation:
                held |= {
                    Held(feed.skill, event_id, number): row for event_id, row in view.unacknowledged(feed)
                }
        for number, inbox in enumerate(inboxes, len(feeds)):
            for change, _ in in_state(view, inbox, "dead"):
                held[Held(inbox.consumer.name, change.id, number)] = None
        return held

    def summaries(self) -> list[Json]:
        """What the next compaction must know of each consumer, in case its contract can't be read then."""
        return [
            {"consumer": name, "handled": sorted(events), "last": last.isoformat() if last else None}
            for name, (events, last) in sorted(self._handled.items())
        ]

    def let_go(self, view: StoredView, folded: Sequence[Change]) -> dict[str, int]:
        """By `gone` consumer, how many folded events it has not acknowledged, of the kinds that it took."""
        counts = {}
        for name in (name for name, state in self.guessed.items() if state == "gone"):
            taken = {(kind, event) for kind, event, _ in self._handled[name].events}
            acknowledged = {split_label(one.id)[0] for one, _ in view.deliveries(name, "ack")}
            counts[name] = sum(
                (one.kind, one.name) in taken and one.id not in acknowledged and not one.is_by(name)
                for one in folded
            )
        return {name: count for name, count in counts.items() if count}

    def _guess_at_broken(self, name: str, named_kinds: set[str]) -> None:
        handled = self._handled.get(name, _Handled(set(), None))
        kinds = named_kinds | {kind for kind, _, _ in handled.events}
        if kinds:
            self.guessed[name] = "broken"
            self._await(name, product(kinds, _EVERY_EVENT))

    def _guess_at_absent(self, name: str, now: datetime) -> None:
        events, last = self._handled[name]
        if last and now - last > AWAITED:
            self.guessed[name] = "gone"
        else:
            self.guessed[name] = "absent"
            self._await(name, {(kind, event) for kind, event, label in events if not label})

    def _await(self, consumer: str, events: Iterable[tuple[str, str]]) -> None:
        for kind_and_event in events:
            self._awaited.setdefault(kind_and_event, []).append(consumer)

    def _maybe_wanted(self, view: StoredView) -> Iterator[Held]:
        """The guessed consumers' unacknowledged events. With `when`, one can outlast even its entity."""
        acknowledged = {name: {one.id for one, _ in view.deliveries(name, "ack")} for name in self.guessed}
        for change in view.changes() if self._awaited else ():
            for name in self._awaited.get((change.kind, change.name), ()):
                is_left_out = self.guessed[name] == "absent" and change.is_by(name)
                if not is_left_out and change.id not in acknowledged[name]:
                    yield Held(name, change.id, _NO_FEED)

    def _timer_feeds(self, roster: Roster) -> Iterator[Feed]:
        """A feed with no filter for each timer that the log has noted."""
        timers = roster.notes.timers()
        for name in sorted({*self._handled, *(home.consumer for home in roster.notes.homes())}):
            handled = sorted(self._handled[name].events) if name in self._handled else []
            state = self.guessed.get(name)
            for kind, at, delay, label in timers.get(key(name), []):
                timer = Timer(label, at, delay)
                if at:
                    yield _feed(name, kind, ("due",), timer)
                elif state in ("absent", "broken"):
                    events = tuple(event for _, event, its_label in handled if its_label == label)
                    yield _feed(name, kind, events or _EVERY_EVENT, timer)


def _feed(consumer: str, kind: str, events: tuple[str, ...], timer: Timer) -> Feed:
    return Feed(consumer, kind, events, Where(), None, own=False, timer=timer)


def _forms(skill: Skill) -> list[Skill]:
    """The skill with the contract in force, and as it will be once all that it declares is allowed."""
    allowed = skill._replace(contract=skill.declared, denied=())
    return [form for form in ([skill] if skill == allowed else [skill, allowed]) if form.contract]


def _is_broken(skill: Skill) -> bool:
    """Whether its contract can't be read, or hides what it subscribes to, as a misspelt `reads` does."""
    if not skill.declared:
        return bool(skill.broken)
    allowed = _forms(skill)[-1]
    checks = (check_subscriptions, check_subscribed_properties)
    return any(any(check(allowed, skill.declared)) for check in checks)


def _subscribed_kinds(skill: Skill, history: History) -> set[str]:
    """The types that a broken skill's file names, if it seems to have subscriptions."""
    with suppress(OSError):
        text = kind_of(Path(skill.file).read_text("utf-8", "replace"))
        if "subscribes" in text:
            kinds = {row.kind for row in history.events.values()}
            return {kind for kind in kinds if re.search(rf"(?<!\w){re.escape(kind)}(?!\w)", text)}
    return set()


def _handled(view: StoredView, ledger: Ledger) -> dict[str, _Handled]:
    handled: dict[str, _Handled] = {}
    for summary in view.summaries():
        with suppress(*DAMAGED):
            events = {(str(kind), str(event), str(label)) for kind, event, label in summary["handled"]}
            handled[str(summary["consumer"])] = _Handled(events, instant(summary["last"]))
    for one in ledger.standings:
        events, last = handled.get(one.consumer) or (set(), None)
        if one.event and not one.is_made_up:
            events.add((one.event.kind, one.event.name, one.label))
        handled[one.consumer] = _Handled(
            events, max(filter(None, (last, instant(one.row.time))), default=None)
        )
    return handled
