"""The growth check's rows: one for each store and shape, and one for each command that it flags."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from benchmarks.growth.cases import CASES, Case
from benchmarks.growth.check import FACTOR, Growth, growths, require_every_command
from benchmarks.growth.shapes import SHAPES
from benchmarks.harness import show, skipped
from ontobus.bus.sealing.bubblewrap import try_bubblewrap
from ontobus.support.errors import OntobusError
from tests.graph.stores.server import Server, find_programs

_FILE = "file"
_FILE_SIZE = 100
_POSTGRES_SIZE = 40
_UNITS = {"calls": "calls", "steps": "SQLite steps", "round_trips": "round trips", "seconds": "s of CPU"}


class _Trial(NamedTuple):
    """One shape on one store. A store is `file`, or a URL that ends in a workspace's name."""

    shape: str
    size: int
    store: str
    other: str
    """The store to migrate to."""

    @property
    def label(self) -> str:
        return self.shape if self.store == _FILE else f"{self.shape}, PostgreSQL"


def growth(scratch: Path) -> None:
    require_every_command(CASES)
    cases = CASES
    try:
        try_bubblewrap()
    except OntobusError as error:
        skipped("growth of `run --sealed`", error.message)
        cases = [case for case in cases if case.words[0] != "run"]
    if not (find_programs() and find_spec("psycopg")):
        skipped("growth on PostgreSQL, and of `migrate`", "it is not installed")
        cases = [case for case in cases if case.words[0] != "migrate"]
        _run(scratch, cases, [_Trial(shape, _FILE_SIZE, _FILE, _FILE) for shape in SHAPES])
        return
    with Server() as server:
        on_file = [_Trial(shape, _FILE_SIZE, _FILE, server.url()) for shape in SHAPES]
        on_postgres = [_Trial(shape, _POSTGRES_SIZE, server.url(), _FILE) for shape in SHAPES]
        _run(scratch, cases, on_file + on_postgres)


def _run(scratch: Path, cases: Sequence[Case], trials: list[_Trial]) -> None:
    """The trials run side by side, since no measure is of wall time."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        results = [pool.submit(_flagged, scratch / trial.label, trial, cases) for trial in trials]
        for trial, result in zip(trials, results, strict=True):
            _show(trial, len(cases), result.result())


def _flagged(folder: Path, trial: _Trial, cases: Sequence[Case]) -> list[Growth]:
    found = growths(folder, trial.shape, trial.size, cases, _unused(trial.store), _unused(trial.other))
    return [one for one in found if one.is_flagged]


def _unused(store: str) -> Callable[[], str]:
    """Gives a new store of that kind each time."""
    numbers = count()
    return lambda: store if store == _FILE else f"{store}_{next(numbers)}"


def _show(trial: _Trial, calls: int, flagged: list[Growth]) -> None:
    sizes = f"{trial.size:,} to {FACTOR * trial.size:,}"
    work = f"growth from {sizes}, {trial.label}: of {calls} calls, those that outgrow their result"
    show(work, len({one.case.line for one in flagged}), "flagged", at_most=0)
    for one in flagged:
        work = f"`{one.case.line}`, {trial.label}, for {one.case.result.text}: {_UNITS[one.measure]}"
        show(f"{work} at {FACTOR}×, past start-up", one.factor, "times", at_most=one.allowed)
