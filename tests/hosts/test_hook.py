"""`ontobus hook` with input that it can't answer, and what it costs."""

import json
import os
import subprocess
import sys

import pytest

from tests.hosts.replay import recorded

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s"}


def files(root):
    return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("host", "stdin", "cause"),
    [
        ("claude-code", "", "not JSON"),
        ("claude-code", '{"hook_event_name": ', "not JSON"),
        ("opencode", "[" * 100_000, "not JSON"),
        ("openclaw", "[]", "one JSON object"),
        ("claude-code", "{}", "no hook_event_name"),
        ("claude-code", '{"hook_event_name": "Later", "session_id": "s"}', "unknown event 'Later'"),
        ("opencode", '{"hook": "later"}', "unknown event"),
        ("openclaw", '{"hook": "later"}', "unknown event"),
        ("claude-code", '{"hook_event_name": "PreToolUse", "session_id": 5}', "session_id must be text"),
        ("openclaw", '{"hook": "before_prompt_build", "context": 1}', "no sessionId"),
        ("emacs", "{}", "use openclaw, claude-code, opencode"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_named_and_blocks_nothing(ws, host, stdin, cause):
    for words in (["hook", host], ["hook", host, "--workspace", ws.root]):
        result = ws.run(*words, stdin=stdin, code=1)
        assert cause in result.stderr and result.stdout == ""
    assert files(ws.root) == {}


def file_read(host, path, root):
    """The event with which each host announces that its file tool will read the path."""
    if host == "claude-code":
        return recorded(host, "PreToolUse Read", root) | {"tool_input": {"file_path": path}}
    if host == "opencode":
        call, _ = recorded(host, "tool.execute.before read", root)
        return {"hook": "tool.execute.before", "input": call, "output": {"args": {"filePath": path}}}
    call, context = recorded(host, "before_tool_call read", root)
    return {"hook": "before_tool_call", "event": call | {"params": {"path": path}}, "context": context}


@pytest.mark.parametrize("name", ["claude-code", "opencode", "openclaw"])
def test_a_path_is_judged_in_any_script_and_named_if_it_cannot_be_one(ws, name):
    def answer(path, code):
        event = json.dumps(file_read(name, path, ws.root))
        return ws.run("hook", name, "--workspace", ws.root, stdin=f"\ufeff{event}\r\n", code=code)

    (ws.root / "Zoë's 図").symlink_to(ws.log)
    assert "only for ontobus" in answer("Zoë's 図", code=0).stdout
    assert "surrogates not allowed" in answer("~\ud83d/cut-short", code=1).stderr


def test_a_missing_workspace_is_not_made(ws, tmp_path):
    for folder in (tmp_path / "gone", tmp_path):
        result = ws.run("hook", "claude-code", "--workspace", folder, stdin=json.dumps(PROMPT), code=1)
        assert f"no workspace at {folder}" in result.stderr
    assert files(tmp_path) == {}


def test_a_session_id_is_no_path(ws):
    ws.run("hook", "claude-code", stdin=json.dumps(PROMPT | {"session_id": "../../../x\0\ud800" * 50}))
    assert {file.parent.name for file in files(ws.root) if "claude" in file.name} == {"conversations"}


def test_idle_conversations_are_forgotten_but_not_what_they_read(claude):
    claude.add_to_policy("forbid_flows: [{from: Message, to: poster}]")
    idle = claude.conversation()
    idle.run("ontobus get --id m1")
    folder = claude.ws.root / "memory/ontology/.hosts/conversations"
    old = set(folder.glob("claude*"))
    for file in folder.iterdir():
        os.utime(file, (0, 0))
    claude.conversation()
    assert old and not old & set(folder.iterdir())
    idle.turn()
    idle.run("ontobus --as poster list", code=3)


@pytest.mark.parametrize("name", ["PreToolUse Bash", "PreToolUse Read", "PreToolUse mcp", "PostToolBatch"])
def test_a_call_that_does_not_concern_the_graph_imports_little(claude, name):
    event = recorded("claude-code", name, claude.ws.root) | claude.conversation().ids
    command = [sys.executable, "-X", "importtime", "-m", "ontobus", "hook", "claude-code", "--workspace", "."]
    done = subprocess.run(
        command, cwd=claude.ws.root, input=json.dumps(event), capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "ontobus.bus.hosted.agent" in imported
    assert not imported & {"argparse", "pathlib", "typing", "sqlite3", "ontobus.support.errors"}
