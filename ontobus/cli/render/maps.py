"""The dependency map, and answers drawn from it, for a terminal and as JSON."""

from collections.abc import Collection, Iterator, Sequence

from ontobus.contracts.contract import WILDCARD, filter_text
from ontobus.registry.map.dependencies import DependencyMap
from ontobus.registry.map.limits import Limit
from ontobus.registry.map.timers import Timer
from ontobus.registry.map.who_can import GROUPS, Holders
from ontobus.support.jsontext import Json
from ontobus.support.wording import some

_MOST_NAMES = 40


def map_json(dependencies: DependencyMap) -> Json:
    types = {name: users._asdict() for name, users in dependencies.types.items()}
    return {"types": types, "cycles": dependencies.cycles()}


def skill_label(name: str, sealed: Collection[str]) -> str:
    return f"{name} (sealed)" if name in sealed else name


def listed(names: Sequence[str], sealed: Collection[str] = ()) -> str:
    return some([skill_label(name, sealed) for name in names], _MOST_NAMES) or "no skill"


def unknown_lines(names: Sequence[str], sealed: Collection[str] = ()) -> list[str]:
    return [f"unknown (observed, or no contract in force): {listed(names, sealed)}"] if names else []


def resource_lines(names: Sequence[str]) -> list[str]:
    return [f"left out (their contracts name outside resources): {listed(names, ())}"] if names else []


def unscanned_lines(folders: Sequence[str]) -> list[str]:
    if not folders:
        return []
    return [f"unscanned (agent hosts load skills there; see `ontobus check`): {', '.join(folders)}"]


def map_lines(dependencies: DependencyMap, sealed: Collection[str]) -> Iterator[str]:
    if not dependencies.types:
        yield "no contract in force names a type"
    for type_name, users in dependencies.types.items():
        yield "* (any other type)" if type_name == WILDCARD else type_name
        yield f"  written by  {listed(users.writers, sealed)}"
        if users.updaters:
            yield f"  updated by  {listed(users.updaters, sealed)}"
        yield f"  read by     {listed(users.readers, sealed)}"
    for cycle in dependencies.cycles():
        yield f"cycle: {listed(cycle)}"


def limit_lines(limits: Sequence[Limit]) -> Iterator[str]:
    for limit in limits:
        yield f"limit: {limit.skill} {limit.key} {limit.type}: {limit_text(limit)}"


def limit_text(limit: Limit) -> str:
    parts = {
        "only": ", ".join(limit.only or ()),
        "not": ", ".join(limit.denied),
        "where": " and ".join(map(filter_text, limit.where)),
    }
    return "; ".join(f"{word} {text}" for word, text in parts.items() if text)


def timer_lines(timers: Sequence[Timer], sealed: Collection[str]) -> Iterator[str]:
    for timer in timers:
        woken, setters = listed([timer.skill], sealed), listed(timer.set_by, sealed)
        yield f"timer: {timer.type}.{timer.at} wakes {woken}; set by {setters}"


def holder_lines(type_name: str, holders: Holders, sealed: Collection[str]) -> Iterator[str]:
    for verb, groups in (("read", holders.readers), ("write or update", holders.writers)):
        yield f"who can {verb} {type_name}"
        for group, names in groups.items():
            if names or group == "declared":
                reason = "" if group == "declared" else f"  ({GROUPS[group]})"
                yield f"  {group:<12}{listed(names, sealed)}{reason}"
