"""The page of `audit`: what needs attention, and then each skill's use."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from ontobus.audit.evidence import Refusal, Writes
from ontobus.audit.usage import OUTSIDE, Audit, RightUse, SkillUse, Status, quiet_names
from ontobus.cli.render import usage
from ontobus.cli.terminal.findings import bystander_line
from ontobus.cli.terminal.page import BAD, DOUBTFUL, FAINT, GOOD, Page, Row, heading, text
from ontobus.registry.skills.registry import Registry
from ontobus.support.wording import counted

_COLOURS = {"used": GOOD, "unused": FAINT, "wildcard": DOUBTFUL} | dict.fromkeys(OUTSIDE, BAD)


def print_audit(audit: Audit, registry: Registry, *, show_all: bool) -> None:
    page = Page(show_all=show_all)
    active = [skill for skill in audit.skills if skill.is_active]
    idle = [skill.shown_name for skill in audit.skills if not skill.is_active]
    quiet = quiet_names(audit, registry)
    unseen = [name for name in idle if name not in quiet]
    _add_uses(page, "Use outside a contract", BAD, active, *OUTSIDE)
    _add_writes(page, "Unattributed writes", BAD, audit.unattributed)
    _add_refusals(page, audit.refusals)
    _add_uses(page, 'Use that only "*" allows', DOUBTFUL, active, "wildcard")
    if page.is_detailed(len(active)):
        for skill in sorted(active, key=lambda skill: -len(skill.with_status(*OUTSIDE))):
            title = heading(skill.shown_name, remark=", ".join(usage.skill_marks(skill)))
            page.add(title, _skill_rows(page, skill), most=20)
    else:
        _add_uses(page, "Unused rights", DOUBTFUL, active, "unused")
        _add_uses(page, "Rights in use", GOOD, active, "used")
    if unseen:
        title = heading("No rights, and not seen in use", remark=counted(len(unseen), "skill"))
        page.add(title, [Row("", text(page.names(unseen)))], most=1)
    _add_writes(page, "The operator's writes", "", [one for one in audit.writes if one.level == "operator"])
    summary = text((usage.summary_text(audit), "bold"))
    bystanders = bystander_line(len(idle) - len(unseen), "files and records")
    page.print(summary, bystanders, next_step=_next_step(audit))


def _ranked(skills: Sequence[SkillUse], *statuses: Status) -> list[SkillUse]:
    """Return the skills that have such uses: those with the most writes first, and then the most uses."""

    def weight(skill: SkillUse) -> tuple[int, int]:
        uses = skill.with_status(*statuses)
        return sum(use.key == "writes" for use in uses), len(uses)

    return sorted((skill for skill in skills if skill.with_status(*statuses)), key=weight, reverse=True)


def _add_uses(page: Page, title: str, colour: str, skills: Sequence[SkillUse], *statuses: Status) -> None:
    ranked = _ranked(skills, *statuses)
    total = sum(len(skill.with_status(*statuses)) for skill in ranked)
    rows = (Row(skill.shown_name, _uses_text(page, skill.with_status(*statuses))) for skill in ranked)
    page.add(
        heading(title, colour, f"{total:,} in {counted(len(ranked), 'skill')}"), rows, is_urgent=colour == BAD
    )


def _uses_text(page: Page, uses: Sequence[RightUse]) -> Text:
    parts = []
    for key in ("writes", "reads"):
        if rights := [_right_name(use) for use in uses if use.key == key]:
            parts.append(text((f"{key} ", FAINT), page.names(rights, 2)))
    return Text("; ").join(parts)


def _right_name(use: RightUse) -> str:
    if use.status in ("unapproved", "denied"):
        return f"{usage.right_label(use)} ({use.status})"
    return usage.right_label(use)


def _add_writes(page: Page, title: str, colour: str, writes: Sequence[Writes]) -> None:
    rows = (
        Row(one.type, text(counted(one.records, "record"), (f"  last {usage.time_text(one.last)}", FAINT)))
        for one in sorted(writes, key=lambda one: -one.records)
    )
    total = counted(sum(one.records for one in writes), "record")
    page.add(heading(title, colour, total), rows, is_urgent=colour == BAD)


def _add_refusals(page: Page, refusals: Sequence[Refusal]) -> None:
    """Add a row for each refusal or, for many, for each caller, so that no flood can hide the others."""
    by_caller: defaultdict[str, list[Refusal]] = defaultdict(list)
    for one in sorted(refusals, key=lambda one: -one.times):
        by_caller[usage.caller_text(one)].append(one)
    callers = sorted(by_caller, key=lambda name: -sum(one.times for one in by_caller[name]))
    if page.is_detailed(len(refusals)):
        rows = [Row(name, _refusal_text(page, one)) for name in callers for one in by_caller[name]]
    else:
        rows = [Row(name, _attempts_text(page, by_caller[name])) for name in callers]
    page.add(heading("Refusals", DOUBTFUL, counted(sum(one.times for one in refusals), "time")), rows)


def _refusal_text(page: Page, refusal: Refusal) -> Text:
    details = f"  {refusal.reason}, last {usage.time_text(refusal.last)}"
    if page.show_all:
        details += f", {refusal.level}"
    return text(f"{usage.attempt_text(refusal)} x{refusal.times:,}", (details, FAINT))


def _attempts_text(page: Page, refusals: Sequence[Refusal]) -> Text:
    attempts = list(dict.fromkeys(map(usage.attempt_text, refusals)))
    return text(page.names(attempts, 2), (f"  {counted(sum(one.times for one in refusals), 'time')}", FAINT))


def _skill_rows(page: Page, skill: SkillUse) -> Iterator[Row]:
    for use in sorted(skill.rights, key=lambda use: (use.status not in OUTSIDE, use.status == "unused")):
        seen = ", ".join([f"last {use.last[:10]}", *use.levels] if use.last else use.levels)
        status = text((usage.STATUS_WORDS[use.status], _COLOURS[use.status]), (f"  {seen}", FAINT))
        yield Row(f"{use.key} {usage.right_label(use)}", status)
    if skill.open_reads:
        found = page.names(skill.open_reads.found) or "nothing"
        last = usage.time_text(skill.open_reads.last)
        yield Row("open-ended reads", text(f"found {found}", (f"  last {last}", FAINT)))
    if skill.records:
        yield Row("records written", text(usage.records_text(skill)))


def _next_step(audit: Audit) -> str:
    installed = [skill for skill in audit.skills if skill.installed]
    if outside := _ranked(installed, *OUTSIDE):
        return f"`ontobus suggest {_argument(outside[0])}` drafts a contract from what it did."
    if audit.unattributed:
        return "`ontobus adopt --dry-run` looks for the scripts that write without ontobus."
    if audit.refusals:
        return "widen a contract where a refusal was wrong; `ontobus scan` shows what each declares."
    seen = [skill for skill in installed if skill.with_status("used")]
    if wide := _ranked(seen, "wildcard", "unused"):
        return f"`ontobus suggest {_argument(wide[0])}` drafts a narrower contract."
    return "`ontobus report --out report.html` draws the flows."


def _argument(skill: SkillUse) -> str:
    return shlex.quote(skill.folder or skill.name)
