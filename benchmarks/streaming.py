"""The memory of commands that print the whole graph."""

from pathlib import Path

from benchmarks import data
from benchmarks.harness import ONTOBUS, command_ms, peak_mib, show

_SIZE = 100_000
_MOST_MB = 80
_MB_IN_A_MIB = 1.048576
_COMMANDS = (
    "export",
    "export --format ontology",
    "export --format mcp",
    "list",
    "query --type Task --order title",
)


def whole_graph(scratch: Path) -> None:
    root = data.workspace(scratch, _SIZE)
    command_ms([ONTOBUS, "--as", "worker", "list", "--limit", "1"], root)
    for command in _COMMANDS:
        peaks = [peak_mib([ONTOBUS, "--as", who, *command.split()], root) for who in ("operator", "worker")]
        show(f"peak memory of `{command}`, {_SIZE:,}", max(peaks) * _MB_IN_A_MIB, "MB", at_most=_MOST_MB)
