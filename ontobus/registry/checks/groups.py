"""Findings grouped by rule, as the terminal and the report both show them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ontobus.registry.checks.rights import Claim, UnknownType
from ontobus.rules.spelling import kind_of
from ontobus.support.findings import SEVERITIES, Finding, Severity, in_order
from ontobus.support.wording import some

_MOST_NAMES = 3


class Entry(NamedTuple):
    """One line of a group: a finding, or all the `unknown-type` findings about one type."""

    message: str
    findings: list[Finding]

    @property
    def place(self) -> str:
        """The file and line of its first finding."""
        return f"{self.findings[0].path}:{self.findings[0].line}"


class Group(NamedTuple):
    """The findings of one rule at one severity."""

    rule: str
    severity: Severity
    entries: list[Entry]

    @property
    def size(self) -> int:
        """How many findings it holds, merged or not. The sizes add up to the length of the JSON's list."""
        return sum(len(entry.findings) for entry in self.entries)


def grouped(findings: Iterable[Finding]) -> list[Group]:
    """Return the groups, worst first: by severity, and then the largest."""
    by_rule: defaultdict[tuple[str, Severity], list[Finding]] = defaultdict(list)
    for finding in in_order(findings):
        by_rule[finding.rule, finding.severity].append(finding)
    groups = [Group(rule, severity, _entries(rule, alike)) for (rule, severity), alike in by_rule.items()]
    return sorted(groups, key=lambda group: (SEVERITIES.index(group.severity), -group.size, group.rule))


def _entries(rule: str, findings: list[Finding]) -> list[Entry]:
    if rule == "unknown-type":
        return _by_type(findings)
    return [Entry(finding.message, [finding]) for finding in findings]


def _by_type(findings: list[Finding]) -> list[Entry]:
    """Return an entry for each type, the most often named first, and then those about no single type."""
    claims: defaultdict[str, dict[Finding, Claim]] = defaultdict(dict)
    others = []
    for finding in findings:
        if isinstance(finding, UnknownType) and finding.claim:
            claims[kind_of(finding.claim.type)][finding] = finding.claim
        else:
            others.append(Entry(finding.message, [finding]))
    merged = [Entry(_merged_message(list(alike.values())), list(alike)) for alike in claims.values()]
    return [*sorted(merged, key=lambda entry: -len(entry.findings)), *others]


def _merged_message(claims: list[Claim]) -> str:
    first = claims[0]
    names = list(dict.fromkeys(claim.who for claim in claims))
    return f"{first.type}, named by {some(names, _MOST_NAMES)}{first.hint}"
