"""Declared against observed use, for a terminal and as JSON."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ontobus.audit.evidence import UNATTRIBUTED, Period, Refusal, Writes
from ontobus.audit.needs import right_text
from ontobus.audit.usage import OUTSIDE, Audit, RightUse, SkillUse
from ontobus.cli.render.maps import listed
from ontobus.support.jsontext import Json
from ontobus.support.wording import counted, some, told_apart

STATUS_WORDS = {
    "used": "used",
    "unused": "unused",
    "wildcard": 'used through "*"',
    "undeclared": "used, not declared",
    "unapproved": "used, not approved",
    "denied": "used, now denied",
}
_MOST_REFUSALS = 40


def audit_json(audit: Audit) -> Json:
    return {
        **audit.period._asdict(),
        "skills": list(map(_skill_json, audit.skills)),
        "refusals": list(map(_fields, audit.refusals)),
        "writes": list(map(_fields, audit.writes)),
        "unattributed": list(map(_fields, audit.unattributed)),
    }


def _skill_json(skill: SkillUse) -> Json:
    open_reads = skill.open_reads and skill.open_reads._asdict()
    return {**_fields(skill), "rights": [use._asdict() for use in skill.rights], "open_reads": open_reads}


def _fields(row: SkillUse | Refusal | Writes) -> Json:
    """Return a row's fields, with `folder` only for a skill whose name is shared."""
    return {name: value for name, value in row._asdict().items() if name != "folder" or value is not None}


def audit_lines(audit: Audit) -> Iterator[str]:
    quiet = [skill for skill in audit.skills if not skill.is_active]
    for skill in audit.skills:
        if skill.is_active:
            yield from _skill_lines(skill)
    sealed = {skill.shown_name for skill in quiet if skill.sealed}
    for words, is_observed in (
        ("no rights, and not seen in use", False),
        ("observed, and not seen in use", True),
    ):
        if names := [skill.shown_name for skill in quiet if skill.observed == is_observed]:
            yield from (f"{words}: {listed(names, sealed)}", "")
    yield from _section("refusals", [_refusal_row(one) for one in _fair_share(audit.refusals)])
    if (rest := len(audit.refusals) - _MOST_REFUSALS) > 0:
        yield from (f"and {counted(rest, 'more kind')} of refusal; use --skill, --type or --json", "")
    for title, level in (("the operator's writes", "operator"), ("unattributed writes", UNATTRIBUTED)):
        rows = [
            (one.type, counted(one.records, "record"), f"last {time_text(one.last)}")
            for one in audit.writes
            if one.level == level
        ]
        yield from _section(title, rows)
    yield summary_text(audit)


def summary_text(audit: Audit) -> str:
    counts = ", ".join(f"{count:,} {noun}" for count, noun in totals(audit))
    return f"{period_text(audit.period)}: {counts}"


def totals(audit: Audit) -> list[tuple[int, str]]:
    """Return the audit's headline counts, each with the words that follow it."""
    counts = [
        (sum(len(one.with_status(*OUTSIDE)) for one in audit.skills), "use{} outside a contract"),
        (sum(len(one.with_status("unused")) for one in audit.skills), "unused right{}"),
        (sum(one.times for one in audit.refusals), "refusal{}"),
        (sum(one.records for one in audit.unattributed), "unattributed write{}"),
    ]
    return [(count, noun.format("" if count == 1 else "s")) for count, noun in counts]


def skill_marks(skill: SkillUse) -> list[str]:
    marks = {
        "removed": not skill.installed,
        "no contract": skill.installed and skill.contract is None,
        "broken": skill.contract == "broken",
        "unapproved": skill.contract == "unapproved",
        "observed": skill.observed,
        "sealed": skill.sealed,
    }
    return [mark for mark, applies in marks.items() if applies]


def records_text(skill: SkillUse) -> str:
    return ", ".join(f"{count:,} {level}" for level, count in sorted(skill.records.items()))


def right_label(use: RightUse) -> str:
    return f"{use.right} (filtered)" if use.filtered else use.right


def caller_text(refusal: Refusal) -> str:
    return told_apart(refusal.skill or "anonymous", refusal.folder)


def attempt_text(refusal: Refusal) -> str:
    if refusal.reason == "flow" and refusal.action == "connect":
        return f"start after {refusal.type} was read"
    if refusal.action == "rewrite":
        return "rewrite its graph.jsonl"
    target = right_text(refusal.type or "", refusal.property or None)
    return f"{refusal.action} {target}".strip()


def author_text(skill: str | None, level: str) -> str:
    if skill is not None:
        return f"{skill} ({level})"
    return "the operator" if level == "operator" else "another program (unattributed)"


def time_text(time: str | None) -> str:
    return f"{time[:10]} {time[11:19]} UTC" if time else "at an unknown time"


def period_text(period: Period) -> str:
    ends = [f"{word} {day}" for word, day in period._asdict().items() if day]
    return " ".join(ends) or "all time"


def _skill_lines(skill: SkillUse) -> Iterator[str]:
    marks = skill_marks(skill)
    rows: list[Sequence[str]] = [
        (
            use.key,
            right_label(use),
            STATUS_WORDS[use.status],
            f"last {use.last[:10]}" if use.last else "",
            ", ".join(use.levels),
        )
        for use in skill.rights
    ]
    yield skill.shown_name + (f"  ({', '.join(marks)})" if marks else "")
    yield from _columns(rows)
    if skill.open_reads:
        found = some(skill.open_reads.found) if skill.open_reads.found else "nothing"
        yield f"  open-ended reads: found {found}; last {time_text(skill.open_reads.last)}"
    if skill.records:
        yield f"  records written: {records_text(skill)}"
    yield ""


def _fair_share(refusals: list[Refusal]) -> list[Refusal]:
    """Return the refusals to show: each caller's latest before anyone's second, against floods."""
    places: defaultdict[str | None, Iterator[int]] = defaultdict(itertools.count)
    ranked = sorted(refusals, key=lambda one: next(places[None if one.reason == "identity" else one.skill]))
    return ranked[:_MOST_REFUSALS]


def _refusal_row(refusal: Refusal) -> tuple[str, ...]:
    return (
        f"{caller_text(refusal)} ({refusal.level})",
        attempt_text(refusal),
        refusal.reason or "",
        counted(refusal.times, "time"),
        f"last {time_text(refusal.last)}",
    )


def _section(title: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from (title, *_columns(rows), "")


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
