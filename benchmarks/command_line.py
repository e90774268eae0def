"""Whole commands against ontology.py, and against themselves at a million entities."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks import data
from benchmarks.harness import ONTOBUS, command_ms, in_turn, peak_mib, show, skipped
from benchmarks.stalls import behind_a_rebuild

_ID = data.task_id(500)
_COMMANDS = {
    "get": ["get", "--id", _ID],
    "related": ["related", "--id", _ID],
    "query": ["query", "--type", "Task", "--where", '{"batch": "b17"}'],
    "create": ["create", "--type", "Task", "--props", json.dumps(data.task_properties(0))],
    "inbox": ["inbox"],
}


def ours(name: str) -> list[str]:
    return [ONTOBUS, "--as", "worker", *_COMMANDS[name]]


def _build_ms(root: Path) -> float:
    for file in root.glob("memory/ontology/.ontobus/*.index*"):
        file.unlink()
    return command_ms(ours("get"), root)


def against_the_script(scratch: Path, script: Path | None) -> None:
    if script is None:
        skipped("CLI against ontology.py", "give its path as ONTOLOGY_PY")
        return
    for size, read_target in ((1_000, 1.5), (10_000, 0.6), (100_000, 0.1)):
        root = data.workspace(scratch / f"ours-{size}", size)
        theirs = shutil.copytree(root, scratch / f"theirs-{size}")
        for name in ("get", "related", "query", "create"):
            peer = partial(command_ms, [sys.executable, str(script), *_COMMANDS[name]], theirs)
            command_ms(ours(name), root)
            medians = in_turn(
                5 if size > 10_000 else 15, ours=partial(command_ms, ours(name), root), peer=peer
            )
            target = 2 if name == "create" else read_target
            show(
                f"CLI `{name}`, {size:,}",
                medians["ours"],
                "ms",
                ("ontology.py", medians["peer"]),
                at_most=target,
            )
    show(
        f"CLI peak memory, {size:,}",
        max(peak_mib(ours(name), root) for name in _COMMANDS if name != "inbox"),
        "MiB",
        at_most=40,
    )
    load = partial(command_ms, [sys.executable, str(script), *_COMMANDS["get"]], theirs)
    medians = in_turn(3, ours=partial(_build_ms, root), peer=load)
    show(f"first index build, {size:,}", medians["ours"], "ms", ("one load", medians["peer"]), at_most=3)


def at_a_million(scratch: Path) -> None:
    small, middling, large = (
        data.workspace(scratch / str(size), size) for size in (10_000, 100_000, 1_000_000)
    )
    command_ms(ours("get"), middling)
    show("index build's peak memory, 1,000,000", peak_mib(ours("get"), large), "MiB", at_most=300)
    build_ms = 1000 * behind_a_rebuild(large, reader=ours("get"), writer=ours("create"))
    show("index build, 1,000,000", build_ms, "ms", ("10 × that of 100,000:", 10 * _build_ms(middling)))
    for name in ("get", "create", "inbox"):
        contenders = {
            "small": partial(command_ms, ours(name), small),
            "large": partial(command_ms, ours(name), large),
        }
        in_turn(1, **contenders)
        medians = in_turn(15, **contenders)
        work = "empty `inbox`" if name == "inbox" else f"`{name}`"
        show(f"CLI {work}, 1,000,000", medians["large"], "ms", ("at 10,000:", medians["small"]), at_most=1.3)
    command_ms(ours("query"), large)
    show(
        "CLI peak memory, 1,000,000",
        max(peak_mib(ours(name), large) for name in _COMMANDS),
        "MiB",
        at_most=40,
    )
