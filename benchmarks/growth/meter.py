"""Counts what a call in this process costs."""

import cProfile
import resource
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import Any, NamedTuple
from unittest.mock import patch

_STEPS_A_TICK = 10


class Cost(NamedTuple):
    calls: int
    """Of functions, built-in ones too."""
    steps: int
    """Of SQLite's virtual machine."""
    round_trips: int
    """To PostgreSQL."""
    seconds: float
    """Of CPU, with that of child processes. Only this sees work inside one built-in call."""


def cost_of(work: Callable[[], object]) -> Cost:
    counts: Counter[str] = Counter()
    connect = sqlite3.connect

    def tick() -> None:
        counts["ticks"] += 1

    def counting_connect(*args: Any, **options: Any) -> sqlite3.Connection:
        connection = connect(*args, **options)
        connection.set_progress_handler(tick, _STEPS_A_TICK)
        return connection

    with patch("sqlite3.connect", counting_connect), _counting_waits(counts):
        started = _cpu_seconds()
        with cProfile.Profile() as profile:
            work()
        seconds = _cpu_seconds() - started
    calls = sum(entry.callcount for entry in profile.getstats()) - counts["ticks"]
    return Cost(calls, counts["ticks"] * _STEPS_A_TICK, counts["waits"], seconds)


def _counting_waits(counts: Counter[str]) -> AbstractContextManager[object]:
    """Counts each time that the driver sends to the server and waits for its answer."""
    if not find_spec("psycopg"):
        return nullcontext()
    from psycopg import Connection

    wait = Connection.wait

    def counting_wait(*args: Any, **options: Any) -> Any:
        counts["waits"] += 1
        return wait(*args, **options)

    return patch.object(Connection, "wait", counting_wait)


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)
