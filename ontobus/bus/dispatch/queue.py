"""Which of a skill's events can be handed to a worker now."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ontobus.bus.dispatch.interest import Interest
from ontobus.bus.dispatch.jobs import Failure, Job, Result
from ontobus.bus.inbox.causes import LIMIT_ERRORS
from ontobus.bus.inbox.inbox import Waiting
from ontobus.bus.inbox.ledger import INVALID, Setbacks, setbacks_in
from ontobus.bus.inbox.routes import Route
from ontobus.bus.session.local import LocalSession
from ontobus.graph.model import ANY_TYPE, kind_of
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import instant
from ontobus.support.clock import seconds_now
from ontobus.support.errors import ConditionFailed
from ontobus.support.jsontext import compact

SERIAL = ""
"""The lane of all the subscriptions that handle one event at a time."""
_BATCH_BYTES = 4 << 20
_MOST_REFUSED = 200
_MOST_PASSED_OVER = 500
"""How many events that wait for a busy lane or entity one look goes past."""


class Rerun(NamedTuple):
    """An event that has met a conflict, of which the log knows nothing yet."""

    setbacks: Setbacks
    resume: float


class Due(NamedTuple):
    """What a dispatcher can do now."""

    batches: list[list[Job]]
    """Each is for one worker. No two jobs have the same entity."""
    refused: list[Result]
    """Those that fail without being run: past the hop limit or the loop limit, or with an unfit entity."""
    wait: float | None
    """Seconds until an event that is held back, or a timer, comes due."""
    held_back: int
    """How many events were passed over because they wait for a retry."""
    awaits_rerun: bool
    """Whether one of those only pauses after one of its first conflicts."""
    interest: Interest | None
    """What can give it work, if no event is due, in hand or held back. Otherwise any commit may."""


def lane_of(route: Route) -> str:
    """Names the workers that serve a subscription. One with a `concurrency` has a lane of its own."""
    one = route.subscription
    if one.concurrency == 1:
        return SERIAL
    return compact([one.type, one.events, one.where, one.when, one.at, one.delay, one.command])


def _runs_alone(job: Job) -> bool:
    """Whether the job needs its lane to itself, since it may be losing to the skill's own other jobs."""
    return job.setbacks.conflicts % 10 == 2


class Look:
    """One pass over a skill's pending events. `batch` is how many the serial lane's worker may get."""

    def __init__(
        self,
        session: LocalSession,
        view: StoredView,
        in_hand: Collection[Job],
        reruns: Mapping[str, Rerun],
        batch: int,
    ) -> None:
        self._session = session
        self._view = view
        self._inbox = session.inbox_in(view)
        self._reruns = reruns
        self._now = seconds_now()
        self._head = view.head()
        self._lanes = {id(route): lane_of(route) for route in self._inbox.handled_routes}
        self._busy = Counter(lane_of(job.route) for job in in_hand)
        self._room: dict[str, int] = {}
        for route in self._inbox.handled_routes:
            lane = self._lanes[id(route)]
            self._room[lane] = route.subscription.concurrency - self._busy[lane]
        if SERIAL in self._room:
            self._room[SERIAL] = 0 if self._busy[SERIAL] else batch
        self._room |= {lane_of(job.route): 0 for job in in_hand if _runs_alone(job)}
        self._taken = {job.change.entity_key for job in in_hand}
        """The entities whose later events wait behind one that is in hand, or is passed over."""
        self._held: set[str] = set()
        """Those whose later events wait behind a retry."""
        self._waits: list[float] = []
        self._awaits_rerun = False
        self._jobs: dict[str, list[Job]] = {}
        self._refused: list[Result] = []
        self._bytes = 0

    def due(self) -> Due:
        routes = self._open_routes()
        passed_over = 0
        # Where entities are handled side by side, one's long backlog must not hide the others.
        busy = self._taken if self._room.keys() - {SERIAL} else ()
        wanted = self._room.get(SERIAL)
        for waiting in self._inbox.waiting(self._view, routes, now=self._now, busy=busy, wanted=wanted):
            if waiting.change.entity_key in self._held:
                continue
            passed_over += not self._consider(waiting)
            if len(self._refused) == _MOST_REFUSED:
                break
            if passed_over > _MOST_PASSED_OVER or not any(room > 0 for room in self._room.values()):
                break
        held_back = len(self._waits)
        timers = (self._view.next_due(route.feed, self._now) for route in routes if route.feed.timer)
        waits = self._waits + [due - self._now for due in timers if due]
        batches = [self._jobs.pop(SERIAL)] if SERIAL in self._jobs else []
        batches += [[job] for jobs in self._jobs.values() for job in jobs]
        interest = None if self._taken or held_back else Interest(self._inbox)
        return Due(batches, self._refused, min(waits, default=None), held_back, self._awaits_rerun, interest)

    def _open_routes(self) -> list[Route]:
        """The routes of each type that has a lane with room. A busy lane's backlog holds up no other type."""
        routes = self._inbox.handled_routes
        kinds = {kind_of(route.feed.type) for route in routes if self._room[self._lanes[id(route)]] > 0}
        if kinds and any(route.feed.type == ANY_TYPE for route in routes):
            return routes
        return [route for route in routes if kind_of(route.feed.type) in kinds]

    def _consider(self, waiting: Waiting) -> bool:
        """Take the event, or note its retry. False if it has to wait for its lane or its entity."""
        change, lane = waiting.change, self._lanes[id(waiting.route)]
        if change.entity_key in self._taken:
            if lane in self._jobs and lane == SERIAL:
                # The batch is over soon, and this is as good as taken for the next.
                self._room[lane] -= 1
            return False
        if self._holds_back(waiting):
            return True
        if self._room[lane] <= 0:
            self._taken.add(change.entity_key)
            return False
        job = self._job(waiting)
        if job:
            self._taken.add(change.entity_key)
            self._take(job, lane)
        return True

    def _holds_back(self, waiting: Waiting) -> bool:
        """Whether the event waits for its retry, or pauses after a conflict."""
        retry, rerun = instant(waiting.delivery.due), self._reruns.get(waiting.change.id)
        wait = max(retry.timestamp() if retry else 0, rerun.resume if rerun else 0) - self._now
        if wait <= 0:
            return False
        self._waits.append(wait)
        self._awaits_rerun |= rerun is not None
        if not waiting.change.label:
            self._held.add(waiting.change.entity_key)
        return True

    def _job(self, waiting: Waiting) -> Job | None:
        change, delivery, route, _ = waiting
        event = self._inbox.event(self._view, change, route)
        if event is None:
            return None
        self._session.guard.require("read", event["entity"]["type"])
        setbacks = Setbacks()
        if change.id in self._reruns:
            setbacks = self._reruns[change.id].setbacks
        elif delivery.state == "fail":
            setbacks = setbacks_in(self._view.delivery_record(route.feed.skill, change.id))
        return Job(event, route, change, self._head, delivery.attempts or 0, setbacks)

    def _take(self, job: Job, lane: str) -> None:
        if reason := job.event["invalid"]:
            self._refused.append(Result(job, Failure(INVALID, reason, "final")))
            return
        try:
            self._inbox.lineage(self._view, job.change)
        except ConditionFailed as error:
            self._refused.append(Result(job, Failure(LIMIT_ERRORS[error.rule or ""], error.message, "final")))
            return
        self._room[lane] -= 1
        self._bytes += len(job.change.body)
        if lane != SERIAL and _runs_alone(job):
            self._room[lane] = 0
            if self._busy[lane] or lane in self._jobs:
                return
        elif lane == SERIAL and self._bytes > _BATCH_BYTES:
            self._room[lane] = 0
        self._jobs.setdefault(lane, []).append(job)
