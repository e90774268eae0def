"""What an agent host waits for: the hook before each tool call, and the notice at the start of a turn."""

import itertools
import json
import os
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import ontobus
from benchmarks import data
from benchmarks.harness import ONTOBUS, command_ms, in_turn, seconds, show
from benchmarks.notices import ENTITIES, SKILLS, busy_workspace

_ROUNDS = 31
_MOST_NOTICES = 200
_numbers = itertools.count()


class _Hook:
    """The command that `init --host` wrote for Claude Code."""

    def __init__(self, root: Path) -> None:
        subprocess.run([ONTOBUS, "init", "--host", "claude-code"], cwd=root, capture_output=True, check=True)
        settings = json.loads((root / ".claude/settings.json").read_text())
        self._command = shlex.split(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])
        self._root = root
        self.answer = b""

    def call_ms(self, event: str, session: str, **fields: object) -> float:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self._root), **fields}

        def call() -> None:
            self.answer = subprocess.check_output(self._command, input=json.dumps(payload).encode())

        return 1000 * seconds(call)

    def turn_ms(self, session: str) -> float:
        return self.call_ms("UserPromptSubmit", session, prompt_id=str(next(_numbers)), prompt="Hello")


def hooks(scratch: Path) -> None:
    os.environ["HOME"] = str(scratch)  # `init --host` adds the user's own skills to the policy.
    root = busy_workspace(scratch / "workspace")
    hook = _Hook(root)
    for _ in range(_MOST_NOTICES):
        hook.turn_ms("old")
        if not hook.answer:
            break
    _tool_calls(hook, root)
    _notices(hook, root)


def _tool_calls(hook: _Hook, root: Path) -> None:
    before = partial(hook.call_ms, "PreToolUse", "old")
    calls = {
        "before a shell command": partial(before, tool_name="Bash", tool_input={"command": "git log | head"}),
        "before a file is read": partial(before, tool_name="Read", tool_input={"file_path": "README.md"}),
        "after a batch of calls": partial(hook.call_ms, "PostToolBatch", "old"),
    }
    medians = in_turn(_ROUNDS, peer=partial(command_ms, [sys.executable, "-c", "pass"], root), **calls)
    for name in calls:
        show(f"hook {name}", medians[name], "ms", ("`python -c pass`", medians["peer"]), at_most=3)


def _notices(hook: _Hook, root: Path) -> None:
    get = partial(command_ms, [ONTOBUS, "--as", "worker", "get", "--id", data.task_id(0)], root)

    def after_new_events() -> float:
        with ontobus.connect("worker", workspace=root) as worker:
            worker.create("Task", data.task_properties(next(_numbers)))
        taken = hook.turn_ms("old")
        assert hook.answer
        return taken

    turns = {
        "nothing new": partial(hook.turn_ms, "old"),
        "a new conversation": lambda: hook.turn_ms(f"new-{next(_numbers)}"),
        "new events": after_new_events,
    }
    for name, turn in turns.items():
        medians = in_turn(_ROUNDS, ours=turn, peer=get)
        work = f"a turn's notice, {name}, {SKILLS} skills, {ENTITIES:,}"
        show(work, medians["ours"], "ms", ("`ontobus get`", medians["peer"]), at_most=1.5)
