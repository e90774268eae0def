"""Findings on a terminal, grouped by rule: the pages of `check`, `diff` and `doctor`."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from ontobus.cli.render.findings import SEVERITY_NOUNS
from ontobus.cli.terminal.page import (
    BAD,
    DOUBTFUL,
    FAINT,
    GOOD,
    NOTE,
    Page,
    Row,
    heading,
    text,
    with_commands,
)
from ontobus.registry.checks.catalogue import DIFF_RULES, RULES, Rule
from ontobus.registry.checks.groups import Entry, Group, grouped
from ontobus.registry.skills.bystanders import bystanders
from ontobus.registry.skills.registry import Registry
from ontobus.support.findings import SEVERITIES, Finding
from ontobus.support.wording import counted

_COLOURS = {"error": BAD, "warning": DOUBTFUL, "info": NOTE}


def print_check(findings: Sequence[Finding], registry: Registry | None, *, show_all: bool) -> None:
    page = Page(show_all=show_all)
    step = add_findings(page, findings) or "`ontobus audit` shows what the skills really did."
    quiet = bystanders(registry) if registry else []
    page.print(tally(findings), bystander_line(len(quiet)), next_step=step)


def print_diff(findings: Sequence[Finding], against: str, *, show_all: bool) -> None:
    page = Page(show_all=show_all)
    step = add_findings(page, findings, DIFF_RULES)
    page.print(tally(findings) if findings else text((f"no changes since {against}", GOOD)), next_step=step)


def print_doctor(findings: Sequence[Finding], facts: Sequence[str], *, show_all: bool) -> None:
    page = Page(show_all=show_all)
    step = add_findings(page, findings)
    page.print(*map(text, facts), tally(findings), next_step=step)


def add_findings(page: Page, findings: Sequence[Finding], rules: Mapping[str, Rule] = RULES) -> str:
    """Add a section for each rule, and return what to do about the worst, if there is any."""
    groups = grouped(findings)
    for group in groups:
        title = _heading(group)
        rows = [_row(page, entry) for entry in group.entries]
        if group.rule in rules:
            title = page.with_gloss(title, rules[group.rule].summary)
            if page.show_all:
                rows.append(Row("fix", with_commands(rules[group.rule].fix)))
        page.add(title, rows, is_urgent=group.severity == "error")
    if not groups:
        return ""
    worst = groups[0]
    start = f"start with {worst.rule}, at {worst.entries[0].place}."
    return f"{start} {rules[worst.rule].fix}" if worst.rule in rules else start


def tally(findings: Sequence[Finding]) -> Text:
    counts = []
    for severity in SEVERITIES:
        if count := sum(finding.severity == severity for finding in findings):
            counts.append(text((counted(count, SEVERITY_NOUNS[severity]), f"bold {_COLOURS[severity]}")))
    return Text(", ").join(counts) or text(("no findings", f"bold {GOOD}"))


def bystander_line(count: int, evidence: str = "files alone") -> Text:
    """Return the one line for all the skills that have nothing to do with the graph; empty for none.

    It names its evidence, since only a command that opens the store can know of recorded use.
    """
    if not count:
        return Text()
    skills = counted(count, "skill shows", "skills show")
    return text((f"{skills} no sign of using the graph, going by {evidence}.", FAINT))


def _heading(group: Group) -> Text:
    count = counted(group.size, SEVERITY_NOUNS[group.severity])
    if len(group.entries) < group.size:
        count += ", by type"
    return text(heading(group.rule, _COLOURS[group.severity]), "  ", (count, _COLOURS[group.severity]))


def _row(page: Page, entry: Entry) -> Row:
    places = list(dict.fromkeys(f"{finding.path}:{finding.line}" for finding in entry.findings))
    shown = ", ".join(places) if page.show_all else entry.place
    return Row("", text(entry.message, "  ", (shown, FAINT)))
