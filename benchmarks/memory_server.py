"""MCP calls over stdio, against the npm memory server on a copy of the same file."""

import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks import data
from benchmarks.harness import ONTOBUS, in_turn, seconds, show, skipped

_REFERENCE = (
    Path(__file__).parents[1] / "tests/mcp/node_modules/@modelcontextprotocol/server-memory/dist/index.js"
)
_OURS, _PEER = [ONTOBUS, "mcp"], ["node", str(_REFERENCE)]


def _entity(number: int) -> dict[str, Any]:
    properties = data.task_properties(number)
    return {
        "name": data.task_id(number),
        "entityType": "chore",
        "observations": [properties["title"], properties["description"]],
    }


_CALLS: dict[str, Callable[[int, int], dict[str, Any]]] = {
    "create_entities": lambda size, turn: {"entities": [_entity(size + turn)]},
    "open_nodes": lambda size, turn: {"names": [data.task_id(size // 2 + turn)]},
    "search_nodes": lambda size, turn: {"query": f"row {size // 2 + turn}"},
}


def _memory_file(folder: Path, size: int) -> Path:
    folder.mkdir()
    with open(folder / "memory.jsonl", "w") as lines:
        for number in range(size):
            link = {"from": data.task_id(number), "to": data.task_id(number // 2), "relationType": "follows"}
            print(json.dumps({"type": "entity", **_entity(number)}), file=lines)
            print(json.dumps({"type": "relation", **link}), file=lines)
    return folder / "memory.jsonl"


class _Client:
    def __init__(self, stack: ExitStack, command: list[str], file: Path, size: int) -> None:
        pipe, environment = subprocess.PIPE, os.environ | {"MEMORY_FILE_PATH": str(file)}
        self._server = stack.enter_context(
            subprocess.Popen(
                command, cwd=file.parent, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        )
        self._size = size
        self._turns = count()
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"},
        }
        self._request("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def call(self, tool: str) -> None:
        self._request("tools/call", {"name": tool, "arguments": _CALLS[tool](self._size, next(self._turns))})

    def call_ms(self, tool: str) -> float:
        # The npm server leaves its whole file unsynced, and on ext4 our next sync would wait for that too.
        os.sync()
        return 1000 * seconds(lambda: self.call(tool))

    def add_observations(self, name: str, texts: list[str]) -> None:
        additions = [{"entityName": name, "contents": texts}]
        self._request("tools/call", {"name": "add_observations", "arguments": {"observations": additions}})

    def _request(self, method: str, parameters: dict[str, Any]) -> None:
        self._send({"id": 1, "method": method, "params": parameters})
        result = json.loads(self._server.stdout.readline())["result"]
        assert method == "initialize" or any(result["structuredContent"].values()), result

    def _send(self, message: dict[str, Any]) -> None:
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._server.stdin.flush()


def one_long_list(scratch: Path) -> None:
    """The size of a store whose server has ended. While it runs, SQLite's journal adds up to 4.5 MB."""
    chance, words = random.Random(1), data.task_properties(0)["description"].split()
    with ExitStack() as stack:
        client = _Client(stack, _OURS, _memory_file(scratch / "ours", 1), 1)
        client.call("search_nodes")
        for number in range(1_000):
            client.add_observations(data.task_id(0), [f"{number}: {' '.join(chance.choices(words, k=18))}"])
    size = sum(file.stat().st_size for file in scratch.glob("ours/*.ontobus/**/*") if file.is_file())
    show("a memory file's store after 1,000 `add_observations` on one entity", size / 1e6, "MB", at_most=5)


def _has_peer() -> bool:
    if shutil.which("node") and _REFERENCE.exists():
        return True
    skipped("MCP", "Node or the npm memory server is not installed")
    return False


def _first_answer_ms(command: list[str], file: Path, size: int, tool: str) -> float:
    """From the start of the process, on a copy of the file that no server has seen."""
    with tempfile.TemporaryDirectory(dir=file.parent) as folder, ExitStack() as stack:
        copy = Path(shutil.copy(file, folder))
        os.sync()
        return 1000 * seconds(lambda: _Client(stack, command, copy, size).call(tool))


def first_answers(scratch: Path, size: int = 100_000) -> None:
    if not _has_peer():
        return
    file = _memory_file(scratch / "new", size)
    for tool in _CALLS:
        ours, peer = (partial(_first_answer_ms, command, file, size, tool) for command in (_OURS, _PEER))
        # Each of our rounds waits for the whole load before it ends.
        medians = in_turn(3, ours=ours, peer=peer)
        work = f"MCP, from start to a first `{tool}`, {size:,}"
        show(work, medians["ours"], "ms", ("npm server", medians["peer"]), at_most=5)


def memory_server(scratch: Path) -> None:
    if not _has_peer():
        return
    for size, rounds, target in ((1_000, 101, 1), (100_000, 21, 0.02)):
        with ExitStack() as stack:
            ours = _Client(stack, _OURS, _memory_file(scratch / f"ours-{size}", size), size)
            peer = _Client(stack, _PEER, _memory_file(scratch / f"peer-{size}", size), size)
            for tool in _CALLS:
                medians = in_turn(rounds, ours=partial(ours.call_ms, tool), peer=partial(peer.call_ms, tool))
                show(
                    f"MCP `{tool}`, {size:,}",
                    medians["ours"],
                    "ms",
                    ("npm server", medians["peer"]),
                    at_most=target,
                )
