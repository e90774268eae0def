"""What `doctor` says of each wired host."""

import os
from typing import NamedTuple

from ontobus.hosts.wiring.hosts import plan_wiring, wiring_of
from ontobus.hosts.wiring.record import record_file
from ontobus.registry.skills.host_folders import HOSTS
from ontobus.support.errors import InvalidInput
from ontobus.support.findings import Finding
from ontobus.support.workspace import Workspace


class HostHealth(NamedTuple):
    """A wired host. With no findings, its wiring is in place and current."""

    host: str
    findings: list[Finding]


def examine_hosts(workspace: Workspace) -> list[HostHealth]:
    """The health of each wired host. Its wiring is current if wiring again would change nothing."""
    found = []
    for host in HOSTS:
        record = None
        try:
            record = wiring_of(workspace, host)
            if record:
                found.append(HostHealth(host, _findings(workspace, host, record.command)))
        except InvalidInput as error:
            if record or record_file(workspace, host).exists():
                found.append(HostHealth(host, [_unreadable(host, error)]))
    return found


def _unreadable(host: str, error: InvalidInput) -> Finding:
    message = f"{host}'s wiring can't be checked: {error.message}; {error.fix or 'correct that'}"
    return Finding("host-config-unreadable", "error", error.path or "", error.line or 1, message)


def _findings(workspace: Workspace, host: str, command: list[str]) -> list[Finding]:
    fix = f"run `ontobus init --host {host}`"
    # Whether skills with no contract are observed is the operator's choice, and no fault.
    edits = plan_wiring(workspace, host, observe=False)
    findings = []
    for path, whats in edits.changes.items():
        message = f"{host}'s wiring is missing or stale here; {fix}, which would have {'; '.join(whats)}"
        findings.append(Finding("host-wiring-stale", "warning", workspace.shown(path), 1, message))
    if findings and command and not os.path.exists(command[0]):
        message = f"{host} is set to start {command[0]}, which no longer exists; {fix}"
        findings.insert(0, Finding("host-command-missing", "error", findings[0].path, 1, message))
    return [*findings, *edits.findings]
