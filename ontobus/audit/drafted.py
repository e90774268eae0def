"""Merging the rights that a skill's source calls for with those that it was seen to use."""

from collections.abc import Iterable

from ontobus.audit.needs import Need
from ontobus.audit.suggestion import Suggestion
from ontobus.contracts.contract import Contract
from ontobus.contracts.rights import Rights, split_write
from ontobus.graph.model import kind_of
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.registry.skills.users import find_users
from ontobus.support.wording import some


def with_drafted(skill: Skill, contract: Contract, reads: Iterable[str], writes: Iterable[str]) -> Contract:
    """Return the contract with those rights too, less what the policy denies the skill.

    A whole type takes the place of its properties.
    """
    held = skill.rights()
    merged = {}
    for key, own, drafted in (("reads", contract.reads, reads), ("writes", contract.writes, writes)):
        needs = [Need(key, *split_write(right)) for right in drafted if not held.denies_entry(right)]
        added = [need for need in needs if not need.is_met_by(Rights(contract))]
        whole = {kind_of(need.type) for need in added if need.property is None}
        kept = [right for right in own if kind_of(split_write(right)[0]) not in whole]
        merged[key] = tuple(dict.fromkeys([*kept, *(need.as_right() for need in added)]))
    return contract._replace(reads=merged["reads"], writes=merged["writes"])


def with_source(suggestion: Suggestion, registry: Registry, skill: Skill) -> Suggestion:
    """Return the suggestion with what the skill's source shows. That never widens a contract in force."""
    users = find_users(registry, loose=False, remember=True).users
    uses = [user.use for user in users if user.file == skill.file and not user.is_interface]
    if not uses:
        return suggestion
    (use,) = uses
    needs = [*(Need("reads", name) for name in use.reads), *(Need("writes", name) for name in use.writes)]
    if skill.declared and not skill.observed:
        needs = [need for need in needs if need.is_met_by(Rights(skill.declared))]
    reads, writes = ([need.type for need in needs if need.key == key] for key in ("reads", "writes"))
    before, contract = suggestion.contract, with_drafted(skill, suggestion.contract, reads, writes)
    added = [f"reads {right}" for right in contract.reads if right not in before.reads]
    added += [f"writes {right}" for right in contract.writes if right not in before.writes]
    notes = list(suggestion.notes)
    if added:
        notes.append(f"not seen in use, but its source calls for: {some(added)}")
    if use.open_reads and not suggestion.open_reads:
        notes.append("its source reads without naming a type; add any other type that it should find")
    if use.untyped_writes:
        notes.append("its source writes a type that it doesn't name; add that, or observe the skill")
    return Suggestion(
        contract, suggestion.was_seen or bool(added), notes, suggestion.open_reads or use.open_reads
    )
