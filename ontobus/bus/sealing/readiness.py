"""Telling beforehand whether sealed skills could start."""

from ontobus.bus.sealing.bubblewrap import try_bubblewrap
from ontobus.bus.sealing.sandbox import confinement
from ontobus.contracts.contract import WILDCARD
from ontobus.registry.access import all_access
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.skills.registry import load_registry
from ontobus.support.errors import OntobusError
from ontobus.support.findings import Finding, Severity
from ontobus.support.workspace import POLICY_NAME, Workspace


def check_readiness(workspace: Workspace) -> list[Finding]:
    """Whether sealing works here, and whether each sealed skill could start."""
    policy = load_policy(workspace)
    line = policy.lines.get("sealed", 1)

    def finding(rule: str, severity: Severity, error: OntobusError) -> Finding:
        return Finding(rule, severity, POLICY_NAME, line, f"{error.message}; {error.fix}")

    try:
        try_bubblewrap()
        ready = Finding("sealing-available", "info", POLICY_NAME, line, "bubblewrap can seal skills here")
        found = [ready] if policy.sealed else []
    except OntobusError as error:
        found = [finding("sealing-unavailable", "error" if policy.sealed else "info", error)]
    for access in all_access(workspace) if policy.sealed else ():
        if access.seal:
            try:
                confinement(workspace, access)
            except OntobusError as error:
                found.append(finding("unsafe-seal", "error", error))
    return found + stray_seals(workspace)


def stray_seals(workspace: Workspace) -> list[Finding]:
    """The entries of `sealed:` that mean no skill, as after a typo or a rename. The one meant is unsealed."""
    policy = load_policy(workspace)
    names = policy.sealed.keys() - {WILDCARD}
    for skill in load_registry(workspace).active if names else ():
        names.difference_update(skill.restricted_as)
    return [
        Finding(
            "unknown-name",
            "warning",
            POLICY_NAME,
            policy.lines.get("sealed", 1),
            f"no skill is named {name}, so that entry of `sealed:` seals nothing; name the skill's folder",
        )
        for name in sorted(names)
    ]
