"""The growth check's rows: one for each store and shape, and one for each command that it flags."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from benchmarks.growth.cases import CASES, Case
from benchmarks.growth.check import FACTOR, growths, require_every_command
from benchmarks.growth.shapes import SHAPES
from benchmarks.harness import show, skipped
from ontobus.bus.sealing.bubblewrap import try_bubblewrap
from ontobus.support.errors import OntobusError
from tests.graph.stores.server import Server, find_programs

_SIZE = 100
_UNITS = {"calls": "calls", "steps": "SQLite steps", "round_trips": "round trips", "seconds": "s of CPU"}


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
        _show_store(scratch, "", [case for case in cases if case.words[0] != "migrate"], _file, _file)
        return
    with Server() as server:
        _show_store(scratch / "file", "", cases, _file, server.url)
        _show_store(scratch / "postgres", ", PostgreSQL", cases, server.url, _file)


def _file() -> str:
    return "file"


def _show_store(
    scratch: Path, label: str, cases: Sequence[Case], store: Callable[[], str], other: Callable[[], str]
) -> None:
    for shape in SHAPES:
        flagged = [one for one in growths(scratch, shape, _SIZE, cases, store, other) if one.is_flagged]
        sizes = f"{_SIZE:,} to {FACTOR * _SIZE:,}"
        work = f"growth from {sizes}, {shape}{label}: of {len(cases)} calls, those that outgrow their result"
        show(work, len({one.case.line for one in flagged}), "flagged", at_most=0)
        for one in flagged:
            work = f"`{one.case.line}`, {shape}{label}, for {one.case.result.text}: {_UNITS[one.measure]}"
            show(f"{work} at {FACTOR}×, past start-up", one.factor, "times", at_most=one.allowed)
