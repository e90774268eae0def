"""Measures every case at three sizes, and flags those that grow faster than their results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.growth import shapes
from benchmarks.growth.calling import call, command, server_setup
from benchmarks.growth.cases import NOT_ON_THE_GRAPH, Case
from benchmarks.growth.meter import Cost, cost_of
from ontobus.cli.main import COMMANDS

FACTOR = 10
TOLERANCE = 1.5
"""How many times faster than its result a cost may grow."""
_LEAST = 4
"""The size at which a command's cost counts as its start-up."""


class Growth(NamedTuple):
    """How one measure of a case's cost grew, from the small graph to the large."""

    case: Case
    measure: str
    small: float
    large: float
    factor: float
    """Without start-up."""
    allowed: float

    @property
    def is_flagged(self) -> bool:
        return self.factor > self.allowed


def require_every_command(cases: Iterable[Case]) -> None:
    lines = [case.words for case in cases]
    missing = COMMANDS.keys() - {words[0] for words in lines} - NOT_ON_THE_GRAPH.keys()
    tools = {tool.name for tool in server_setup(Path()).tools()}
    missing |= {f"mcp {name}" for name in tools - {words[1] for words in lines if words[0] == "mcp"}}
    if missing:
        raise LookupError(
            f"give these a case, or list them in NOT_ON_THE_GRAPH: {', '.join(sorted(missing))}"
        )


def growths(
    scratch: Path,
    shape: str,
    size: int,
    cases: Sequence[Case],
    store: Callable[[], str],
    other: Callable[[], str],
) -> Iterator[Growth]:
    """Each measure of each case. `store` gives a new store's URL, and `other` one to migrate to."""
    # The first round only loads the code.
    sizes = (_LEAST, _LEAST, size, FACTOR * size)
    _, *rounds = (
        _costs(shapes.build(scratch / f"{shape} {number}", shape, its_size, store()), cases, other)
        for number, its_size in enumerate(sizes)
    )
    for case, least, small, large in zip(cases, *rounds, strict=True):
        allowed = TOLERANCE * (FACTOR if shape in case.result.grows_with else 1)
        yield from _compared(case, least, small, large, size, allowed)


def _costs(root: Path, cases: Sequence[Case], other: Callable[[], str]) -> list[Cost]:
    (root / "export.jsonl").write_text(command(root, ["export", "--format", "ontology"]))
    costs = []
    for case in cases:
        if case.is_repeatable:
            call(case, root, 1, "")
        costs.append(cost_of(partial(call, case, root, 2, other())))
    return costs


def _compared(
    case: Case, least: Cost, small: Cost, large: Cost, size: int, allowed: float
) -> Iterator[Growth]:
    """Both costs lose their start-up, and gain a little, or a flat one would be noise over noise."""
    measures = {
        "calls": (2000 + 10 * size, allowed),
        "steps": (2000 + 10 * size, allowed),
        "seconds": (0.2, 2 * allowed),
        # Whatever the result, it comes by the page.
        "round_trips": (FACTOR * size, TOLERANCE),
    }
    for measure, (little, most) in measures.items():
        start_up, before, after = (getattr(cost, measure) for cost in (least, small, large))
        factor = (max(after - start_up, 0) + little) / (max(before - start_up, 0) + little)
        yield Growth(case, measure, before, after, factor, most)
