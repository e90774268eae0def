"""Holds a transaction to its skill's preconditions and postconditions."""

from collections.abc import Iterator
from functools import lru_cache

from ontobus.bus.commit.operations import Steps
from ontobus.contracts.contract import Condition
from ontobus.graph.model import EntityData, View, kind_of
from ontobus.graph.schema import Schema
from ontobus.graph.subject import EntitySubject, Refs
from ontobus.registry.access import Access
from ontobus.rules.grammar import parse
from ontobus.rules.tree import Rule
from ontobus.support.errors import ConditionFailed


class _Subject(EntitySubject):
    """An entity as its skill's conditions see it, without what the skill's filters take from it."""

    def __init__(self, steps: Steps, view: View, entity: EntityData, refs: Refs) -> None:
        super().__init__(view, steps.tested_part(entity) or entity, refs)
        self._steps = steps

    def counts(self, other: EntityData) -> bool:
        return self._steps.tested_part(other) is not None


class _Repaired(EntitySubject):
    """Prior values, with what the transaction supplies as present: no precondition blocks its own repair."""

    def __init__(self, before: EntitySubject, after: EntitySubject) -> None:
        super().__init__(before.view, before.entity, before.refs)
        self._after = after

    def present(self, field: str) -> bool:
        return super().present(field) or self._after.present(field)

    def links(self, type: str | None, rel: str | None, enough: int) -> int:
        return self._after.links(type, rel, enough)

    def unique(self, field: str) -> bool:
        return self._after.unique(field)

    def type_exists(self) -> bool:
        return self._after.type_exists()


def check_preconditions(access: Access, schema: Schema, steps: Steps) -> None:
    """Raises ConditionFailed unless each precondition held before the transaction, or is made good by it."""
    if not access.contract or not access.contract.preconditions:
        return
    draft = steps.draft
    for condition, rule in _enforced(access.contract.preconditions):
        refs = schema.refs(rule.type)
        for entity in _subjects(rule, steps, after=False):
            is_new = entity is steps.born.get(entity["id"])
            before = _Subject(steps, draft if is_new else draft.before, entity, refs)
            if rule.holds(before):
                continue
            survivor = _survivor(steps, entity) if rule.needs_subject else entity
            # Deleting an entity repairs nothing, though it takes the entity's links away.
            if not (survivor and rule.holds(_Repaired(before, _Subject(steps, draft, survivor, refs)))):
                raise _failure("precondition", access, condition, rule, steps, entity)


def check_postconditions(access: Access, schema: Schema, steps: Steps) -> None:
    """Raises ConditionFailed unless each postcondition holds after the transaction."""
    for condition, rule in _enforced(access.contract.postconditions if access.contract else ()):
        refs = schema.refs(rule.type)
        for entity in _subjects(rule, steps, after=True):
            if not rule.holds(_Subject(steps, steps.draft, entity, refs)):
                raise _failure("postcondition", access, condition, rule, steps, entity)


@lru_cache(maxsize=1024)
def _enforced(conditions: tuple[Condition, ...]) -> list[tuple[Condition, Rule]]:
    """The rules to check, each with the condition that it comes from."""
    rules = []
    for condition in conditions:
        if condition.enforced and (rule := parse(condition.text)):
            # An existence test binds even a transaction that has no subject of its type.
            parts = rule.demands() if rule.needs_subject else ()
            rules += [(condition, part) for part in parts if not part.needs_subject]
            rules.append((condition, rule))
    return rules


def _subjects(rule: Rule, steps: Steps, *, after: bool) -> Iterator[EntityData]:
    """The entities that a rule must hold for, before or after. A stand-in, if it needs none."""
    if not rule.needs_subject:
        yield {"id": "", "type": rule.type, "properties": {}, "created": None, "updated": None}
        return
    kind = kind_of(rule.type)
    ids = list(steps.born if rule.created_only else steps.subjects)
    for entity_id in steps.draft.ahead(ids, lambda one: [one]):
        if after:
            states = [steps.draft.get(entity_id)]
        else:
            # An id that is deleted and used again stands for two entities, and both are subjects.
            states = [None if rule.created_only else steps.draft.prior(entity_id), steps.born.get(entity_id)]
        for entity in states:
            if entity and kind_of(entity["type"]) == kind and steps.tested_part(entity):
                yield entity


def _survivor(steps: Steps, entity: EntityData) -> EntityData | None:
    """What becomes of a subject. None if it is deleted, even where its id is used again."""
    is_replaced = steps.born.get(entity["id"], entity) is not entity
    return None if is_replaced else steps.draft.get(entity["id"])


def _failure(
    which: str, access: Access, condition: Condition, rule: Rule, steps: Steps, entity: EntityData
) -> ConditionFailed:
    """The error for a condition that fails for an entity. It names no value: the caller may be no reader."""
    assert access.contract is not None
    subject, step = "", None
    if rule.needs_subject:
        entity_id = entity["id"]
        step = steps.step_of.get(entity_id, steps.subjects.get(entity_id))
        if entity_id not in steps.step_of and not steps.may_name(entity):
            subject = f" for a {rule.type} that it involves"
        elif steps.draft.prior(entity_id):
            subject = f" for {rule.type} {entity_id}"
        else:
            subject = f" for the new {rule.type} {entity_id}"
    return ConditionFailed(
        f"{access.skill}'s {which} fails{subject}; nothing was written",
        rule=condition.text,
        path=access.contract.path,
        line=condition.line,
        fix="change the write so that the condition holds",
        step=step,
    )
