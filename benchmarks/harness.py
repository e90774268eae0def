"""Taking turns, taking medians, and printing each figure against its peer and its target."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ONTOBUS = str(Path(sys.executable).with_name("ontobus"))

# A child's peak memory starts at its parent's, so a small parent has to do the measuring.
_PEAK = """import os, sys
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
                       file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))"""


def in_turn(rounds: int, **contenders: Callable[[], float]) -> dict[str, float]:
    """Each one's median. They alternate, so that a drift in the machine's speed hits all alike."""
    figures: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            figures[name].append(measure())
    return {name: statistics.median(values) for name, values in figures.items()}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command_ms(command: Sequence[str], folder: Path) -> float:
    quiet = subprocess.DEVNULL
    return 1000 * seconds(lambda: subprocess.run(command, cwd=folder, stdout=quiet, check=True))


def peak_mib(command: Sequence[str], folder: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-S", "-c", _PEAK, *command], cwd=folder))


def show(
    work: str,
    ours: float,
    unit: str,
    peer: tuple[str, float] | None = None,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    """One Markdown row. With a peer the target is a ratio, and without one a figure."""
    judged = ours / peer[1] if peer else ours
    suffix = "×" if peer else f" {unit}"
    target = ""
    if at_most is not None:
        target = f"≤ {at_most:g}{suffix}" + ("" if judged <= at_most else " **missed**")
    if at_least is not None:
        target = f"≥ {at_least:g}{suffix}" + ("" if judged >= at_least else " **missed**")
    against = f"{peer[0]} {_figure(peer[1])} | {judged:.3g}×" if peer else " | "
    print(f"| {work} | {_figure(ours)} {unit} | {against} | {target} |", flush=True)


def skipped(work: str, reason: str) -> None:
    print(f"| {work} | not measured: {reason} | | | |", flush=True)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
