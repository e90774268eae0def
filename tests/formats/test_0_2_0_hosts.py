"""What `init --host` and `adopt` of 0.2.0 left in users' files must keep working, and come out again.

Never edit 0.2.0-wired.yaml or 0.2.0-adopted.yaml, or what is expected of them, to make a test pass.
"""

import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ontobus.cli.main import main
from tests.helpers import Folder

HOSTS = ["claude-code", "openclaw", "opencode"]
PYTHON = ["/opt/ontobus/bin/python", "-P", "-m", "ontobus"]
"""Another installation than this one, as after an upgrade."""
# The events that each host's wiring sends, for a conversation in which a skill is activated.
SESSION = {"session_id": "s", "prompt_id": "p"}
CONTEXT = {"context": {"sessionKey": "agent:main:main", "sessionId": "s", "runId": "r"}}
PLANTER = {"toolName": "read", "params": {"path": "skills/planter/SKILL.md"}}
EVENTS = {
    "openclaw": [
        {"hook": "before_prompt_build", **CONTEXT},
        {"hook": "before_tool_call", "event": PLANTER, **CONTEXT},
        {"hook": "subagent_spawned", "event": {"childSessionKey": "agent:main:subagent:1"}},
        {"hook": "resolve_exec_env", **CONTEXT},
    ],
    "opencode": [
        {"hook": "chat.message", "input": {"sessionID": "s"}, "turn": "t"},
        {"hook": "command.execute.before", "input": {"sessionID": "s", "command": "waterer"}, "turn": "u"},
        {"hook": "skill.failed", "input": {"sessionID": "s", "callID": "c"}},
        {
            "hook": "tool.execute.before",
            "input": {"sessionID": "s", "tool": "skill"},
            "output": {"args": {"name": "planter"}},
        },
        {"hook": "session.created", "input": {"sessionID": "child", "parentID": "s"}},
        {"hook": "shell.env", "input": {"sessionID": "child"}},
    ],
}


def unpack(name, home, monkeypatch):
    """Lay out the files as the release left them. Return the workspace, and the files as they were before."""
    text = Path(__file__).with_name(f"0.2.0-{name}.yaml").read_text(encoding="utf-8")
    scene = yaml.load(text.replace("/home/ada", str(home)), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    garden = Folder(home / "garden")
    for path, content in scene["after"].items():
        garden.write(home / path, content)
    monkeypatch.chdir(garden.root)
    return garden, scene["before"]


def files_in(home):
    """But for the workspace's data, which stays."""
    files = {file.relative_to(home).as_posix(): file for file in home.rglob("*") if file.is_file()}
    return without_data({name: file.read_text(errors="replace") for name, file in files.items()})


def without_data(files):
    return {name: text for name, text in files.items() if not name.startswith("garden/memory/")}


@pytest.fixture
def home(scratch_home):
    return scratch_home.resolve()


@pytest.fixture
def hook(monkeypatch, capsys):
    def call(words, event):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        assert main(words) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out or "{}")

    return call


def test_remove_gives_back_every_file(home, monkeypatch):
    garden, before = unpack("wired", home, monkeypatch)
    assert [main(["init", "--host", host, "--remove"]) for host in HOSTS] == [0, 0, 0]
    assert files_in(home) == without_data(before)
    assert not garden.log.with_name(".hosts").exists()


def test_wiring_again_replaces_what_was_ours_and_doubles_nothing(home, monkeypatch, capsys):
    unpack("wired", home, monkeypatch)
    names = files_in(home).keys()
    assert [main(["init", "--host", host]) for host in HOSTS] == [0, 0, 0]
    assert capsys.readouterr().err == ""
    files = files_in(home)
    assert files.keys() == names and PYTHON[0] not in "".join(files.values())
    hooks = json.loads(files["garden/.claude/settings.json"])["hooks"]
    assert {len(groups) for groups in hooks.values()} == {1}


def test_claude_codes_hook_lines_are_still_answered(home, monkeypatch, hook):
    garden, _ = unpack("wired", home, monkeypatch)
    hooks = json.loads((garden.root / ".claude/settings.json").read_text())["hooks"]
    del hooks["Stop"]
    words = ["hook", "claude-code", "--workspace", str(garden.root)]
    call = {"tool_name": "Read", "tool_input": {"file_path": str(garden.log)}}
    answers = {}
    for event, (group,) in hooks.items():
        assert shlex.split(group["hooks"][0]["command"]) == [*PYTHON, *words]
        fields = {"hook_event_name": event, "agent_id": "a", "command_name": "planter"}
        answers[event] = hook(words, SESSION | call | fields)
    assert answers["PreToolUse"]["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("host", EVENTS)
def test_a_released_plugins_events_still_make_a_skill_the_actor(host, home, monkeypatch, hook):
    garden, _ = unpack("wired", home, monkeypatch)
    answers = [hook(["hook", host, "--workspace", str(garden.root)], event) for event in EVENTS[host]]
    assert "notice" in answers[0] and "deny" in answers[1]
    for name, value in (answers[-1]["environment"] | {"ONTOBUS_HOST": host}).items():
        monkeypatch.setenv(name, value)
    with garden.connect() as graph:
        graph.create("Plant", id="ivy")
        assert [(change.by, change.level) for change in graph.history("ivy")] == [("planter", "hosted")]


def test_a_hook_that_fails_exits_1(home, monkeypatch):
    garden, _ = unpack("wired", home, monkeypatch)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"{}")))
    assert main(["hook", "claude-code", "--workspace", str(garden.root)]) == 1


def test_the_released_drop_in_still_serves(home, monkeypatch):
    unpack("adopted", home, monkeypatch)
    script = [sys.executable, "skills/ontology/scripts/ontology.py", "list", "--type", "Plant"]
    printed = subprocess.run(script, capture_output=True, check=True, timeout=60).stdout
    assert [plant["id"] for plant in json.loads(printed)] == ["fern", "moss"]


def test_undo_gives_back_every_file_and_the_memory_file_gets_its_changes(home, monkeypatch):
    garden, before = unpack("adopted", home, monkeypatch)
    with garden.connect("operator") as graph:
        graph.update("Ada", {"observations": ["paints", "rows"]})
    assert main(["adopt", "--undo", "--yes"]) == 0
    files = files_in(home)
    assert list(map(json.loads, files.pop("memory.jsonl").splitlines())) == [
        {"type": "entity", "name": "Ada", "entityType": "Person", "observations": ["paints", "rows"]},
        {"type": "entity", "name": "Bob", "entityType": "Person", "observations": []},
        {"type": "relation", "from": "Ada", "to": "Bob", "relationType": "knows"},
    ]
    del before["memory.jsonl"]
    assert files == without_data(before)
    with garden.connect() as graph:
        assert [entity.id for entity in graph.query()] == ["fern", "moss", "Ada", "Bob"]


def test_undo_keeps_a_later_edit_of_the_policy(home, monkeypatch):
    garden, _ = unpack("adopted", home, monkeypatch)
    policy = garden.root / "ontobus.yaml"
    policy.write_text(policy.read_text() + "ignore: [no-reader]\n")
    assert main(["adopt", "--undo", "--yes"]) == 0
    assert yaml.safe_load(policy.read_text()) == {"anonymous": "allow", "ignore": ["no-reader"]}


def test_the_released_skill_is_known_for_ours_once_another_is_shipped(home, monkeypatch):
    garden, _ = unpack("wired", home, monkeypatch)
    for name in ("SKILL.md", "scripts/ontology.py"):
        garden.write(home / "later" / name, "Of a later release.\n")
    monkeypatch.setattr("ontobus.hosts.wiring.skill._SHIPPED", home / "later")
    assert [main(["init", "--host", host, "--remove"]) for host in HOSTS] == [0, 0, 0]
    assert list(garden.root.rglob("skills/ontology")) == []
