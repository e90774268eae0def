"""Which of a skill's events are due, and what becomes of each once its handler has answered."""

import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ontobus.bus.commit.committer import Request
from ontobus.bus.commit.operations import ID_IN_USE, changed_since
from ontobus.bus.inbox.inbox import HOP_LIMIT_ERROR, Route, check_hops
from ontobus.bus.session.local import LocalSession
from ontobus.graph.model import View, now
from ontobus.graph.records import Author, Logged, transaction
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import instant
from ontobus.support.errors import ConditionFailed, Conflict, OntobusError
from ontobus.support.jsontext import Json
from ontobus.support.secrets import redact

_SMALLEST_BATCH = 16
_LARGEST_BATCH = 200
_BATCH_BYTES = 4 << 20
_LONGEST_BACKOFF = 3600.0
_LONGEST_CONFLICT_PAUSE = 1.0


class Job(NamedTuple):
    event: Json
    route: Route
    attempts: int
    """How many have failed so far."""


class Failure(NamedTuple):
    error: str
    """Its class: all that the log keeps, since the text may quote a value."""
    text: str
    is_conflict: bool = False


Result = tuple[Job, Json | Failure]


class Due(NamedTuple):
    jobs: list[Job]
    refused: list[Result]
    """Those at the hop limit, which fail without being run."""
    wait: float | None
    """Seconds until an event that is held back comes due."""


class Deliveries:
    def __init__(self, session: LocalSession) -> None:
        self._session = session
        self._conflicts: dict[str, tuple[int, float]] = {}
        """For an event, how many conflicts in a row it has met, and when to try it again."""
        self._settled = 0
        """How many events the worker got through since the last look."""
        self.held_back = 0
        """How many entities the last look passed over because they wait for a retry."""

    def has_conflicts(self) -> bool:
        return bool(self._conflicts)

    def due(self) -> Due:
        """At most one event of each entity, so that they can run back to back and stay in order."""
        session = self._session
        if error := session.current_schema().error:
            # Every write would fail, and the backlog would turn into dead letters over a typo.
            raise error
        # The worker hands back what it has not reached in a moment, so fetching much more is wasted.
        batch, self._settled = min(max(2 * self._settled, _SMALLEST_BATCH), _LARGEST_BATCH), 0
        return session.guarded("read", lambda: session.store.read(lambda view: self._due(view, batch)))

    def settle(self, results: list[Result]) -> list[Json]:
        """Commit each handler's writes with its acknowledgement, record failures, and report on each."""
        self._settled += len(results)
        outcomes: dict[str, Json | Failure] = {}
        requests = {}
        for job, staged in results:
            try:
                if isinstance(staged, Failure):
                    outcomes[job.event["id"]] = staged
                else:
                    requests[job.event["id"]] = self.request(job, staged)
            except OntobusError as error:
                outcomes[job.event["id"]] = self._failure(job.event["id"], error)
        receipts = self._session.commit_all(list(requests.values())) if requests else []
        for event_id, receipt in zip(requests, receipts, strict=True):
            outcomes[event_id] = (
                self._failure(event_id, receipt) if isinstance(receipt, OntobusError) else receipt
            )
        if any(isinstance(outcome, Failure) for outcome in outcomes.values()) and self._is_set_up_broken():
            # That may be the cause, so these stay pending, and cost no attempt.
            results = [one for one in results if not isinstance(outcomes[one[0].event["id"]], Failure)]
        reports = [self._report(job, outcomes[job.event["id"]]) for job, _ in results]
        if failed := [report for report in reports if report["outcome"] in ("retrying", "dead")]:
            self._session.store.write(lambda view: (self._failure_records(view, failed), None))
        return reports

    def request(self, job: Job, staged: Json) -> Request:
        seen = job.event["entity"]
        request = self._session.request(
            staged.get("plan"), [job.event["id"]], staged.get("expect"), staged.get("claims", ()), None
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

    def _is_set_up_broken(self) -> bool:
        """Whether the schema, the policy or the contract can't be read, as in the middle of an edit."""
        try:
            return bool(self._session.current_schema().error) or not self._session.current_access().contract
        except OntobusError:
            return True

    def _due(self, view: StoredView, batch: int) -> Due:
        inbox = self._session.current_inbox()
        jobs: list[Job] = []
        refused: list[Result] = []
        held: dict[str, float] = {}
        taken = set()
        conflicts, looked_at, size = {}, 0, 0
        for change, delivery, route in inbox.waiting(view, inbox.handled_routes):
            if change.entity_key in held:
                continue
            looked_at += 1
            if change.entity_key not in taken:
                if change.id in self._conflicts:
                    conflicts[change.id] = self._conflicts[change.id]
                retry = instant(delivery.due)
                resume = max(retry.timestamp() if retry else 0, conflicts.get(change.id, (0, 0))[1])
                if (wait := resume - time.time()) > 0:
                    held[change.entity_key] = wait
                    looked_at -= 1
                elif event := inbox.event(view, change, route):
                    taken.add(change.entity_key)
                    size += len(change.body)
                    self._session.guard.require("read", event["entity"]["type"])
                    job = Job(event, route, delivery.attempts or 0)
                    try:
                        check_hops(view, change)
                        jobs.append(job)
                    except ConditionFailed as error:
                        refused.append((job, Failure(HOP_LIMIT_ERROR, error.message)))
            if taken and (looked_at >= batch or size > _BATCH_BYTES):
                break
        self._conflicts, self.held_back = conflicts, len(held)
        return Due(jobs, refused, min(held.values(), default=None))

    def _failure(self, event_id: str, error: OntobusError) -> Failure:
        # An id that is still in use on the next try is a fault in the handler rather than a race.
        is_stuck = error.rule == ID_IN_USE and event_id in self._conflicts
        return Failure(type(error).__name__, str(error), isinstance(error, Conflict) and not is_stuck)

    def _report(self, job: Job, outcome: Json | Failure) -> Json:
        event, subscription = job.event, job.route.subscription
        conflicts = self._conflicts.pop(event["id"], (0, 0))[0]
        report = {
            "timestamp": now(),
            "skill": job.route.feed.skill,
            "id": event["id"],
            "event": event["event"],
            "type": event["entity"]["type"],
            "entity": event["entity"]["id"],
            "attempt": job.attempts + 1,
        }
        if not isinstance(outcome, Failure):
            return report | {
                "outcome": "delivered",
                "operations": len(outcome["results"]),
                "warnings": outcome["warnings"],
            }
        report |= {"error": outcome.error, "message": redact(outcome.text)}
        if outcome.is_conflict:
            pause = min(0.001 * (2 ** min(conflicts, 20) - 1), _LONGEST_CONFLICT_PAUSE)
            self._conflicts[event["id"]] = (conflicts + 1, time.time() + pause)
            return report | {"outcome": "conflict"}
        if job.attempts + 1 >= subscription.attempts or outcome.error == HOP_LIMIT_ERROR:
            return report | {"outcome": "dead"}
        delay = min(subscription.backoff * 2 ** min(job.attempts, 30), _LONGEST_BACKOFF)
        return report | {
            "outcome": "retrying",
            "due": (datetime.now(UTC) + timedelta(seconds=delay)).isoformat(),
        }

    def _failure_records(self, view: StoredView, reports: list[Json]) -> list[Logged]:
        records = []
        for report in reports:
            if view.delivery(report["skill"], report["id"]).state != "ack":
                change = {
                    "op": "fail" if "due" in report else "dead",
                    "consumer": report["skill"],
                    "event": report["id"],
                }
                change |= {"attempts": report["attempt"], "error": report["error"], "due": report.get("due")}
                records += transaction([change], Author(report["skill"], self._session.guard.level), now())
        return records
