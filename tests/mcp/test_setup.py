"""Configuration for hosts, and mistakes in starting the server."""

import json
import re
import sys

import pytest


def test_the_printed_config_carries_the_options(ws, tmp_path):
    ws.skill("crm", reads=["Person"])
    options = ["--as", "crm", "--project", "garden", "--read-only"]
    env = {"MEMORY_FILE_PATH": "ignored.jsonl"}
    printed = ws.json("mcp", "--workspace", ".", *options, "--print-config", "claude-code", env=env)
    args = ["-P", "-m", "ontobus", "mcp", "--workspace", str(ws.root), *options]
    assert printed == {
        "mcpServers": {"ontobus": {"type": "stdio", "command": sys.executable, "args": args, "env": {}}}
    }

    printed = ws.json("mcp", "--print-config", "claude-desktop", env={"MEMORY_FILE_PATH": "../a b/m.jsonl"})
    assert printed["mcpServers"]["ontobus"]["env"] == {"MEMORY_FILE_PATH": str(tmp_path / "a b/m.jsonl")}
    assert not (tmp_path / "a b").exists()


def test_openclaw_and_opencode_get_their_own_formats(ws):
    args = ["-P", "-m", "ontobus", "mcp", "--workspace", str(ws.root)]
    entry = {"command": sys.executable, "args": args, "env": {}}
    assert ws.json("mcp", "--print-config", "openclaw") == {"mcp": {"servers": {"ontobus": entry}}}
    entry = {"type": "local", "command": [sys.executable, *args], "environment": {}}
    assert ws.json("mcp", "--print-config", "opencode") == {"mcp": {"ontobus": entry}}


def test_a_variable_that_the_config_leaves_out_is_named(ws):
    env = {"MEMORY_FILE_PATH": "m.jsonl", "ONTOBUS_STORE": "file"}
    told = ws.run("mcp", "--workspace", ".", "--print-config", "claude-code", env=env).stderr
    assert "MEMORY_FILE_PATH is not used" in told and "ONTOBUS_STORE is left out" in told
    assert ws.run("mcp", "--print-config", "claude-code", env=env).stderr == ""


def test_a_zeroworks_source(ws, tools):
    folder = ws.root / "sources/My Memory"
    ws.run("mcp", "--project", "garden", "--write-config", folder)
    config = json.loads((folder / "config.json").read_text())
    assert list(config) == ["id", "name", "slug", "enabled", "provider", "type", "mcp"]
    assert (config["slug"], config["type"]) == ("my-memory", "mcp")
    assert list(config["mcp"]) == ["transport", "command", "args", "env", "authType"]
    assert "garden" in (folder / "guide.md").read_text()

    patterns = [
        one["pattern"] for one in json.loads((folder / "permissions.json").read_text())["allowedMcpPatterns"]
    ]
    for name, tool in tools(project="garden").service.tools.items():
        for scope, prefix in [("", ""), ("", "mcp__my-memory__"), ("mcp__my-memory__.*", "mcp__my-memory__")]:
            assert any(re.search(scope + one, prefix + name) for one in patterns) == (tool.effect == "reads")

    (folder / "guide.md").write_text("mine")
    (folder / "config.json").write_text(json.dumps(config | {"enabled": False}))
    assert "kept" in ws.run("mcp", "--read-only", "--write-config", folder).stdout
    config = json.loads((folder / "config.json").read_text())
    assert (config["enabled"], config["mcp"]["args"][-1]) == (False, "--read-only")
    assert (folder / "guide.md").read_text() == "mine"

    other = ws.write("sources/other/config.json", '{"provider": "linear"}')
    assert "another source" in ws.run("mcp", "--write-config", other.parent, code=2).stderr


@pytest.mark.parametrize(
    ("args", "file", "code", "message"),
    [
        (["--as", "nobody"], "", 3, "unknown skill"),
        (["--as", "crm"], "m.jsonl", 3, "--workspace"),
        (["--project", "../x"], "", 2, "plain folder name"),
        ([], "memory", 2, "not a regular file"),
        ([], "plain/m.jsonl", 7, "folder is writable"),
    ],
)
def test_a_server_that_cannot_start_says_why(ws, args, file, code, message):
    ws.write("plain", "")
    assert message in ws.run("mcp", *args, env={"MEMORY_FILE_PATH": file}, code=code).stderr
