"""Running the checks, less those that the policy ignores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ontobus.contracts.contract import Contract
from ontobus.registry.access.identity import named_skill
from ontobus.registry.checks.contracts import check_conditions, check_subscriptions
from ontobus.registry.checks.each_file import About, of_files, reported
from ontobus.registry.checks.filters import check_filters, check_hidden_writes, check_row_filters
from ontobus.registry.checks.folders import check_encodings, check_policy_folders, check_unscanned_folders
from ontobus.registry.checks.governance import (
    check_approvals,
    check_flows,
    check_fragile_names,
    check_lock_entries,
    check_pins,
    check_policy_names,
)
from ontobus.registry.checks.outside_resources import resource_listers, without_rights
from ontobus.registry.checks.own_schemas import (
    brought_type_names,
    check_blind_rules,
    check_overruled,
    with_own,
)
from ontobus.registry.checks.properties import check_hidden_properties, check_subscribed_properties
from ontobus.registry.checks.rights import KnownTypes
from ontobus.registry.checks.schema_types import load_vocabulary, schema_of
from ontobus.registry.checks.scripts import check_handlers
from ontobus.registry.checks.undeclared import check_undeclared_use
from ontobus.registry.checks.wiring import check_delivery_cycles, check_loose_ends
from ontobus.registry.diff.contracts import lost_writers
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.support.findings import SEVERITIES, Finding, Severity

if TYPE_CHECKING:
    from ontobus.graph.schema import Schema


def fails(findings: Iterable[Finding], threshold: Severity = "error") -> bool:
    failing = SEVERITIES[: SEVERITIES.index(threshold) + 1]
    return any(finding.severity in failing for finding in findings)


def check_registry(
    whole: Registry, without: Sequence[str] = (), *, is_partial: bool = False
) -> list[Finding]:
    """Run every check, by what is declared. `without` names skills to treat as removed."""
    registry = whole.without([named_skill(whole, name) for name in without]) if without else whole
    type_names, fault = load_vocabulary(whole.workspace)
    known = KnownTypes([*type_names, *brought_type_names(registry)])
    general = [fault] if fault else []
    general += check_encodings(whole.workspace)
    if without:
        general += lost_writers(whole.under(None), registry.under(None))
    # Some of the skills can't show that a name in the policy or the lock belongs to none.
    if not is_partial:
        general += check_policy_folders(whole)
        general += check_unscanned_folders(whole)
        general += check_policy_names(whole, known)
        general += check_lock_entries(whole)
    unowned = [(None, finding) for finding in general]
    listers = resource_listers(registry)
    findings = [*of_files(registry, known, listers), *_of_skills(registry, listers), *unowned]
    return reported(registry, [*findings, *check_undeclared_use(registry, is_partial=is_partial)])


def _of_skills(registry: Registry, listers: list[Skill]) -> Iterator[About]:
    unpinned = registry.unpinned()
    declared = unpinned.under(None)
    schema = cache(lambda: schema_of(registry.workspace))
    for skill in declared.active:
        if skill.contract:
            yield from ((skill, finding) for finding in _of_contract(skill, skill.contract, schema))
    wired = without_rights(declared, listers).active
    yield from check_loose_ends(wired)
    yield from check_delivery_cycles(registry, wired)
    if any(skill.contract and skill.contract.shapes for skill in declared.active):
        from ontobus.registry.checks.shapes import check_shapes  # It loads the schema's code.

        yield from check_shapes(declared.active, schema())
    yield from check_flows(declared)
    yield from check_approvals(unpinned)
    yield from check_pins(registry)
    yield from check_fragile_names(registry)


def _of_contract(skill: Skill, contract: Contract, schema: Callable[[], "Schema"]) -> Iterator[Finding]:
    """Check one contract. Most hold only rights, and are spared the checks of the other keys."""
    has_row_rules = contract.read_where or contract.write_where
    if contract.preconditions or contract.postconditions or has_row_rules:
        yield from check_conditions(skill, contract)
        yield from check_hidden_properties(skill, contract)
    if contract.subscribes:
        yield from check_subscriptions(skill, contract)
        yield from check_handlers(skill, contract)
        yield from check_subscribed_properties(skill, contract)
        yield from check_filters(skill, contract, with_own(schema, contract))
    if has_row_rules:
        yield from check_row_filters(skill, contract, with_own(schema, contract))
        yield from check_hidden_writes(skill, contract)
    yield from check_blind_rules(skill)
    yield from check_overruled(skill, schema)
