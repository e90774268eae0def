"""Who a caller is, and what it may do. Every command asks, so the answer is cached and needs no scan."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.contracts.rights import Rights
from ontobus.registry.access.identity import find_skill, places_of
from ontobus.registry.policy.loading import load_lock, load_policy
from ontobus.registry.skills.skill import OPERATOR, Skill, skill_from_cache
from ontobus.support.cache import read_cache
from ontobus.support.errors import ContractViolation
from ontobus.support.files import Signature, signature
from ontobus.support.stamps import (
    DAMAGED,
    LARGE_WORKSPACE_PATHS,
    LARGE_WORKSPACE_SECONDS,
    Stamp,
    write_private_cache,
)
from ontobus.support.workspace import POLICY_NAME, Workspace

if TYPE_CHECKING:
    from ontobus.registry.skills.registry import Registry

_EVERYTHING = Contract((WILDCARD,), (WILDCARD,), (), (), None, "", {})
_last_survey: dict[Path, tuple[Stamp, list["Access"]]] = {}


class Access:
    """One caller's rights, as they stood when it was resolved. `skill` is None for the operator.

    The `may_` questions go by the contract in force and the policy's `deny`. They ignore `observed`.
    """

    def __init__(
        self,
        workspace: Workspace,
        identity: str | None,
        skill: Skill | None,
        store: str | None,
        signatures: dict[str, Signature],
    ) -> None:
        self._workspace = workspace
        self._identity = skill.file if skill else identity
        self._skill = skill
        watched = [str(workspace.policy), str(workspace.lock), *([skill.file] if skill else [])]
        self._signatures = [(path, signatures[path]) for path in watched]
        self.store = store
        self.skill = skill.name if skill else None
        self.path = Path(skill.file) if skill else None
        self.contract = skill.contract if skill else None
        self.observed = skill.observed if skill else False
        self.is_bound = skill.is_bound if skill else False
        self.seal = skill.seal if skill else None
        self.restricted_as = skill.restricted_as if skill else ()
        rights = skill.rights() if skill else Rights(_EVERYTHING)
        self.denied = rights.denied
        self.denies = rights.denies
        self.may_read = rights.may_read
        self.may_write = rights.may_write
        self.may_update = rights.may_update
        self.may_change = rights.may_change

    def refusal(
        self, action: Literal["read", "write", "update"], type: str, property: str | None = None
    ) -> ContractViolation:
        from ontobus.registry.access.refusals import refusal

        assert self._skill is not None, "the operator is refused nothing"
        return refusal(self._workspace, self._skill, action, type, property)

    def why_powerless(self) -> str | None:
        """For a skill with no contract in force, whose empty inbox or list would pass for the truth."""
        skill = self._skill
        if skill is None or skill.observed:
            return None
        if broken := skill.broken:
            return f"{skill.name} sees nothing: its contract is broken at {broken.path}:{broken.line}"
        if skill.declared is None:
            from ontobus.registry.access.refusals import why_not_covered

            return f"{skill.name} sees nothing: it has no contract{why_not_covered(self._workspace, skill)}"
        if skill.is_held_back and not skill.rights().kinds():
            return f"{skill.name} sees nothing: its contract is not approved in {self._workspace.lock.name}"
        return None

    def refreshed(self) -> "Access":
        """Itself, unless the policy, the lock or the skill's file has changed."""
        for path, known in self._signatures:
            if signature(path) != known:
                return resolve(self._workspace, self._identity)
        return self


def resolve(workspace: Workspace, identity: str | None) -> Access:
    """None is an anonymous caller. Raises ContractViolation for an identity that is refused."""
    if identity is None or identity == OPERATOR:
        return _operator(workspace, identity)
    if not identity.strip() or "\0" in identity:
        raise ContractViolation(
            "the identity is empty",
            fix="name a skill with --as or ONTOBUS_SKILL, or leave both unset",
            asks_for_identity=True,
        )
    # A `~` in the policy's `skills` is another folder for each user of the workspace.
    key = [str(workspace.root), os.path.expanduser("~"), identity, *places_of(workspace, identity)]
    name = f"access-{zlib.crc32(ascii(key).encode()):08x}"
    with suppress(*DAMAGED):
        stored_key, stamp, stored_skill, has_store = read_cache(workspace, name)
        if stored_key == key and Stamp(*stamp).holds():
            # The URL is not copied here, where a password would outlive its removal from the policy.
            store = load_policy(workspace).store if has_store else None
            return Access(workspace, identity, skill_from_cache(stored_skill), store, stamp[0])
    registry, signatures = _load(workspace)
    skill = find_skill(registry, identity)
    if skill.name == OPERATOR:
        raise ContractViolation(f"no skill may be named {OPERATOR}", path=skill.path, fix="rename the skill")
    if not skill.broken:
        rivals = (other for other in registry.skills if other.name == skill.name or other.is_called(identity))
        stamp = _stamp(registry, signatures, rivals)
        write_private_cache(workspace, name, [key, stamp, skill, bool(registry.policy.store)])
    return Access(workspace, identity, skill, registry.policy.store, signatures)


def all_access(workspace: Workspace) -> list[Access]:
    """One for each skill that its name identifies. Cheap while nothing changes."""
    last = _last_survey.get(workspace.root)
    if last is None or not last[0].holds():
        registry, signatures = _load(workspace)
        usable = [skill for skill in registry.active if not skill.ambiguous and skill.name != OPERATOR]
        stamp = _stamp(registry, signatures, (skill for skill in usable if skill.declared or skill.broken))
        store = registry.policy.store
        last = stamp, [Access(workspace, skill.name, skill, store, signatures) for skill in usable]
        _last_survey.clear()
        _last_survey[workspace.root] = last
    return list(last[1])


def _operator(workspace: Workspace, identity: str | None) -> Access:
    signatures = _settings_signatures(workspace)
    policy = load_policy(workspace)
    load_lock(workspace)  # An unreadable lock refuses the operator too.
    if identity is None and policy.anonymous == "deny":
        raise ContractViolation(
            "anonymous callers are refused",
            rule="anonymous: deny",
            path=POLICY_NAME,
            line=policy.lines.get("anonymous"),
            fix=f"say who is calling with --as SKILL or ONTOBUS_SKILL; the operator uses --as {OPERATOR}",
            asks_for_identity=True,
        )
    return Access(workspace, identity, None, policy.store, signatures)


def _settings_signatures(workspace: Workspace) -> dict[str, Signature]:
    return {path: signature(path) for path in map(os.fspath, (workspace.policy, workspace.lock))}


def _load(workspace: Workspace) -> tuple["Registry", dict[str, Signature]]:
    from ontobus.registry.skills.registry import load_registry

    signatures = _settings_signatures(workspace)
    registry = load_registry(workspace)
    return registry, {**signatures, **registry.scan.signatures, **registry.scan.root_signatures}


def _stamp(registry: "Registry", signatures: dict[str, Signature], skills: Iterable[Skill]) -> Stamp:
    """Exact in a small workspace. In a large one it covers only `skills`, so it also lapses."""
    if len(signatures) <= LARGE_WORKSPACE_PATHS:
        return Stamp(signatures, 0)
    workspace = registry.workspace
    paths = [
        str(workspace.policy),
        str(workspace.lock),
        *registry.scan.root_signatures,
        *(skill.file for skill in skills),
    ]
    return Stamp({path: signatures[path] for path in paths}, time.time() + LARGE_WORKSPACE_SECONDS)
