"""The one door: rights, preconditions, schema and postconditions, then one durable append."""

from collections.abc import Callable
from typing import NamedTuple

from ontobus.bus.commit.operations import Steps, changed_since
from ontobus.bus.guard.guard import Guard
from ontobus.bus.inbox.inbox import Inbox, already_acknowledged, check_hops
from ontobus.graph.draft import Draft
from ontobus.graph.events import Change, Standings
from ontobus.graph.model import EntityData, View, now, version_of
from ontobus.graph.operations import Operation
from ontobus.graph.records import Author, Logged, subject_of, transaction
from ontobus.graph.schema import Schema, Violation, check_changes
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.support.errors import Conflict, OntobusError, SchemaViolation
from ontobus.support.jsontext import Json


class Request(NamedTuple):
    """One transaction."""

    operations: list[Operation]
    ack: tuple[str, ...] = ()
    expect: dict[str, str | None] = {}  # noqa: RUF012 (never changed in place)
    """The version of each entity that the caller fetched; None for one that it found missing."""
    claims: tuple[str, ...] = ()
    """The ids that `ensure` steps must create, because the caller has acted on finding no match."""
    cause: str | None = None
    """The event being handled, where this transaction is not the one that acknowledges it."""
    lenient: bool = False
    """For `import` and `purge`: schema violations only warn. Secrets are refused all the same."""
    still_due: Callable[[View], None] | None = None
    """For the dispatcher: raises Conflict if the event is no longer the one that the handler saw."""


class Committer:
    def __init__(self, store: Store, guard: Guard, schema: Schema, inbox: Callable[[], Inbox]) -> None:
        self._store = store
        self._guard = guard
        self._schema = schema
        self._inbox = inbox

    def commit(self, requests: list[Request], *, dry_run: bool = False) -> list[Json | OntobusError]:
        """Each request stands or falls alone and sees the earlier ones. They share one sync."""
        if dry_run:
            return self._store.read(lambda view: self._decide(view, requests)[1])
        return self._store.write(lambda view: self._decide(view, requests))

    def _decide(
        self, view: StoredView, requests: list[Request]
    ) -> tuple[list[Logged], list[Json | OntobusError]]:
        skill, event_ids = self._guard.access.skill, [one for request in requests for one in request.ack]
        standings = view.standings(skill, event_ids) if skill and event_ids else {}
        group = Draft(view) if len(requests) > 1 else None
        if group:
            group.preload(_named_entities(view, requests, standings))
        acknowledged: set[str] = set()
        records: list[Logged] = []
        outcomes: list[Json | OntobusError] = []
        for request in requests:
            try:
                events = [self._inbox().unacknowledged(view, one, standings) for one in request.ack]
                for event_id in acknowledged.intersection(request.ack):
                    raise already_acknowledged(self._inbox().skill, event_id)
                steps, its_records, receipt = self._check(view, group or view, request, events)
            except OntobusError as error:
                outcomes.append(error)
                continue
            if group:
                group.absorb(steps.draft)
            acknowledged.update(request.ack)
            records += its_records
            outcomes.append(receipt)
        return records, outcomes

    def _check(
        self, view: StoredView, before: View, request: Request, events: list[Change]
    ) -> tuple[Steps, list[Logged], Json]:
        access = self._guard.access
        timestamp = now()
        steps = Steps(self._guard, self._schema, before, timestamp)
        if before is view and len(request.operations) > 1:
            steps.draft.preload(_named_entities(view, [request], {}))
        self._check_reads(steps.draft, request)
        steps.take(request.operations)
        for claimed in request.claims:
            if claimed not in steps.born:
                raise Conflict(
                    "someone else has created the entity that ensure found missing", fix="try again"
                )
        author = Author(access.skill, self._guard.level)
        warnings = []
        if steps.changes:
            causes = events or ([cause] if request.cause and (cause := view.change(request.cause)) else [])
            if causes:
                hops = max(check_hops(view, cause) for cause in causes)
                author = author._replace(cause=causes[0].id, hops=hops)
            try:
                warnings = self._check_rules(steps, events, lenient=request.lenient)
            except OntobusError as error:
                if error.step:
                    self._guard.attribute(error, steps.results[error.step - 1].get("type"))
                raise
        acks = [{"op": "ack", "consumer": access.skill, "event": event.id} for event in events]
        changes = steps.changes + acks
        receipt = {
            "results": steps.results,
            "names": steps.ids,
            "changed": bool(steps.changes),
            "acknowledged": list(request.ack),
            "warnings": warnings,
        }
        return steps, transaction(changes, author, timestamp) if changes else [], receipt

    def _check_reads(self, draft: Draft, request: Request) -> None:
        if request.still_due:
            request.still_due(draft)
        for entity_id, version in request.expect.items():
            entity = draft.prior(entity_id)
            shown = entity and self._guard.show(entity)
            if shown and version is not None:
                unchanged = version_of(shown) == version
            else:
                unchanged = entity is None and version is None
            if not unchanged:
                raise changed_since(entity_id)

    def _check_rules(self, steps: Steps, events: list[Change], *, lenient: bool) -> list[str]:
        """Raises for a broken condition or schema rule, and returns the violations that only warn."""
        access, schema = self._guard.access, self._schema
        if error := schema.error:
            # Only what is stored could hold a property that the file forbids.
            if lenient and all(change["op"] in ("delete", "unrelate") for change in steps.changes):
                return [error.message]
            raise error
        has_conditions = access.contract and (access.contract.preconditions or access.contract.postconditions)
        if has_conditions:
            from ontobus.bus.commit import conditions

            for event in events:
                steps.subjects.setdefault(subject_of(event.record) or "", None)
            conditions.check_preconditions(access, schema, steps)
        violations = check_changes(
            schema, steps.draft, lambda entity_id: self._may_see(steps.draft, entity_id)
        )
        blocking = [violation for violation in violations if violation.enforcement == "block"]
        if blocking and not lenient:
            raise _refusal(blocking, steps)
        if has_conditions:
            conditions.check_postconditions(access, schema, steps)
        return [violation.message for violation in violations if violation.enforcement != "log"]

    def _may_see(self, draft: Draft, entity_id: str) -> bool:
        """Whether a message may name or quote this entity."""
        return not self._guard.hides(draft.get(entity_id) or draft.prior(entity_id))


def _named_entities(
    view: StoredView, requests: list[Request], events: Standings
) -> dict[str, EntityData | None]:
    """Those that checking will ask for, in one look-up."""
    written = (step.id for request in requests for step in request.operations if step.id)
    fetched = (entity_id for request in requests for entity_id in request.expect)
    return view.get_many([*written, *fetched, *(change.entity_key for change, _ in events.values())])


def _refusal(violations: list[Violation], steps: Steps) -> SchemaViolation:
    first = min(violations, key=lambda violation: steps.step_of.get(violation.about, 0))
    # One message for all that is wrong with that step saves an agent a round for each.
    alike = [violation.message for violation in violations if violation.about == first.about]
    return SchemaViolation(
        "; ".join(alike[:5]),
        rule=first.rule,
        path=first.path,
        line=first.line,
        fix=first.fix,
        step=steps.step_of.get(first.about),
    )
