"""Checks against the policy and the lock."""

from collections.abc import Iterator

from ontobus.contracts.contract import WILDCARD
from ontobus.contracts.rights import split_write
from ontobus.registry.access.refusals import approval_command
from ontobus.registry.checks.catalogue import RULES
from ontobus.registry.checks.properties import KnownProperties
from ontobus.registry.checks.rights import KnownTypes
from ontobus.registry.diff.contracts import contract_changes
from ontobus.registry.map.flow import chain_text, forbidden_flows
from ontobus.registry.policy.lock import is_plainly_approved, lock_key
from ontobus.registry.policy.names import approved_names, folder_key, path_names
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.support.findings import Finding, Severity
from ontobus.support.wording import did_you_mean, some
from ontobus.support.workspace import POLICY_NAME

_Mention = tuple[str, int, Severity]
"""A skill's name in the policy, its line, and how grave it is if no skill has it."""


def check_flows(registry: Registry) -> Iterator[tuple[Skill, Finding]]:
    for rule, target, flow in forbidden_flows(registry):
        if flow.reaches:
            from ontobus.registry.editing.closing_flows import wildcard_fix  # It loads pydantic.

            message = f"{rule.source} can reach {target.name}: {chain_text(flow.chain)}"
            if fix := wildcard_fix(registry, flow):
                message += f"; {fix}"
            yield target, Finding("forbidden-flow", "error", POLICY_NAME, rule.line, message)
        elif flow.unknown:
            message = (
                f"{rule.source} might reach {target.name} through skills that are observed or have no "
                f"contract: {some(flow.unknown)}"
            )
            yield target, Finding("unproven-flow", "warning", POLICY_NAME, rule.line, message)


def check_approvals(registry: Registry) -> Iterator[tuple[Skill, Finding]]:
    """Report each contract that claims more than the lock approves, or no longer matches it.

    The registry must be `unpinned`, or changed code would pass for a changed contract.
    """
    if registry.lock is None:
        return
    for skill in registry.active:
        declared = skill.declared
        if not declared:
            continue
        approved = registry.approval_of(skill)
        if approved and is_plainly_approved(declared, approved):
            continue
        changes = list(contract_changes(skill, approved, declared))
        summary = "; ".join(change.message for change in changes) or f"{skill.name} is not in the lock"
        place = declared.path, changes[0].line if changes else declared.line_of()
        if skill.is_held_back:
            yield skill, Finding("unapproved-contract", "error", *place, f"not approved: {summary}")
        elif changes:
            yield skill, Finding("stale-approval", "info", *place, f"since its approval, {summary}")


def check_pins(registry: Registry) -> Iterator[tuple[Skill | None, Finding]]:
    """Report each skill that `pin_code` leaves with no rights, and a `pin_code` that pins nothing."""
    if registry.policy.pin_code and registry.lock is None:
        message = "`pin_code` holds no skill until there is a lock; run `ontobus approve`"
        line = registry.policy.lines["pin_code"]
        yield None, Finding("unapproved-code", "warning", POLICY_NAME, line, message)
    for skill in registry.active:
        if skill.unapproved_code and not skill.broken:
            fix = f"review it, then run `{approval_command(skill)}`"
            message = f"{skill.name} has no rights: {skill.unapproved_code}; {fix}"
            yield skill, Finding("unapproved-code", "error", skill.path, 1, message)


def check_fragile_names(registry: Registry) -> Iterator[tuple[Skill, Finding]]:
    """Warn of a skill that could shed a restriction by renaming itself, with no lock to remember it."""
    lines, approved = registry.policy.restricted_names(), approved_names(registry.lock)
    for skill in registry.active:
        is_restricted = skill.name in lines and skill.name not in (skill.folder_name, WILDCARD)
        if is_restricted and skill.name not in approved.get(folder_key(skill.path), ()):
            message = (
                f"{skill.name} could shed this restriction by renaming itself; "
                f"call it by its folder, {skill.folder_name}, or approve it"
            )
            yield skill, Finding("fragile-name", "warning", POLICY_NAME, lines[skill.name], message)


def check_lock_entries(registry: Registry) -> Iterator[Finding]:
    present = {
        lock_key(skill.name, skill.path) for skill in registry.active if skill.declared or skill.broken
    }
    for (name, path), contract in (registry.lock or {}).items():
        if (name, path) not in present:
            message = f"{name} is approved at {path}, which holds no such contract; run `ontobus approve`"
            yield Finding("stale-approval", "info", contract.path, contract.line_of(), message)


def check_policy_names(registry: Registry, known: KnownTypes) -> Iterator[Finding]:
    """Report the policy's names that fit no skill, rule or type. A misspelt name restricts nobody."""
    policy = registry.policy
    mentions: list[_Mention] = [
        *((name, contract.line_of(), "warning") for name, contract in policy.contracts.items()),
        *((flow.target, flow.line, "error") for flow in policy.forbid_flows),
        *((name, flow.line, "warning") for flow in policy.forbid_flows for name in flow.except_via),
    ]
    ignoring = [name for names in policy.ignore.values() for name in names]
    by_key = {"observe": policy.observe, "deny": policy.deny, "sealed": policy.sealed, "ignore": ignoring}
    for key, names in by_key.items():
        mentions += ((name, policy.lines[key], "warning") for name in names if name != WILDCARD)
    if mentions:
        yield from _unknown_skills(registry, mentions)
    for rule in policy.ignore.keys() - RULES.keys():
        message = f"no rule is named {rule}{did_you_mean(rule, RULES)}"
        yield Finding("unknown-name", "warning", POLICY_NAME, policy.lines["ignore"], message)
    types = [(flow.source, flow.line) for flow in policy.forbid_flows]
    types += ((name, policy.lines["deny"]) for names in policy.deny.values() for name in names)
    properties = KnownProperties(registry)
    for entry, line in types:
        type_name = split_write(entry)[0] if known.lacks(entry) else entry
        if known.lacks(type_name):
            yield known.finding("the policy", "names", type_name, POLICY_NAME, line)
        elif type_name != entry and (doubt := properties.doubt(entry, any_case=True)):
            yield Finding(
                "unknown-property", "warning", POLICY_NAME, line, f"the policy names {entry}, {doubt}"
            )


def _unknown_skills(registry: Registry, mentions: list[_Mention]) -> Iterator[Finding]:
    skills = {name for skill in registry.active for name in (skill.name, skill.folder_name)}
    paths = {path for skill in registry.skills for path in path_names(skill.path)}
    for name, line, severity in mentions:
        if name not in skills and name not in paths:
            message = f"no skill is named {name}{did_you_mean(name, paths if '/' in name else skills)}"
            yield Finding("unknown-name", severity, POLICY_NAME, line, message)
