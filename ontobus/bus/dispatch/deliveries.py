"""What becomes of each of a skill's events once its handler has answered."""

import threading
from collections import deque
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ontobus.bus.api.transaction import Staged
from ontobus.bus.commit.operations import ID_IN_USE
from ontobus.bus.commit.request import Handling, Receipt, Request
from ontobus.bus.dispatch.jobs import DeliveryReport, Failure, Job, Result, failure_of
from ontobus.bus.dispatch.queue import Due, Look, Rerun
from ontobus.bus.inbox import ledger
from ontobus.bus.inbox.ledger import Setbacks
from ontobus.bus.session.local import LocalSession
from ontobus.graph.model import now
from ontobus.graph.records import Author, Logged, Record, transaction
from ontobus.graph.stored_view import StoredView
from ontobus.support.clock import seconds_now, time_text
from ontobus.support.errors import OntobusError
from ontobus.support.secrets import redact

_SMALLEST_BATCH = 16
_LARGEST_BATCH = 500
_LONGEST_BACKOFF = 3600.0
_MOST_FREE_RERUNS = 100
_QUICK_RERUNS = 10
"""So many follow a conflict without a record in the log, or a `Retry` without a pause."""
_QUICK_RERUN_SECONDS = 1.0
_LONGEST_PAUSE = 0.25
_LONGEST_REASON = 300


class _Verdict(NamedTuple):
    """What follows from a failure."""

    attempts: int
    setbacks: Setbacks
    wait: float | None
    """Seconds until the next run. None for a dead letter."""


class Deliveries:
    """One skill's handled events: `due` gives the next ones, and `settle` commits or records the results.

    Safe to share between threads.
    """

    def __init__(self, session: LocalSession) -> None:
        self._session = session
        self._turn = threading.Lock()
        self._unsettled: deque[Result] = deque()
        self._reruns: dict[str, Rerun] = {}
        """By event id."""
        self._settled = 0
        """How many events the workers got through since the last batch was made."""
        self._handed_out = 0
        """How many it had."""

    def due(self, in_hand: Collection[Job] = ()) -> Due:
        """What can start beside the jobs in hand."""
        session = self._session

        def look(view: StoredView) -> Due:
            return Look(session, view, in_hand, self._reruns, self._batch_size()).due()

        def start_and_look() -> Due:
            session.start_subscriptions()
            return session.store.read(look)

        with self._turn:
            error = session.current_schema().error
            if error:
                # Every write would fail, and the backlog would turn into dead letters over a typo.
                raise error
            due = session.guarded("read", start_and_look)
            if due.batches or due.refused:
                self._settled, self._handed_out = 0, sum(map(len, due.batches))
            elif not in_hand and not due.held_back:
                self._reruns.clear()
            return due

    def settle(self, results: Sequence[Result]) -> list[DeliveryReport]:
        """Commit each handler's writes with its acknowledgement, record failures, and report on each.

        Results that other threads have brought meanwhile share the sync, and the reports.
        """
        self._unsettled.extend(results)
        with self._turn:
            results = [self._unsettled.popleft() for _ in range(len(self._unsettled))]
            self._settled += len(results)
            outcomes = self._commit(results)
            has_failures = any(isinstance(outcome, Failure) for outcome in outcomes.values())
            # That may be the cause, so the failures stay pending, and cost no attempt.
            is_excused = has_failures and self._is_set_up_broken()
            reports, records, timestamp = [], [], now()
            for job, _, seconds in results:
                outcome = outcomes[job.change.id]
                if isinstance(outcome, Failure) and is_excused:
                    continue
                self._reruns.pop(job.change.id, None)
                reports.append(self._report(job, timestamp))
                if isinstance(outcome, Failure):
                    records += self._fail(job, outcome, seconds, reports[-1])
                else:
                    reports[-1] |= {"operations": len(outcome["results"]), "warnings": outcome["warnings"]}
            if records:
                self._session.guarded(
                    "write",
                    lambda: self._session.store.write(lambda view: (self._logged(view, records), None)),
                )
            return reports

    def request(self, job: Job, staged: Staged) -> Request:
        """The transaction that commits what a handler staged, and acknowledges its event."""
        request = self._session.request(
            staged["plan"], [job.change.id], staged["expect"], staged["claims"], cause=None
        )
        return request._replace(handling=Handling(job.change, job.route.feed, job.event["entity"], job.since))

    def _batch_size(self) -> int:
        """A worker hands back what it has not reached in a moment, so fetching much more is wasted."""
        size = 2 * self._settled if self._settled >= self._handed_out else self._settled
        return min(max(size, _SMALLEST_BATCH), _LARGEST_BATCH)

    def _commit(self, results: Sequence[Result]) -> dict[str, Receipt | Failure]:
        """Commit what the handlers staged, with one sync. Gives each event's outcome, by its id."""
        outcomes: dict[str, Receipt | Failure] = {}
        requests: list[tuple[Job, Request]] = []
        for job, staged, _ in results:
            if isinstance(staged, Failure):
                outcomes[job.change.id] = staged
                continue
            try:
                requests.append((job, self.request(job, staged)))
            except OntobusError as error:
                outcomes[job.change.id] = _refusal(job, error)
        receipts = self._session.commit_all([request for _, request in requests]) if requests else []
        for (job, _), receipt in zip(requests, receipts, strict=True):
            outcomes[job.change.id] = _refusal(job, receipt) if isinstance(receipt, OntobusError) else receipt
        return outcomes

    def _is_set_up_broken(self) -> bool:
        """Whether the schema, the policy or the contract can't be read, as in the middle of an edit."""
        try:
            return bool(self._session.current_schema().error) or not self._session.current_access().contract
        except OntobusError:
            return True

    def _report(self, job: Job, timestamp: str) -> DeliveryReport:
        event = job.event
        return DeliveryReport(
            timestamp=timestamp,
            skill=self._session.guard.access.skill or "",
            id=event["id"],
            event=event["event"],
            type=event["entity"]["type"],
            entity=event["entity"]["id"],
            attempt=job.attempts + 1,
            outcome="delivered",
        )

    def _fail(self, job: Job, failure: Failure, seconds: float, report: DeliveryReport) -> list[Record]:
        """Say in the report what becomes of a failed job, and return the record of that, if it needs one."""
        attempts, setbacks, wait = _verdict(job, failure, seconds)
        report["error"], report["message"] = failure.error, redact(failure.text)
        due = None if wait is None else time_text(seconds_now() + wait)
        if due is None:
            report["outcome"] = "dead"
        elif failure.kind == "conflict" and attempts == job.attempts:
            report["outcome"] = "conflict"
            if setbacks.conflicts < _QUICK_RERUNS and setbacks.seconds < _QUICK_RERUN_SECONDS:
                self._reruns[job.change.id] = Rerun(setbacks, seconds_now() + (wait or 0))
                return []
        else:
            report["outcome"], report["due"] = "retrying", due
        record = ledger.failure(job.route.feed.skill, job.change.id, attempts, failure.error, due, setbacks)
        if failure.error in ledger.WITH_REASON and due is None:
            record |= {"reason": report["message"][:_LONGEST_REASON], "about": report["entity"]}
        return [record]

    def _logged(self, view: StoredView, failures: list[Record]) -> list[Logged]:
        """A transaction for each failure, unless its event has been acknowledged meanwhile."""
        guard = self._session.guard
        author = Author(guard.access.skill, guard.level, inbox=self._session.inbox_note(view))
        logged = []
        for failure in failures:
            if view.delivery(failure["consumer"], failure["event"]).state != "ack":
                logged += transaction([failure], author, now())
                author = author._replace(inbox=None)
        return logged


def _refusal(job: Job, error: OntobusError) -> Failure:
    # An id that is still in use on the next try is a fault in the handler rather than a race.
    is_stuck = error.rule == ID_IN_USE and job.setbacks.conflicts > 0
    return failure_of(error)._replace(kind="fault") if is_stuck else failure_of(error)


def _verdict(job: Job, failure: Failure, seconds: float) -> _Verdict:
    subscription, setbacks = job.route.subscription, job.setbacks
    if failure.kind == "retry":
        shortest = _LONGEST_PAUSE if setbacks.deferrals >= _QUICK_RERUNS else 0
        setbacks = setbacks._replace(deferrals=setbacks.deferrals + 1)
        return _Verdict(job.attempts, setbacks, max(failure.after, shortest))
    if failure.kind == "conflict":
        reruns = setbacks.conflicts
        setbacks = setbacks._replace(
            conflicts=reruns + 1, seconds=setbacks.seconds + seconds if reruns else 0
        )
        if reruns < _MOST_FREE_RERUNS and setbacks.seconds < subscription.timeout:
            return _Verdict(job.attempts, setbacks, min(0.001 * (2**reruns - 1), _LONGEST_PAUSE))
    attempts = job.attempts + 1
    if failure.kind == "final" or attempts >= subscription.attempts:
        return _Verdict(attempts, setbacks, None)
    return _Verdict(
        attempts, setbacks, min(subscription.backoff * 2 ** min(job.attempts, 30), _LONGEST_BACKOFF)
    )
