"""Whether a type's content can reach a skill. A skill passes all it reads or writes into all it writes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ontobus.contracts.contract import WILDCARD
from ontobus.registry.map.dependencies import dependency_map
from ontobus.registry.policy.policy import ForbiddenFlow
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.support.digraph import reached_from, way_to


class Flow(NamedTuple):
    """A shortest `chain` (type, skill, type, …, target), if any. `unknown` skills might add another."""

    chain: list[str]
    unknown: list[str]

    @property
    def reaches(self) -> bool:
        return bool(self.chain)


def trace(registry: Registry, source: str, target: Skill, except_via: Sequence[Skill] = ()) -> Flow:
    """Follow a type's content ("*": any type's) to a skill. It stops at the skills in `except_via`."""
    trusted = {skill.file for skill in except_via} - {target.file}
    skills = [skill for skill in registry.active if skill.file not in trusted]
    unknown = sorted({skill.name for skill in skills if skill.is_unknown and WILDCARD not in skill.denied})
    whole = dependency_map(skills, also=[source])
    sources = list(whole.types if source == WILDCARD else whole.only(source).types)
    rights = target.rights()
    # Whoever writes the source has its content in hand. The target must read any other type to have it.
    for name in sources:
        if rights.may_change(name):
            return Flow([name, target.name], unknown)
    edges = whole.edges()
    for type_name, users in whole.types.items():
        edges["type", type_name] += (("skill", name) for name in users.writers + users.updaters)
    before = reached_from(edges, [("type", name) for name in sources])
    for sort, name in before:
        if sort == "type" and rights.may_read(name):
            return Flow([*(step for _, step in way_to((sort, name), before)), target.name], unknown)
    return Flow([], unknown)


def forbidden_flows(registry: Registry) -> Iterator[tuple[ForbiddenFlow, Skill, Flow]]:
    """Each rule of the policy's `forbid_flows`, with the skill that it names and the flow to it."""
    for rule in registry.policy.forbid_flows:
        trusted = [skill for skill in registry.active if not {*rule.except_via}.isdisjoint(skill.trusted_as)]
        for skill in registry.active:
            if rule.target in skill.restricted_as:
                yield rule, skill, trace(registry, rule.source, skill, trusted)


def chain_text(chain: Sequence[str]) -> str:
    return " -> ".join(chain)
