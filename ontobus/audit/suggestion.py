"""The least contract that covers what a skill was seen to do."""

from collections.abc import Iterator
from typing import NamedTuple

from ontobus.audit.evidence import Evidence
from ontobus.audit.needs import Need, needs_of
from ontobus.bus.guard.guard import LONGEST_NAME
from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.contracts.rights import Rights, distinct_rights, named_types, split_write
from ontobus.graph.model import kind_of
from ontobus.registry.skills.skill import Skill
from ontobus.rules import grammar
from ontobus.support.wording import some


class Suggestion(NamedTuple):
    """A contract that covers a skill's use, if it `was_seen` in use at all."""

    contract: Contract
    was_seen: bool
    notes: list[str]
    """What was left out or kept, and why."""


def suggest(skill: Skill, evidence: Evidence) -> Suggestion:
    """Return the least contract. Conditions and subscriptions are kept, with the rights that they need."""
    acts, held = evidence.acts.get(skill.name, {}), skill.rights()
    notes, needs = [], []
    for need in needs_of(acts, held):
        if held.denies(need.type):
            notes.append(f"left out, because the policy denies it: {need.key} {need.as_right()}")
        elif not _is_nameable(need.type, forbidden="*" if need.key == "reads" else "*."):
            notes.append(f'left out, because only "*" would allow it: {need.key} {need.as_right()}')
        elif need.property is None or (_is_nameable(need.property) and need.property != WILDCARD):
            needs.append(need)
        else:
            needs.append(need._replace(property=None))
    contract = _with(skill.declared or Contract(), needs)
    if skill.declared:
        for need, reason in _for_subscriptions(skill.declared):
            contract = _keeping(contract, need, reason, notes)
        for need in _for_conditions(skill.declared, contract):
            contract = _keeping(contract, need, "a condition names it", notes)
    refused = set()
    for one in evidence.refusals:
        if one.skill == skill.name and one.type and one.reason == "contract":
            refused.add(f"{one.action} {Need('', one.type, one.property).as_right()}")
    if refused:
        notes.append(f"refusals don't count as use: {some(sorted(refused))}")
    return Suggestion(contract, bool(acts), notes)


def _is_nameable(name: str, forbidden: str = "") -> bool:
    """Whether a contract can spell it, and the trail has it whole."""
    is_whole = len(name) < LONGEST_NAME and "[redacted " not in name
    is_plain = name == name.strip() and name.isprintable() and set(name).isdisjoint(forbidden)
    return bool(name) and is_whole and is_plain


def _with(contract: Contract, needs: list[Need]) -> Contract:
    """Return the contract with just the rights that the needs take."""
    whole = {need.folded() for need in needs if need.property is None}
    rights: dict[str, list[str]] = {"reads": [], "writes": []}
    for need in sorted(needs, key=lambda need: kind_of(need.as_right())):
        if need.property is None or Need("writes", kind_of(need.type)) not in whole:
            rights[need.key].append(need.as_right())
    return contract._replace(reads=distinct_rights(rights["reads"]), writes=distinct_rights(rights["writes"]))


def _keeping(contract: Contract, need: Need, reason: str, notes: list[str]) -> Contract:
    """Return the contract with one more right, if it lacks it, and note the reason."""
    if need.is_met_by(Rights(contract)):
        return contract
    notes.append(f"kept though not seen in use, because {reason}: {need.key} {need.as_right()}")
    if need.key == "reads":
        return contract._replace(reads=(*contract.reads, need.as_right()))
    return contract._replace(writes=(*contract.writes, need.as_right()))


def _for_subscriptions(declared: Contract) -> Iterator[tuple[Need, str]]:
    for subscription in declared.subscribes or ():
        if Rights(declared).may_read(subscription.type):
            yield Need("reads", subscription.type), "it subscribes to it"
        if {"related", "unrelated"} & set(subscription.events):
            for type_name in declared.reads:
                yield Need("reads", type_name), "a relation's event needs both ends readable"


def _for_conditions(declared: Contract, suggested: Contract) -> Iterator[Need]:
    """Yield a declared right for each type that a condition names, and the suggestion lacks."""
    named = {kind_of(type_name) for type_name in named_types(suggested)}
    parsed = (grammar.parse(one.text) for one in (*declared.preconditions, *declared.postconditions))
    for type_name in sorted({name for rule in parsed if rule for name in rule.types}):
        if named.isdisjoint((kind_of(type_name), WILDCARD)):
            ways = [
                Need("reads", type_name),
                *(Need("writes", type_name, split_write(right)[1]) for right in declared.writes),
            ]
            yield next((way for way in ways if way.is_met_by(Rights(declared))), ways[0])
