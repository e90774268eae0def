"""The pages of `map`: all types, those around one skill, or who can touch one."""

import shlex
from collections.abc import Sequence

from rich.text import Text

from ontobus.cli.render.maps import limit_text, skill_label
from ontobus.cli.terminal.findings import bystander_line
from ontobus.cli.terminal.page import DOUBTFUL, FAINT, Page, Row, heading, text
from ontobus.contracts.contract import WILDCARD
from ontobus.registry.map.dependencies import DependencyMap, Users
from ontobus.registry.map.limits import Limit
from ontobus.registry.map.timers import Timer
from ontobus.registry.map.who_can import GROUPS
from ontobus.registry.skills.bystanders import bystanders
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.skill import Skill
from ontobus.support.jsontext import Json
from ontobus.support.wording import counted

_MOST_TYPES = 100


class MapPage:
    """A part of the map, with the keys that its JSON has beside `types`."""

    def __init__(self, registry: Registry, part: DependencyMap, extra: Json, *, show_all: bool) -> None:
        self._registry = registry
        self._part = part
        self._extra = extra
        self._sealed = {skill.name for skill in registry.active if skill.seal}
        self._claim_all = set(part.only(WILDCARD).skills())
        self._page = Page(show_all=show_all)

    def print(self) -> None:
        quiet: list[Skill] = []
        if "type" in self._extra:
            quiet = self._add_holders()
            step = f"`ontobus audit --type {shlex.quote(self._extra['type'])}` shows who really did."
        elif "skill" in self._extra:
            self._add_neighbours()
            self._add_types()
            step = f"`ontobus audit --skill {shlex.quote(self._extra['skill'])}` shows what it really did."
        else:
            self._add_types()
            quiet = bystanders(self._registry)
            unknown = {skill.name for skill in self._others(quiet) if skill.is_unknown}
            self._add_names("Unknown", "observed, or no contract in force", sorted(unknown))
            step = self._closer_look()
        self._add_names("Left out", "they name outside resources", self._extra.get("outside_resources", []))
        self._add_limits_and_timers()
        self._page.print(self._summary(), bystander_line(len(quiet)), next_step=step)

    def _others(self, skills: Sequence[Skill]) -> list[Skill]:
        files = {skill.file for skill in skills}
        return [skill for skill in self._registry.active if skill.file not in files]

    def _listed(self, names: Sequence[str], most: int = 3) -> str:
        # One that claims every type says least about this one.
        ordered = sorted(names, key=lambda name: name in self._claim_all)
        marked = [skill_label(name, self._sealed) for name in ordered]
        return self._page.names(marked, most) or "no skill"

    def _add_neighbours(self) -> None:
        rows = (Row(way, text(self._listed(self._extra[way], 10))) for way in ("upstream", "downstream"))
        self._page.add(heading(self._extra["skill"]), rows)

    def _add_types(self) -> None:
        types = self._busiest_first()
        unwritten = [name for name in types if name != WILDCARD and not self._part.types[name].writers]
        self._add_unwritten(unwritten)
        listed = set(unwritten)
        cycles = sorted(self._part.cycles(), key=len, reverse=True)
        rows = [Row("", text(self._listed(cycle, 6))) for cycle in cycles]
        self._page.add(heading("Cycles", DOUBTFUL, "skills that feed each other"), rows)
        rows = [self._type_row(name) for name in types if name not in listed]
        self._page.add(heading("Types", remark="writers -> readers, the busiest first"), rows, _MOST_TYPES)

    def _add_unwritten(self, types: Sequence[str]) -> None:
        """Add one row for all the types that the same skills use, since one wide reader brings dozens."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for name in types:
            users = self._part.types[name]
            alike.setdefault((*users.updaters, "", *users.readers), []).append(name)
        rows = []
        for names in sorted(alike.values(), key=len, reverse=True):
            users = self._part.types[names[0]]
            updaters = f"updated by {self._listed(users.updaters)}; " if users.updaters else ""
            who = f"  {updaters}read by {self._listed(users.readers, 2)}"
            rows.append(Row("", text(self._page.names(names, 6), (who, FAINT))))
        self._page.add(heading("Written by no skill", DOUBTFUL, counted(len(types), "type")), rows, most=3)

    def _type_row(self, name: str) -> Row:
        writers, updaters, readers = self._part.types[name]
        sources = self._listed(writers, 2)
        if updaters:
            sources += f"; updated by {self._listed(updaters, 2)}"
        label = "* (any other)" if name == WILDCARD else name
        return Row(label, text(sources, (" -> ", "bold"), self._listed(readers, 2)))

    def _busiest_first(self) -> list[str]:
        def weight(users: Users) -> int:
            return sum(map(len, users))

        return sorted(self._part.types, key=lambda name: -weight(self._part.types[name]))

    def _add_holders(self) -> list[Skill]:
        """Add who can read it and who can write it. Return the bystanders, which are left to be counted."""
        unknown = set(self._extra["readers"]["unknown"]).intersection(self._extra["writers"]["unknown"])
        quiet = [skill for skill in bystanders(self._registry) if skill.name in unknown]
        named = {skill.name for skill in self._others(quiet)}
        for key, verb in (("readers", "read"), ("writers", "write or update")):
            groups = {**self._extra[key], "unknown": sorted(named.intersection(self._extra[key]["unknown"]))}
            rows = [
                self._holders_row(group, names)
                for group, names in groups.items()
                if names or group == "declared"
            ]
            self._page.add(heading(f"Who can {verb} {self._extra['type']}"), rows, most=len(GROUPS))
        return quiet

    def _holders_row(self, group: str, names: Sequence[str]) -> Row:
        reason = "" if group == "declared" else f"  {GROUPS[group]}"
        return Row(group, text(self._listed(names, 6), (reason, FAINT)))

    def _add_names(self, title: str, why: str, names: Sequence[str]) -> None:
        if names:
            remark = f"{counted(len(names), 'skill')}: {why}"
            self._page.add(heading(title, remark=remark), [Row("", text(self._listed(names)))])

    def _add_limits_and_timers(self) -> None:
        limits = [Limit(**one) for one in self._extra.get("limits", [])]
        rows = [Row(one.skill, text(f"{one.key} {one.type}: {limit_text(one)}")) for one in limits]
        self._page.add(heading("Limits", remark=counted(len(limits), "right")), rows)
        timers = [Timer(**one) for one in self._extra.get("timers", [])]
        rows = [
            Row(f"{one.type}.{one.at}", text(f"wakes {one.skill}; set by {self._listed(one.set_by)}"))
            for one in timers
        ]
        self._page.add(heading("Timers", remark=counted(len(timers), "subscription")), rows)

    def _summary(self) -> Text:
        if "type" in self._extra:
            return Text()
        if not self._part.types:
            return text("no contract in force names a type")
        types = counted(len(self._part.types.keys() - {WILDCARD}), "type")
        return text((f"{types} among {counted(len(self._part.skills()), 'skill')}", "bold"))

    def _closer_look(self) -> str:
        named = [name for name in self._busiest_first() if name != WILDCARD]
        if not named:
            return "`ontobus adopt --dry-run` drafts contracts from the skills' files."
        return f"`ontobus map --type {shlex.quote(named[0])}` shows who can touch it, and by what right."
