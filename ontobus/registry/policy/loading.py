"""Loading the policy and the lock, from the cache while their files are unchanged."""

import os
from typing import TYPE_CHECKING, Any

from ontobus.contracts.contract import contract_from_cache
from ontobus.registry.policy.policy import NO_POLICY, Policy, with_tuples
from ontobus.support.cache import cached
from ontobus.support.workspace import Workspace

if TYPE_CHECKING:
    from ontobus.registry.policy.lock import Lock, LockEntries


def load_policy(workspace: Workspace) -> Policy:
    """Return the policy. Raises ContractViolation if it can't be read: skipping it would open access."""
    if not os.path.lexists(workspace.policy):
        return NO_POLICY

    def parse() -> Policy:
        from ontobus.registry.policy.parsing import parse_policy, read_settings

        return read_settings(workspace.policy, parse_policy)

    return cached(workspace, workspace.policy.name, [workspace.policy], parse, _from_cache)


def load_lock(workspace: Workspace) -> "Lock | None":
    """Return the lock, or None if there is none. Raises ContractViolation if it can't be read."""
    if not os.path.lexists(workspace.lock):
        return None

    def parse() -> "LockEntries":
        from ontobus.registry.policy.parsing import parse_lock, read_settings

        return read_settings(workspace.lock, parse_lock)

    def decode(stored: Any) -> "LockEntries":
        return [(name, path, contract_from_cache(contract)) for name, path, contract in stored]

    entries = cached(workspace, workspace.lock.name, [workspace.lock], parse, decode)
    return {(name, path): contract for name, path, contract in entries}


def _from_cache(stored: Any) -> Policy:
    policy = Policy._make(stored)
    contracts = {name: contract_from_cache(contract) for name, contract in policy.contracts.items()}
    return with_tuples(policy._replace(contracts=contracts))
