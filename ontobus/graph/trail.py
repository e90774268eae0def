"""The audit trail's entries: how any store merges them, and keeps their number bounded."""

from collections.abc import Callable, Iterable
from operator import add

from ontobus.graph.store import Use
from ontobus.support.jsontext import Json

MOST_ENTRIES = 8000


def use_of(entry: Json) -> Use:
    return Use(*(entry[name] for name in Use._fields))


def merged(entries: Iterable[Json], *, by_day: bool, count: Callable[[int, int], int] = add) -> list[Json]:
    """One entry for each use, in order of time."""
    found: dict[tuple[object, Use], Json] = {}
    for entry in entries:
        same = by_day and entry["day"], use_of(entry)
        if earlier := found.get(same):
            latest = max(earlier, entry, key=lambda one: one["time"])
            entry = latest | {"count": count(earlier["count"], entry["count"])}
        found[same] = entry
    return sorted(found.values(), key=lambda entry: entry["time"])


def combined(ours: list[Json], theirs: list[Json]) -> list[Json]:
    """Two trails, of which one may be an earlier copy of the other, so that nothing is counted twice."""
    return merged([*ours, *theirs], by_day=True, count=max)


def thinned(entries: list[Json]) -> list[Json]:
    """A bounded trail: days are merged first, then each skill keeps a fair share, uses before refusals.

    So one skill's flood can't push out what another did, nor its own real use.
    """
    if len(entries) > MOST_ENTRIES:
        entries = merged(entries, by_day=False)
    places: dict[tuple[str | None, bool], int] = {}
    ranked = []
    for entry in reversed(entries):
        # A refused caller picks its own name, so all such names have one share between them.
        queue = (None if entry["reason"] == "identity" else entry["skill"], entry["outcome"] == "refused")
        places[queue] = places.get(queue, 0) + 1
        ranked.append((places[queue], queue[1], entry))
    return [entry for *_, entry in sorted(ranked, key=lambda item: item[:2])[:MOST_ENTRIES]]
