"""Which skills the policy's `no_contract: observe` covers.

It covers only those that plainly never had a contract. Otherwise a typo, or a deleted line, would turn a
narrow contract into every right.
"""

from collections.abc import Iterator, Sequence

from ontobus.contracts.skillfile import SkillFile
from ontobus.registry.policy.lock import Lock
from ontobus.registry.policy.names import approved_names, folder_key, folders_above
from ontobus.registry.policy.policy import Policy
from ontobus.registry.skills.skill import Skill

_NEAR_MISSES = ("unknown-key", "contract-in-body")
"""In a file with no contract, these findings mean that one stands where it isn't read."""


def under_no_contract(
    skills: Sequence[Skill], files: Sequence[SkillFile], policy: Policy, lock: Lock | None
) -> Iterator[Skill]:
    """Yield the skills, giving each that has no contract either `bound_because` or the policy's due."""
    reasons = _Reasons(skills, lock)
    own = [reasons.of(skill, file) for skill, file in zip(skills, files, strict=True)]
    bound_folders = {
        skill.owned_path: skill.name
        for skill, reason in zip(skills, own, strict=True)
        if skill.declared or reason
    }
    for skill, own_reason in zip(skills, own, strict=True):
        if skill.declared:
            yield skill
            continue
        reason = own_reason or _inside(skill, bound_folders)
        if reason:
            yield skill._replace(bound_because=reason)
        elif policy.no_contract == "observe":
            yield skill._replace(observed=True)
        else:
            yield skill


def covered_skills(skills: Sequence[Skill], policy: Policy) -> list[Skill]:
    """Return the skills that `no_contract` lets work."""
    if policy.no_contract != "observe":
        return []
    return [skill for skill in skills if not skill.is_bound]


class _Reasons:
    """What binds a skill that declares no contract, apart from the folder that it lies in."""

    def __init__(self, skills: Sequence[Skill], lock: Lock | None) -> None:
        self._approved_folders = approved_names(lock)
        self._approved_names = {name for name, _ in lock or ()}
        self._contracted = {skill.name: skill for skill in skills if skill.declared}

    def of(self, skill: Skill, file: SkillFile) -> str | None:
        """Return why the skill is bound, or None if nothing binds it."""
        if skill.declared:
            return None
        if skill.broken:
            return "it is broken"
        if skill.seal:
            return "it is sealed"
        if self._is_in_lock(skill):
            return "it is in the lock"
        for finding in file.findings:
            if finding.rule in _NEAR_MISSES:
                return f"its contract seems misplaced, at {finding.path}:{finding.line}"
        # A host that orders its folders otherwise runs that copy under this one's name.
        if skill.name in self._contracted:
            return f"its namesake at {self._contracted[skill.name].path} has a contract"
        return None

    def _is_in_lock(self, skill: Skill) -> bool:
        if not self._approved_names:
            return False
        return skill.name in self._approved_names or folder_key(skill.path) in self._approved_folders


def _inside(skill: Skill, bound_folders: dict[str, str]) -> str | None:
    for folder in folders_above(skill.file):
        if folder in bound_folders:
            return f"it lies inside the folder of {bound_folders[folder]}"
    return None
