"""The pydantic models of the policy and the lock."""

import os
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ontobus.contracts.contract import WILDCARD
from ontobus.contracts.model import ContractModel, TypeName, TypeOrProperty
from ontobus.contracts.placements import part_of
from ontobus.contracts.skillfile import is_program_file
from ontobus.contracts.validation import CommaSeparated, M, Model, Names, Text, Texts, unknown_keys, validate
from ontobus.registry.policy.lock import LOCK_VERSION
from ontobus.registry.policy.policy import DEFAULT_FOLDERS
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json
from ontobus.support.yamltext import Document


def _whole_type(name: str) -> str:
    if "." in name:
        raise ValueError("must be a whole type, not Type.property")
    return name


def _path(path: str) -> str:
    if "\0" in path:
        raise ValueError("must not hold a NUL character")
    return path


def _programs(programs: dict[str, str]) -> dict[str, str]:
    for name, path in programs.items():
        if name != name.strip() or name in ("", WILDCARD) or "/" in name or not name.isprintable():
            raise ValueError(f"has {name!r} for a name; write one such as nightly-sync: scripts/sync.py")
        if not is_program_file(os.path.normpath(_path(path))):
            raise ValueError(f"gives {name} a SKILL.md; list its folder under `skills` instead")
    return programs


def _by_name(default: Any) -> BeforeValidator:
    """Return a validator that gives the default to each name in a bare list, or with no value."""

    def as_mapping(value: Any) -> Any:
        if isinstance(value, list) and all(isinstance(name, str) for name in value):
            value = dict.fromkeys(value)
        if not isinstance(value, dict):
            return value
        return {name: default if item is None else item for name, item in value.items()}

    return BeforeValidator(as_mapping)


def _by_skill(denied: Any) -> Any:
    if not isinstance(denied, dict):
        raise ValueError('must say for which skills, as in {"*": [Credential]}')
    return denied


def _known_version(version: int) -> int:
    if version != LOCK_VERSION:
        raise ValueError(f"is {version}, and this ontobus reads only {LOCK_VERSION}; upgrade ontobus")
    return version


_AnyCase = BeforeValidator(lambda word: str(word).lower())
_WholeType = Annotated[TypeName, AfterValidator(_whole_type)]
_Denied = Annotated[list[TypeOrProperty], CommaSeparated]
_Paths = Annotated[Texts, AfterValidator(lambda paths: list(map(_path, paths)))]


class _SealModel(Model):
    """One entry of `sealed`."""

    read: _Paths = Field(default_factory=list)
    write: _Paths = Field(default_factory=list)
    network: bool = False
    env: Names = Field(default_factory=list)
    log: bool = False


class _FlowModel(Model):
    """One entry of `forbid_flows`."""

    source: _WholeType = Field(alias="from")
    to: Text
    except_via: Names = Field(default_factory=list)


class _PolicyModel(Model):
    """The whole of ontobus.yaml."""

    skills: _Paths = Field(list(DEFAULT_FOLDERS))
    store: Text | None = None
    anonymous: Annotated[Literal["allow", "deny"], _AnyCase] = "allow"
    no_contract: Annotated[Literal["observe", "refuse"], _AnyCase] = "refuse"
    programs: Annotated[dict[str, Text], AfterValidator(_programs)] = Field(default_factory=dict)
    identify_scripts: bool = False
    pin_code: bool = False
    contracts: dict[str, ContractModel] = Field(default_factory=dict)
    observe: Names = Field(default_factory=list)
    deny: Annotated[dict[str, _Denied], BeforeValidator(_by_skill)] = Field(default_factory=dict)
    forbid_flows: list[_FlowModel] = Field(default_factory=list)
    sealed: Annotated[dict[str, _SealModel], _by_name({})] = Field(default_factory=dict)
    ignore: Annotated[dict[str, Names], _by_name([WILDCARD])] = Field(default_factory=dict)


class _ApprovalModel(Model):
    """One skill in the lock."""

    name: str
    path: str
    property_reads: bool = False
    code: str | None = None
    contract: ContractModel


class _LockModel(Model):
    """The whole of ontobus.lock."""

    version: Annotated[int, AfterValidator(_known_version)]
    skills: list[_ApprovalModel]


def validated_policy(document: Document, path: str) -> Json:
    """Return the policy's keys, each value in its full form and each contract as a Contract."""
    model = _strictly(_PolicyModel, document, path)
    contracts = {
        name: contract.plain(part_of(document, "contracts", name), path)
        for name, contract in model.contracts.items()
    }
    return {**model.model_dump(by_alias=True, exclude={"contracts"}), "contracts": contracts}


def validated_approvals(document: Document, path: str) -> Iterator[Json]:
    """Yield the lock's entries, each with its contract as a Contract."""
    for index, entry in enumerate(_strictly(_LockModel, document, path).skills):
        contract = entry.contract.plain(part_of(document, "skills", index, "contract"), path)
        yield {**vars(entry), "contract": contract}


def _strictly(model: type[M], document: Document, path: str) -> M:
    """Validate, refusing an unknown key: `denny` for `deny` would open access."""
    validated = validate(model, document, path, "the file")
    for keys, message in unknown_keys(validated):
        raise InvalidInput(message, path=path, line=document.line_of(*keys))
    return validated
