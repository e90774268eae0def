"""Checks of one skill's contract by itself."""

from collections.abc import Iterable, Iterator

from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.contracts.rights import PROJECT_MEMORY, split_write
from ontobus.graph.where import parse_where
from ontobus.registry.skills.skill import Skill
from ontobus.rules import grammar
from ontobus.rules.contradictions import contradicts
from ontobus.support.errors import InvalidInput
from ontobus.support.findings import Finding
from ontobus.support.wording import did_you_mean


class KnownTypes:
    """The types that the schema defines, for spotting one that is misspelt."""

    def __init__(self, type_names: Iterable[str]) -> None:
        self._names = [*type_names, PROJECT_MEMORY]
        self._doubts = {WILDCARD: "", **{name.casefold(): "" for name in self._names}}

    def doubt(self, type_name: str) -> str:
        """What to say of a type that the schema lacks; nothing for a known one."""
        kind = type_name.casefold()
        if kind not in self._doubts:
            self._doubts[kind] = "which the schema doesn't define" + did_you_mean(type_name, self._names)
        return self._doubts[kind]


def check_rights(skill: Skill, contract: Contract, known: KnownTypes) -> Iterator[Finding]:
    denies = skill.rights().denies
    written = dict.fromkeys(split_write(right)[0] for right in contract.writes)
    for key, type_names in (("reads", contract.reads), ("writes", written)):
        place = contract.path, contract.line_of(key)
        for type_name in type_names:
            claim = f"{skill.name} {key} {type_name}"
            if type_name == WILDCARD:
                message = f"{claim}, which is every type; name those it needs"
                yield Finding("wildcard", "warning", *place, message)
            elif denies(type_name):
                yield Finding("denied-right", "warning", *place, f"{claim}, which the policy denies it")
            elif key == "reads" and "." in type_name and known.doubt(type_name):
                yield Finding("unknown-type", "warning", *place, f"{claim}, but only whole types can be read")
            elif doubt := known.doubt(type_name):
                yield Finding("unknown-type", "warning", *place, f"{claim}, {doubt}")


def check_conditions(skill: Skill, contract: Contract) -> Iterator[Finding]:
    by_key = {"preconditions": contract.preconditions, "postconditions": contract.postconditions}
    for key, conditions in by_key.items():
        enforced = [condition.text for condition in conditions if condition.enforced]
        if enforced and contradicts([rule for rule in map(grammar.parse, enforced) if rule]):
            message = f"nothing can meet all the {key} of {skill.name}: {'; '.join(enforced)}"
            yield Finding("contradictory-conditions", "error", contract.path, contract.line_of(key), message)
        for condition in conditions:
            if not condition.enforced:
                message = (
                    f"{skill.name} has the unenforced condition {condition.text!r}: it fits no known form"
                )
                yield Finding("unenforced-condition", "warning", contract.path, condition.line, message)


def check_subscriptions(skill: Skill, contract: Contract) -> Iterator[Finding]:
    rights = skill.rights()
    for subscription in contract.subscribes or ():
        place = contract.path, subscription.line
        claim = f"{skill.name} subscribes to {subscription.type}"
        if not rights.may_read(subscription.type):
            is_denied = rights.denies(subscription.type)
            why = "the policy denies it" if is_denied else "it may not read; add it to reads"
            yield Finding("unreadable-subscription", "error", *place, f"{claim}, which {why}")
        try:
            parse_where(subscription.where)
        except InvalidInput as error:
            message = "; ".join(filter(None, (f"{claim} with a bad where: {error.message}", error.fix)))
            yield Finding("invalid-filter", "error", *place, message)
