"""Who a caller is, and what it may do. Every command asks, so the answer is cached and needs no scan."""

import os
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.contracts.rights import Rights
from ontobus.registry.access.identity import find_skill, places_of
from ontobus.registry.policy.loading import load_lock, load_policy
from ontobus.registry.skills.skill import OPERATOR, Skill, skill_from_cache
from ontobus.support.cache import LAPSE_SECONDS, Basis, recall, remember, signatures_of
from ontobus.support.errors import ContractViolation, asking_for_identity
from ontobus.support.files import Signature, signature
from ontobus.support.workspace import POLICY_NAME, Workspace

if TYPE_CHECKING:
    from ontobus.registry.skills.registry import Registry

LARGE_WORKSPACE_PATHS = 200
"""Past this many paths, checking them all would cost a command more than its work."""
_EVERYTHING = Contract((WILDCARD,), (WILDCARD,))
_last_survey: dict[Path, tuple[Basis, list["Access"]]] = {}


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
        watched = [str(workspace.policy), str(workspace.lock), *(skill.files if skill else [])]
        self.basis = Basis({path: signatures[path] for path in watched})
        self.store = store
        self.skill = skill.name if skill else None
        self.path = Path(skill.file) if skill else None
        self.telling_folder = skill.telling_folder if skill else None
        self.contract = skill.contract if skill else None
        self.observed = skill.observed if skill else False
        self.is_bound = skill.is_bound if skill else False
        self.code_digest = skill.code_digest if skill else None
        self.seal = skill.seal if skill else None
        self.restricted_as = skill.restricted_as if skill else ()
        rights = skill.rights() if skill else Rights(_EVERYTHING)
        self.rights = rights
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

    def may_set_up_schema(self, workspace: Workspace, command: str) -> bool:
        """Whether it may change the schema by a command of the old script, as any skill once could.

        Only an observed skill may, and only while nothing restricts it.
        """
        if command not in ("schema-append", "write_schema") or not self.observed:
            return False
        return workspace.has_usual_schema and not (
            self.denied or self.seal or os.path.lexists(workspace.lock)
        )

    def why_powerless(self) -> str | None:
        """Return why the skill has no contract in force, lest its empty inbox pass for the truth."""
        skill = self._skill
        if skill is None or skill.observed:
            return None
        if broken := skill.broken:
            return f"{skill.name} sees nothing: its contract is broken at {broken.path}:{broken.line}"
        if skill.unapproved_code:
            from ontobus.registry.access.refusals import how_to_approve

            return f"{skill.name} sees nothing: {skill.unapproved_code}; {how_to_approve(skill)}"
        if skill.declared is None:
            from ontobus.registry.access.refusals import why_not_covered

            return f"{skill.name} sees nothing: it has no contract{why_not_covered(self._workspace, skill)}"
        if skill.is_held_back and not skill.rights().kinds():
            return f"{skill.name} sees nothing: its contract is not approved in {self._workspace.lock.name}"
        return None

    def refreshed(self) -> "Access":
        """Return itself, unless the policy, the lock or one of the skill's files has changed."""
        for path, known in self.basis.signatures.items():
            if signature(path) != known:
                return resolve(self._workspace, self._identity)
        return self


def resolve(workspace: Workspace, identity: str | None) -> Access:
    """Return a caller's access; None is an anonymous one. Raises ContractViolation if it is refused."""
    if identity is None or identity == OPERATOR:
        return _operator(workspace, identity)
    if not identity.strip() or "\0" in identity:
        raise asking_for_identity(
            ContractViolation(
                "the identity is empty", fix="name a skill with --as or ONTOBUS_SKILL, or leave both unset"
            )
        )
    # A `~` in the policy's `skills` is another folder for each user of the workspace.
    key = [str(workspace.root), os.path.expanduser("~"), identity, *places_of(workspace, identity)]
    name = f"access-{zlib.crc32(ascii(key).encode()):08x}"

    def from_cache(stored: Any) -> Access:
        skill, has_store, signatures = stored
        # The URL is not copied here, where a password would outlive its removal from the policy.
        store = load_policy(workspace).store if has_store else None
        return Access(workspace, identity, skill_from_cache(skill), store, signatures)

    if known := recall(workspace, name, key, from_cache):
        return known
    registry, signatures = signed_registry(workspace)
    skill = find_skill(registry, identity)
    if skill.name == OPERATOR:
        raise ContractViolation(f"no skill may be named {OPERATOR}", path=skill.path, fix="rename the skill")
    access = Access(workspace, identity, skill, registry.policy.store, signatures)
    if not skill.broken:
        rivals = (other for other in registry.skills if other.name == skill.name or other.is_called(identity))
        answer = [skill, bool(access.store), access.basis.signatures]
        remember(workspace, name, key, _basis(registry, signatures, rivals), answer)
    return access


def all_access(workspace: Workspace, *, with_namesakes: bool = False) -> list[Access]:
    """Return the access of each skill that its name identifies. Cheap while nothing changes.

    `with_namesakes` adds those that only a path identifies.
    """
    basis, everyone = _last_survey.get(workspace.root, (None, []))
    if basis is None or not basis.holds():
        registry, signatures = signed_registry(workspace)
        usable = [skill for skill in registry.active if skill.name != OPERATOR]
        basis = _basis(registry, signatures, (skill for skill in usable if skill.declared or skill.broken))
        everyone = [
            Access(workspace, skill.name, skill, registry.policy.store, signatures) for skill in usable
        ]
        _last_survey.clear()
        _last_survey[workspace.root] = basis, everyone
    return [access for access in everyone if with_namesakes or access.telling_folder is None]


def _operator(workspace: Workspace, identity: str | None) -> Access:
    signatures = signatures_of([workspace.policy, workspace.lock])
    policy = load_policy(workspace)
    load_lock(workspace)  # An unreadable lock refuses the operator too.
    if identity is None and policy.anonymous == "deny":
        raise asking_for_identity(
            ContractViolation(
                "anonymous callers are refused",
                rule="anonymous: deny",
                path=POLICY_NAME,
                line=policy.lines.get("anonymous"),
                fix=f"say who is calling with --as SKILL or ONTOBUS_SKILL; the operator uses --as {OPERATOR}",
            )
        )
    return Access(workspace, identity, None, policy.store, signatures)


def signed_registry(workspace: Workspace) -> tuple["Registry", dict[str, Signature]]:
    """Return the registry, and the signature of each file and folder that it was read from."""
    from ontobus.registry.skills.registry import load_registry

    signatures = signatures_of([workspace.policy, workspace.lock])
    registry = load_registry(workspace)
    return registry, {**signatures, **registry.scan.signatures, **registry.scan.root_signatures}


def _basis(registry: "Registry", signatures: dict[str, Signature], skills: Iterable[Skill]) -> Basis:
    """Return what an answer rests on. In a large workspace that covers only `skills`, so it also lapses."""
    if len(signatures) <= LARGE_WORKSPACE_PATHS:
        return Basis(signatures)
    workspace = registry.workspace
    paths = [
        str(workspace.policy),
        str(workspace.lock),
        *registry.scan.root_signatures,
        *(file for skill in skills for file in skill.files),
    ]
    return Basis({path: signatures[path] for path in paths}, time.time() + LAPSE_SECONDS)
