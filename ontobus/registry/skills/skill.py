"""A skill as the workspace sees it: its file, under the policy and the lock."""

from typing import Any, NamedTuple

from ontobus.contracts.contract import Contract, contract_from_cache
from ontobus.contracts.rights import Rights
from ontobus.contracts.skillfile import folder_name_of, is_program_file, owned_path
from ontobus.registry.policy.policy import Seal, seal_from_cache
from ontobus.support.findings import Finding

OPERATOR = "operator"


class Skill(NamedTuple):
    """One installed skill, with what the policy and the lock make of it."""

    name: str
    description: str
    path: str
    """Its SKILL.md or, for a program, its script, as messages show it."""
    file: str
    """The same, absolute."""
    declared: Contract | None
    """The policy's contract for it, else its own."""
    contract: Contract | None
    """The one in force: as much of `declared` as the lock approves."""
    broken: Finding | None
    shadowed: str | None
    """The path of the namesake in an earlier skills folder."""
    ambiguous: bool
    """Whether another skill in the same skills folder has its name."""
    observed: bool
    denied: tuple[str, ...]
    """Casefolded types and `type.property`."""
    seal: Seal | None
    restricted_as: tuple[str, ...]
    """The names by which the policy can restrict it; none where there is no policy."""
    trusted_as: tuple[str, ...]
    """The names by which the policy can favour it."""
    bound_because: str | None = None
    """Why `no_contract` can't cover it, though it declares no contract."""
    schema_file: str | None = None
    """The absolute path that its contract's `schema` names, even if no file is there."""
    code_digest: str | None = None
    """That of its code as it is now, where `pin_code` holds it to the lock's."""
    code_paths: tuple[str, ...] = ()
    """The files and folders on which that rests."""
    unapproved_code: str | None = None
    """Why `pin_code` leaves it no rights."""

    @property
    def files(self) -> list[str]:
        """Those of its own that decide what it may do."""
        return [self.file, *filter(None, [self.schema_file]), *self.code_paths]

    @property
    def is_program(self) -> bool:
        """Whether it is a loose script that the policy's `programs` names."""
        return is_program_file(self.file)

    @property
    def owned_path(self) -> str:
        """Its folder or, for a program, its one file."""
        return owned_path(self.file)

    @property
    def folder_name(self) -> str:
        """The name that it can't change. A program's is the one that the policy gives it."""
        return self.name if self.is_program else folder_name_of(self.file)

    @property
    def shown_folder(self) -> str:
        """Its folder's path, as the policy and the records spell it."""
        from ontobus.registry.policy.names import folder_key

        return folder_key(self.path) or "."

    @property
    def telling_folder(self) -> str | None:
        """Its folder's path, where its name is not enough to tell it from another skill."""
        return self.shown_folder if self.ambiguous else None

    @property
    def is_bound(self) -> bool:
        """Whether it has a contract, or seems to have had one, whatever the policy's `no_contract` says."""
        return self.declared is not None or self.bound_because is not None

    @property
    def is_unknown(self) -> bool:
        """Whether no contract says what it does with the graph, so that it can't be counted safe."""
        return self.observed or self.contract is None

    @property
    def is_held_back(self) -> bool:
        """Whether the lock makes the contract in force differ from the declared one."""
        # Narrowing `Person` to `Person.name` is no claim to a type that is called Person.name.
        return (self.contract and self.contract._replace(part_names=())) != self.declared

    def rights(self) -> Rights:
        return Rights(self.contract, frozenset(self.denied))

    def is_called(self, name: str) -> bool:
        return name in (self.name, self.folder_name)


def skill_from_cache(stored: Any) -> Skill:
    skill = Skill._make(stored)
    return skill._replace(
        declared=skill.declared and contract_from_cache(skill.declared),
        contract=skill.contract and contract_from_cache(skill.contract),
        broken=skill.broken and Finding._make(skill.broken),
        denied=tuple(skill.denied),
        seal=skill.seal and seal_from_cache(skill.seal),
        restricted_as=tuple(skill.restricted_as),
        trusted_as=tuple(skill.trusted_as),
        code_paths=tuple(skill.code_paths),
    )
