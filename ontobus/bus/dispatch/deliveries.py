"""Which of a skill's events are due, and what becomes of each once its handler has answered."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ontobus.bus.api.transaction import Staged
from ontobus.bus.commit.operations import ID_IN_USE, changed_since
from ontobus.bus.commit.request import Receipt, Request
from ontobus.bus.dispatch.jobs import DeliveryReport, Failure, Job, Result
from ontobus.bus.inbox import ledger
from ontobus.bus.inbox.inbox import HOP_LIMIT_ERROR, check_hops
from ontobus.bus.session.local import LocalSession
from ontobus.graph.events import Delivery
from ontobus.graph.model import View, now
from ontobus.graph.records import Author, Logged, transaction
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import instant
from ontobus.support.errors import ConditionFailed, Conflict, OntobusError
from ontobus.support.secrets import redact

_SMALLEST_BATCH = 16
_LARGEST_BATCH = 200
_BATCH_BYTES = 4 << 20
_LONGEST_BACKOFF = 3600.0
_LONGEST_CONFLICT_PAUSE = 1.0


class Due(NamedTuple):
    """What a dispatcher can do now."""

    jobs: list[Job]
    refused: list[tuple[Job, Failure]]
    """Those at the hop limit, which fail without being run."""
    wait: float | None
    """Seconds until an event that is held back comes due."""


class _Conflicts(NamedTuple):
    """How often in a row an event has lost a race, and when to try it again."""

    in_a_row: int = 0
    resume: float = 0


class Deliveries:
    """One skill's handled events: `due` gives the next batch, and `settle` commits or records the results."""

    def __init__(self, session: LocalSession) -> None:
        self._session = session
        self._conflicts: dict[str, _Conflicts] = {}
        """By event id."""
        self._settled = 0
        """How many events the worker got through since the last look."""
        self.held_back = 0
        """How many entities the last look passed over because they wait for a retry."""

    def has_conflicts(self) -> bool:
        return bool(self._conflicts)

    def due(self) -> Due:
        """The next batch. It has at most one event of each entity, so that they can run back to back."""
        session = self._session
        error = session.current_schema().error
        if error:
            # Every write would fail, and the backlog would turn into dead letters over a typo.
            raise error
        # The worker hands back what it has not reached in a moment, so fetching much more is wasted.
        batch = min(max(2 * self._settled, _SMALLEST_BATCH), _LARGEST_BATCH)
        self._settled = 0
        return session.guarded("read", lambda: session.store.read(lambda view: self._due(view, batch)))

    def settle(self, results: Sequence[Result]) -> list[DeliveryReport]:
        """Commit each handler's writes with its acknowledgement, record failures, and report on each."""
        self._settled += len(results)
        outcomes = self._commit(results)
        jobs = [job for job, _ in results]
        if any(isinstance(outcome, Failure) for outcome in outcomes.values()) and self._is_set_up_broken():
            # That may be the cause, so these stay pending, and cost no attempt.
            jobs = [job for job in jobs if not isinstance(outcomes[job.event["id"]], Failure)]
        reports = [self._report(job, outcomes[job.event["id"]]) for job in jobs]
        failed = [report for report in reports if report["outcome"] in ("retrying", "dead")]
        if failed:
            self._session.store.write(lambda view: (self._failure_records(view, failed), None))
        return reports

    def request(self, job: Job, staged: Staged) -> Request:
        """The transaction that commits what a handler staged, and acknowledges its event."""
        seen = job.event["entity"]
        request = self._session.request(
            staged["plan"], [job.event["id"]], staged["expect"], staged["claims"], cause=None
        )

        def still_due(view: View) -> None:
            """A change that leaves the event matching is harmless, unless the handler writes over it."""
            stored = view.get(seen["id"])
            entity = stored and self._session.current_inbox().visibility.show(stored)
            if entity != seen:
                overwrites = any(operation.id == seen["id"] for operation in request.operations)
                if entity is None or overwrites or not job.route.feed.where.matches(entity["properties"]):
                    raise changed_since(seen["id"])

        return request if job.event["event"] == "deleted" else request._replace(still_due=still_due)

    def _commit(self, results: Sequence[Result]) -> dict[str, Receipt | Failure]:
        """Commit what the handlers staged, with one sync. Gives each event's outcome, by its id."""
        outcomes: dict[str, Receipt | Failure] = {}
        requests: dict[str, Request] = {}
        for job, staged in results:
            event_id = job.event["id"]
            if isinstance(staged, Failure):
                outcomes[event_id] = staged
                continue
            try:
                requests[event_id] = self.request(job, staged)
            except OntobusError as error:
                outcomes[event_id] = self._failure(event_id, error)
        receipts = self._session.commit_all(list(requests.values())) if requests else []
        for event_id, receipt in zip(requests, receipts, strict=True):
            if isinstance(receipt, OntobusError):
                outcomes[event_id] = self._failure(event_id, receipt)
            else:
                outcomes[event_id] = receipt
        return outcomes

    def _is_set_up_broken(self) -> bool:
        """Whether the schema, the policy or the contract can't be read, as in the middle of an edit."""
        try:
            return bool(self._session.current_schema().error) or not self._session.current_access().contract
        except OntobusError:
            return True

    def _due(self, view: StoredView, batch: int) -> Due:
        inbox = self._session.current_inbox()
        jobs: list[Job] = []
        refused: list[tuple[Job, Failure]] = []
        # Both by entity: its later events wait behind one that is held back or taken.
        seconds_held: dict[str, float] = {}
        taken: set[str] = set()
        conflicts: dict[str, _Conflicts] = {}
        looked_at = size = 0
        for change, delivery, route in inbox.waiting(view, inbox.handled_routes):
            if taken and (looked_at >= batch or size > _BATCH_BYTES):
                break
            if change.entity_key in seconds_held:
                continue
            if change.entity_key in taken:
                looked_at += 1
                continue
            if change.id in self._conflicts:
                conflicts[change.id] = self._conflicts[change.id]
            wait = self._seconds_until_due(change.id, delivery)
            if wait > 0:
                seconds_held[change.entity_key] = wait
                continue
            looked_at += 1
            event = inbox.event(view, change, route)
            if event is None:
                continue
            taken.add(change.entity_key)
            size += len(change.body)
            self._session.guard.require("read", event["entity"]["type"])
            job = Job(event, route, delivery.attempts or 0)
            try:
                check_hops(view, change)
                jobs.append(job)
            except ConditionFailed as error:
                refused.append((job, Failure(HOP_LIMIT_ERROR, error.message)))
        self._conflicts = conflicts
        self.held_back = len(seconds_held)
        return Due(jobs, refused, min(seconds_held.values(), default=None))

    def _seconds_until_due(self, event_id: str, delivery: Delivery) -> float:
        """Above 0 while the event waits for its retry, or pauses after a conflict."""
        retry = instant(delivery.due)
        after_conflict = self._conflicts.get(event_id, _Conflicts()).resume
        return max(retry.timestamp() if retry else 0, after_conflict) - time.time()

    def _failure(self, event_id: str, error: OntobusError) -> Failure:
        # An id that is still in use on the next try is a fault in the handler rather than a race.
        is_stuck = error.rule == ID_IN_USE and event_id in self._conflicts
        return Failure(type(error).__name__, str(error), isinstance(error, Conflict) and not is_stuck)

    def _report(self, job: Job, outcome: Receipt | Failure) -> DeliveryReport:
        """Decide what becomes of a job: it is delivered, runs again at once, is retried later, or is dead."""
        event, subscription = job.event, job.route.subscription
        conflicts = self._conflicts.pop(event["id"], _Conflicts()).in_a_row
        report = DeliveryReport(
            timestamp=now(),
            skill=job.route.feed.skill,
            id=event["id"],
            event=event["event"],
            type=event["entity"]["type"],
            entity=event["entity"]["id"],
            attempt=job.attempts + 1,
            outcome="delivered",
        )
        if not isinstance(outcome, Failure):
            report["operations"] = len(outcome["results"])
            report["warnings"] = outcome["warnings"]
            return report
        report["error"] = outcome.error
        report["message"] = redact(outcome.text)
        if outcome.is_conflict:
            pause = min(0.001 * (2 ** min(conflicts, 20) - 1), _LONGEST_CONFLICT_PAUSE)
            self._conflicts[event["id"]] = _Conflicts(conflicts + 1, time.time() + pause)
            report["outcome"] = "conflict"
        elif report["attempt"] >= subscription.attempts or outcome.error == HOP_LIMIT_ERROR:
            report["outcome"] = "dead"
        else:
            delay = min(subscription.backoff * 2 ** min(job.attempts, 30), _LONGEST_BACKOFF)
            report["outcome"] = "retrying"
            report["due"] = (datetime.now(UTC) + timedelta(seconds=delay)).isoformat()
        return report

    def _failure_records(self, view: StoredView, reports: list[DeliveryReport]) -> list[Logged]:
        """A record for each failure, unless the event has been acknowledged meanwhile."""
        records = []
        for report in reports:
            skill, event_id = report["skill"], report["id"]
            if view.delivery(skill, event_id).state != "ack":
                failure = ledger.failure(
                    skill, event_id, report["attempt"], report["error"], report.get("due")
                )
                records += transaction([failure], Author(skill, self._session.guard.level), now())
        return records
