"""Checks of how skills feed each other."""

from collections.abc import Iterator

from ontobus.contracts.contract import WILDCARD, Contract, Subscription
from ontobus.contracts.rights import Rights
from ontobus.registry.dependencies import Node, dependency_map, skills_among
from ontobus.registry.digraph import strong_components
from ontobus.registry.skill import Skill
from ontobus.registry.wording import some
from ontobus.support.findings import Finding


def check_loose_ends(skills: list[Skill]) -> Iterator[tuple[Skill, Finding]]:
    """A wildcard is no promise to write a type, or to read it."""
    types = {
        name.casefold(): (name, users)
        for name, users in dependency_map(skills, wildcards=False).types.items()
    }
    for skill in skills:
        if not (contract := skill.contract):
            continue
        rights = skill.rights()
        rights.drop_wildcard()
        for kind in sorted({*rights.reads, *rights.writes, *rights.updates}):
            name, users = types[kind]
            if not users.writers:
                key, verb = ("reads", "reads") if kind in rights.reads else ("writes", "updates")
                message = f"{skill.name} {verb} {name}, which no skill writes"
                yield skill, Finding("no-writer", "warning", contract.path, contract.line_of(key), message)
            elif not users.readers and kind in rights.writes:
                message = f"{skill.name} writes {name}, which no skill reads"
                yield skill, Finding("no-reader", "info", contract.path, contract.line_of("writes"), message)


def check_delivery_cycles(skills: list[Skill]) -> Iterator[tuple[Skill, Finding]]:
    consumers = {skill.name: (skill, skill.contract) for skill in skills if skill.contract}
    edges: dict[Node, list[Node]] = {}
    subscribed: set[str] = set()
    loops_alone = set()
    for name, (skill, contract) in consumers.items():
        rights = skill.rights()
        for subscription in _subscriptions(contract):
            kind = subscription.type.casefold()
            if rights.may_read(kind):
                subscribed.add(kind)
                for event in subscription.events:
                    edges.setdefault((event, kind), []).append(("skill", name))
                    if subscription.own and event in _events_caused(rights, kind):
                        loops_alone.add(name)
    for name, (skill, _) in consumers.items():
        edges["skill", name] = list(_events_sent(skill.rights(), subscribed))
    for names in sorted(map(skills_among, strong_components(edges))):
        if len(names) > 1 or loops_alone.intersection(names):
            skill, contract = consumers[names[0]]
            message = (
                f"{some(names)} can deliver events to {'each other' if names[1:] else 'itself'} for ever"
            )
            yield (
                skill,
                Finding("delivery-cycle", "warning", contract.path, contract.line_of("subscribes"), message),
            )


def _subscriptions(contract: Contract) -> tuple[Subscription, ...]:
    if contract.subscribes is not None:
        return contract.subscribes
    return tuple(Subscription(type_name, ("created",), {}) for type_name in contract.reads)


def _events_sent(rights: Rights, subscribed: set[str]) -> Iterator[Node]:
    kinds = {*rights.reads, *rights.writes, *rights.updates}
    for kind in subscribed if WILDCARD in kinds else kinds:
        for event in _events_caused(rights, kind):
            yield from ((event, kind), (event, WILDCARD))


def _events_caused(rights: Rights, kind: str) -> tuple[str, ...]:
    if rights.may_write(kind):
        return ("created", "updated", "deleted", "related", "unrelated")
    updates = ("updated",) if rights.may_change(kind) else ()
    # Writing one end of a relation is enough to link it from a type that is only read.
    return (*updates, "related", "unrelated") if rights.writes and rights.may_read(kind) else updates
