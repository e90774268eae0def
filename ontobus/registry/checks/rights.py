"""Checks of the types that one contract reads and writes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.contracts.rights import PROJECT_MEMORY, split_write
from ontobus.registry.skills.skill import Skill
from ontobus.rules.spelling import kind_of
from ontobus.support.findings import Finding
from ontobus.support.wording import closest

_UNDEFINED = "which the schema doesn't define"


class Claim(NamedTuple):
    """A skill's or the policy's naming of a type that the schema lacks."""

    who: str
    type: str
    hint: str
    """The end of a message that suggests another type, or nothing."""


class UnknownType(Finding):
    """An `unknown-type` finding about one type. Its `claim` is for grouping, and is in no JSON."""

    claim: Claim | None = None


class KnownTypes:
    """The types that the schema defines, for spotting one that is misspelt."""

    def __init__(self, type_names: Iterable[str]) -> None:
        self._names = [*type_names, PROJECT_MEMORY]
        self._kinds = {WILDCARD, *map(kind_of, self._names)}
        self._hints: dict[str, str] = {}

    def lacks(self, type_name: str) -> bool:
        return kind_of(type_name) not in self._kinds

    def finding(self, who: str, verb: str, type_name: str, path: str, line: int) -> UnknownType:
        """Return the finding for one who reads, writes or names a type that the schema lacks."""
        kind = kind_of(type_name)
        if kind not in self._hints:
            meant = self._meant_by(type_name)
            self._hints[kind] = f"; did you mean {meant}?" if meant else ""
        message = f"{who} {verb} {type_name}, {_UNDEFINED}{self._hints[kind]}"
        finding = UnknownType("unknown-type", "warning", path, line, message)
        finding.claim = Claim(who, type_name, self._hints[kind])
        return finding

    def are_foreign(self, names: Sequence[str]) -> bool:
        """Whether none of the names is a known type, and they are not all slips for one, like `tasks`."""
        return all(map(self.lacks, names)) and not all(map(self._meant_by, names))

    def _meant_by(self, name: str) -> str | None:
        if looks_like_resource(name):
            # Such a word is seldom a slip: `tags` is not meant for Task, though `tasks` is.
            return closest(name, self._names, cutoff=0.85)
        return closest(name, self._names)


def looks_like_resource(name: str) -> bool:
    """Whether a name is spelled as `files` and `rss_feed` are, and as types seldom are."""
    return name.islower() and (name.endswith("s") or not name.isalnum())


def check_rights(skill: Skill, contract: Contract, known: KnownTypes) -> Iterator[Finding]:
    rights = skill.rights()
    for key, entries in (("reads", contract.reads), ("writes", contract.writes)):
        place = contract.path, contract.line_of(key)
        for entry in entries:
            type_name, name = split_write(entry)
            if key == "reads" and not (type_name and name and known.lacks(entry)):
                type_name, name = entry, None
            claim = f"{skill.name} {key} {type_name}"
            if type_name == WILDCARD:
                message = f"{claim}, which is every type; name those it needs"
                yield Finding("wildcard", "warning", *place, message)
            elif rights.denies(type_name):
                yield Finding("denied-right", "warning", *place, f"{claim}, which the policy denies it")
            elif name and rights.denies_property(type_name, name):
                message = f"{claim}.{name}, which the policy denies it"
                yield Finding("denied-right", "warning", *place, message)
            elif known.lacks(type_name):
                yield known.finding(skill.name, key, type_name, *place)
