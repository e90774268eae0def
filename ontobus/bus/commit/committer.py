"""The one door: rights, preconditions, schema and postconditions, then one durable append."""

from collections.abc import Callable
from functools import partial

from ontobus.bus.commit.operations import Steps
from ontobus.bus.commit.premises import Premises
from ontobus.bus.commit.request import Receipt, Request
from ontobus.bus.guard.guard import Guard
from ontobus.bus.inbox.causes import lineage
from ontobus.bus.inbox.inbox import Inbox, already_acknowledged
from ontobus.graph.draft import Draft
from ontobus.graph.events import Change, Standings
from ontobus.graph.model import EntityData, View, now
from ontobus.graph.records import KEY, Author, InboxNote, Logged, subject_of, transaction
from ontobus.graph.schema import Schema, Violation, check_changes
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.support.errors import Conflict, OntobusError, SchemaViolation


class Committer:
    """Checks the transactions of one caller, and appends those that pass to the store."""

    def __init__(
        self,
        store: Store,
        guard: Guard,
        schema: Schema,
        inbox_in: Callable[[StoredView], Inbox],
        inbox_note: Callable[[StoredView], InboxNote | None],
    ) -> None:
        self._store = store
        self._guard = guard
        self._schema = schema
        self._inbox_in = inbox_in
        self._inbox_note = inbox_note

    def commit(self, requests: list[Request], *, dry_run: bool = False) -> list[Receipt | OntobusError]:
        """Give each request's receipt, or the error that refused it.

        Each stands or falls alone and sees the earlier ones. They share one sync.
        """
        if dry_run:
            return self._store.read(lambda view: self.decide(view, requests)[1])
        return self._store.write(lambda view: self.decide(view, requests))

    def decide(
        self, view: StoredView, requests: list[Request]
    ) -> tuple[list[Logged], list[Receipt | OntobusError]]:
        """The records to append, and the outcome of each request. Call it within `Store.write`."""
        skill = self._guard.access.skill
        self._guard.look_into(view)
        event_ids = [event_id for request in requests for event_id in request.ack]
        has_causes = any(request.cause for request in requests)
        inbox = self._inbox_in(view) if skill and (event_ids or has_causes) else None
        standings = view.standings(inbox.consumer.name, event_ids) if inbox else {}
        author = Author(
            skill, self._guard.level, inbox=self._inbox_note(view), folder=self._guard.access.telling_folder
        )
        # The graph as the requests that have passed so far leave it.
        group = None
        if len(requests) > 1:
            group = Draft(view)
            group.preload(_named_entities(view, requests, standings))
        acknowledged: set[str] = set()
        records: list[Logged] = []
        outcomes: list[Receipt | OntobusError] = []
        for request in requests:
            try:
                events = []
                acks = request.ack and view.ahead(list(request.ack), lambda one: standings.get(one, ())[:1])
                for event_id in acks:
                    inbox = inbox or self._inbox_in(view)
                    events.append(inbox.unacknowledged(view, event_id, standings))
                    if event_id in acknowledged:
                        raise already_acknowledged(inbox.skill, event_id)
                before = group or view
                steps, its_records, receipt = self._check(view, before, request, events, inbox, author)
            except OntobusError as error:
                outcomes.append(error)
                continue
            if group:
                group.absorb(steps.draft)
            acknowledged.update(request.ack)
            records += its_records
            if its_records and author.inbox:
                author = author._replace(inbox=None)
            outcomes.append(receipt)
        return records, outcomes

    def _check(
        self,
        view: StoredView,
        before: View,
        request: Request,
        events: list[Change],
        inbox: Inbox | None,
        author: Author,
    ) -> tuple[Steps, list[Logged], Receipt]:
        """Take one request's steps on the graph as it is `before`. Raises the error that refuses it."""
        timestamp = now()
        steps = Steps(self._guard, self._schema, before, timestamp)
        if before is view and len(request.operations) > 1:
            steps.draft.preload(_named_entities(view, [request], {}))
        premises = Premises(request, view, steps.draft, self._guard, inbox)
        premises.check()
        steps.take(premises.operations())
        if request.claims and not steps.born.keys() >= set(request.claims):
            raise Conflict("someone else has created the entity that ensure found missing", fix="try again")
        warnings = []
        if steps.records:
            causes = events or self._credible_causes(view, inbox, request.cause)
            author = _with_causes(author, view, inbox, causes)
            try:
                warnings = self._check_rules(steps, events, lenient=request.lenient)
            except OntobusError as error:
                if error.step:
                    self._guard.attribute(error, steps.results[error.step - 1].get("type"))
                raise
        records = list(steps.records)
        if request.note:
            records = [{**record, KEY: record.get(KEY, {}) | request.note} for record in records]
        if inbox:
            from ontobus.bus.inbox import ledger

            records += [ledger.acknowledgement(inbox.consumer.name, event.id) for event in events]
        receipt = Receipt(
            results=steps.results,
            names=steps.ids,
            changed=bool(steps.records),
            acknowledged=list(request.ack),
            warnings=warnings,
        )
        return steps, transaction(records, author, timestamp), receipt

    def _credible_causes(self, view: StoredView, inbox: Inbox | None, event_id: str | None) -> list[Change]:
        """The event that the caller names as its cause, or nothing if there is no such event.

        A sealed skill may name only one of its own events, so that `why` can't be misled.
        """
        event = view.change(event_id) if event_id else None
        if event is None or (self._guard.is_sealed and not (inbox and inbox.covers(view, event))):
            return []
        return [event]

    def _check_rules(self, steps: Steps, events: list[Change], *, lenient: bool) -> list[str]:
        """Raises for a broken condition or schema rule, and returns the violations that only warn."""
        access, schema = self._guard.access, self._schema
        if error := schema.error:
            # Only what is stored could hold a property that the file forbids.
            if lenient and all(record["op"] in ("delete", "unrelate") for record in steps.records):
                return [error.message]
            raise error
        has_conditions = access.contract and (access.contract.preconditions or access.contract.postconditions)
        if has_conditions:
            from ontobus.bus.commit import conditions

            for event in events:
                steps.subjects.setdefault(subject_of(event.record) or "", None)
            conditions.check_preconditions(access, schema, steps)
        violations = self._violations(steps.draft)
        blocking = [violation for violation in violations if violation.enforcement == "block"]
        if blocking and not lenient:
            raise _refusal(blocking, steps)
        if has_conditions:
            conditions.check_postconditions(access, schema, steps)
        return [violation.message for violation in violations if violation.enforcement != "log"]

    def _violations(self, draft: Draft) -> list[Violation]:
        """What a draft adds to the violations of the skill's own schema, and of the workspace's."""
        may_see = partial(self._may_see, draft)
        violations = check_changes(self._schema.base, draft, may_see)
        if not self._schema.own:
            return violations
        from ontobus.bus.commit.own_schema import own_violations

        violations += own_violations(self._schema.own, draft, self._guard, may_see)
        distinct: dict[tuple[str, str], Violation] = {}
        for violation in violations:
            distinct.setdefault((violation.message, violation.enforcement), violation)
        return list(distinct.values())

    def _may_see(self, draft: Draft, entity_id: str, /, *names: str) -> bool:
        return self._guard.may_mention(draft.get(entity_id) or draft.prior(entity_id), *names)


def _with_causes(author: Author, view: StoredView, inbox: Inbox | None, causes: list[Change]) -> Author:
    """The author of a write that these events caused. Raises ConditionFailed if one has run away."""
    if not causes:
        return author
    behind = [inbox.lineage(view, one) if inbox else lineage(view, one, None, None) for one in causes]
    loop = next((one.loop for one in behind if one.loop), None)
    return author._replace(cause=causes[0].id, hops=max(one.hops for one in behind), loop=loop)


def _named_entities(
    view: StoredView, requests: list[Request], events: Standings
) -> dict[str, EntityData | None]:
    """The entities that checking will ask for, fetched in one look-up."""
    written = (step.id for request in requests for step in request.operations if step.id)
    fetched = (entity_id for request in requests for entity_id in request.expect)
    return view.get_many([*written, *fetched, *(change.entity_key for change, _ in events.values())])


def _refusal(violations: list[Violation], steps: Steps) -> SchemaViolation:
    """One error for all that is wrong with the earliest step at fault."""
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
