"""Plans a revert and commits it, while no one else can write."""

from collections.abc import Iterator
from functools import partial

from ontobus.bus.commit.operations import Steps, refuse_secrets
from ontobus.bus.commit.request import Request
from ontobus.bus.guarded_store import GuardedStore
from ontobus.bus.upkeep.revert import results
from ontobus.bus.upkeep.revert.choosing import ByEvent, BySkill, caused_by
from ontobus.bus.upkeep.revert.fates import Fates, RefNames
from ontobus.bus.upkeep.revert.planning import Plan, plan
from ontobus.bus.upkeep.revert.results import Left, Reverted, Subject, left, subject_of_change
from ontobus.bus.upkeep.revert.traces import Traces, traces_of
from ontobus.graph.events import Change
from ontobus.graph.model import kind_of, now
from ontobus.graph.operations import Operation
from ontobus.graph.records import Logged, Provenance, provenance
from ontobus.graph.schema import Schema, check_changes
from ontobus.graph.stored_view import StoredView
from ontobus.registry.access.brought import brought_schemas
from ontobus.support.errors import OntobusError, SchemaViolation
from ontobus.support.waiting import working_on


def revert(operator: GuardedStore, choice: BySkill | ByEvent, *, dry_run: bool) -> Reverted:
    """Take back the chosen records in one transaction, but for what the result names as left alone."""

    def commit() -> Reverted:
        reverter = _Reverter(operator, dry_run=dry_run)
        decide = partial(reverter.decide, choice)
        # Even a write of nothing would leave files where there is no workspace.
        if dry_run or not operator.store.read(lambda view: view.head()):
            return operator.store.read(decide)[1]
        with working_on("reverting changes"):
            return operator.store.write(decide)

    return operator.guarded("write", commit)


class _Reverter:
    """One revert, under the schema of this moment."""

    def __init__(self, operator: GuardedStore, *, dry_run: bool) -> None:
        self._operator = operator
        self._dry_run = dry_run
        self._schema = operator.current_schema()
        if self._schema.error:
            raise self._schema.error
        self._refs = _ref_names([self._schema, *brought_schemas(operator.workspace).values()])

    def decide(self, choice: BySkill | ByEvent, view: StoredView) -> tuple[list[Logged], Reverted]:
        """The records to append, and the result."""
        result = Reverted(event=None, changes=[], left=[], warnings=[], dry_run=self._dry_run)
        found = choice.records(view)
        chosen = [change for change in found if not change.is_folded]
        if len(chosen) < len(found):
            result["warnings"].append("what `compact` has folded can't be taken back, and stays as it is")
        if not chosen:
            return [], result
        traces = traces_of(view, [change for change in chosen if not change.is_erased])
        note = Provenance(reverts=provenance(chosen[0].record).get("skill"))
        planned, records, warnings = self._passed(view, traces, note)
        result["changes"] = list(map(results.undone, planned.operations))
        result["left"] = [*_purged(chosen), *planned.left, *_caused(view, chosen)]
        result["warnings"] += warnings
        if records and not self._dry_run:
            result["event"] = provenance(records[0].record)["id"]
        return records, result

    def _passed(
        self, view: StoredView, traces: Traces, note: Provenance
    ) -> tuple[Plan, list[Logged], list[str]]:
        """A plan that the door lets through, with its records and warnings.

        While the schema refuses it, it is planned again without the parts at fault.
        """
        committer = self._operator.committer(self._schema)
        frozen: dict[Subject, Left] = {}
        while True:
            planned = plan(traces, Fates(traces, frozen).decide(view, self._refs), frozen)
            records, (outcome,) = committer.decide(view, [Request(planned.operations, note=note)])
            if not isinstance(outcome, OntobusError):
                return planned, records, outcome["warnings"]
            refused: dict[Subject, str] = {}
            if isinstance(outcome, SchemaViolation):
                refused = dict(self._secrets(planned.operations))
                refused = refused or dict(self._breaches(view, planned.operations))
            if refused.keys() <= frozen.keys():
                outcome.step = None  # The operator never saw the steps.
                raise outcome
            frozen |= {subject: left(subject, "schema", message) for subject, message in refused.items()}

    def _secrets(self, operations: list[Operation]) -> Iterator[tuple[Subject, str]]:
        """What would store a secret again. Another program, or an earlier schema, may have let one in."""
        for operation in operations:
            subject = results.subject_of_operation(operation)
            try:
                if operation.properties or operation.op in ("create", "relate"):
                    refuse_secrets(
                        self._schema, operation.type, operation.properties, subject, operation.type
                    )
            except SchemaViolation as error:
                yield subject, error.message

    def _breaches(self, view: StoredView, operations: list[Operation]) -> Iterator[tuple[Subject, str]]:
        """What would break a rule that blocks, each with the message."""
        steps = Steps(self._operator.guard, self._schema, view, now())
        steps.draft.preload(view.get_many(operation.id for operation in operations if operation.id))
        steps.take(operations)
        draft = steps.draft
        unchanged: dict[Subject, str] = {}
        for violation in check_changes(self._schema, draft, lambda *_: True):
            if violation.enforcement != "block":
                continue
            if violation.about in draft.changed or violation.about in draft.linked:
                yield violation.about, violation.message
            else:
                unchanged[violation.about] = violation.message
        # An entity that is not written breaks a rule only by the relations that it gains or loses.
        for triple in (*draft.linked, *sorted(draft.unlinked)) if unchanged else ():
            message = unchanged.get(triple[0]) or unchanged.get(triple[2])
            if message:
                yield triple, message


def _ref_names(schemas: list[Schema]) -> RefNames:
    found: dict[str, set[str]] = {}
    for schema in schemas:
        for type_name, names in schema.ref_properties().items():
            found.setdefault(kind_of(type_name), set()).update(names)
    return found


def _purged(chosen: list[Change]) -> Iterator[Left]:
    for subject in dict.fromkeys(subject_of_change(change) for change in chosen if change.is_erased):
        message = "it was purged" if isinstance(subject, str) else "one of its ends was purged"
        yield left(subject, "purged", message)


def _caused(view: StoredView, chosen: list[Change]) -> Iterator[Left]:
    for change in caused_by(view, chosen):
        if change.event:
            message = f"{change.name} by {results.writer_of(change)} in handling {change.cause}"
            yield left(subject_of_change(change), "caused", message, change, change.changed)
