"""Approving contracts: what the lock would become, and writing it."""

from collections.abc import Sequence
from typing import NamedTuple

from ontobus.registry.changes import contract_changes
from ontobus.registry.flow import chain_text, forbidden_flows
from ontobus.registry.lock import Lock, lock_key, lock_text
from ontobus.registry.registry import Registry
from ontobus.registry.skill import Skill
from ontobus.support import limits
from ontobus.support.errors import ContractViolation, InvalidInput
from ontobus.support.files import replace_file, size_in_words
from ontobus.support.findings import Finding
from ontobus.support.workspace import POLICY_NAME, Workspace


class Approval(NamedTuple):
    """`waiting` are the skills that the new lock leaves with a contract but no approval."""

    lock: Lock
    changes: list[Finding]
    approved: list[str]
    withdrawn: list[str]
    waiting: list[str]


def prepare_approval(registry: Registry, chosen: Sequence[Skill] = ()) -> Approval:
    """Of the chosen skills, or else of all. Raises ContractViolation if it would allow a forbidden flow."""
    old = registry.lock or {}
    for skill in chosen:
        _require_contract(skill, old)
    lock = dict(old) if chosen else {}
    changes: list[Finding] = []
    for skill in chosen or registry.active:
        key = lock_key(skill.name, skill.path)
        # A broken skill keeps its approval, so that mending a typo needs no new one.
        contract = old.get(key) if skill.broken else skill.declared
        changes += contract_changes(skill, old.get(key), contract)
        lock.pop(key, None)
        if contract:
            lock[key] = contract
    after = registry.under(lock)
    # Taking rights away is always allowed, or a forbidden flow could not be closed one skill at a time.
    if not chosen or any(change.rule == "widened-rights" for change in changes):
        _refuse_forbidden_flows(after)
    return Approval(
        lock,
        changes,
        approved=[skill.name for skill in chosen or registry.active if skill.declared],
        withdrawn=sorted(name for name, _ in old.keys() - lock.keys()),
        waiting=[skill.name for skill in after.active if skill.declared and not skill.contract],
    )


def write_lock(workspace: Workspace, lock: Lock) -> None:
    content = lock_text(lock).encode()
    if len(content) > limits.SETTINGS_BYTES:
        raise InvalidInput(f"the lock would be over the size limit of {size_in_words(limits.SETTINGS_BYTES)}")
    replace_file(workspace.lock, content)


def _require_contract(skill: Skill, lock: Lock) -> None:
    if skill.broken:
        raise InvalidInput(
            f"{skill.name} can't be approved: {skill.broken.message}",
            path=skill.broken.path,
            line=skill.broken.line,
        )
    if not skill.declared and lock_key(skill.name, skill.path) not in lock:
        raise InvalidInput(
            f"{skill.name} has no contract to approve",
            path=skill.path,
            fix=f"declare one there, or under contracts in {POLICY_NAME}",
        )


def _refuse_forbidden_flows(registry: Registry) -> None:
    for rule, target, flow in forbidden_flows(registry):
        if flow.reaches:
            raise ContractViolation(
                f"nothing was approved: {rule.source} would reach {target.name}, a forbidden flow",
                rule=chain_text(flow.chain),
                path=POLICY_NAME,
                line=rule.line,
                fix="take a right in that chain out of its contract, or deny it in the policy",
            )
