"""Configuration for hosts, and mistakes in starting the server."""

import json
import re
import sys

import pytest

from ontobus.mcp.installation import lasting_command
from ontobus.mcp.memory_path import memory_path
from ontobus.support.errors import InvalidInput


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
        ([], "${workspaceFolder}/m.jsonl", 2, "write the absolute path"),
        ([], "memory", 2, "not a regular file"),
        ([], "plain/m.jsonl", 7, "folder is writable"),
    ],
)
def test_a_server_that_cannot_start_says_why(ws, args, file, code, message):
    ws.write("plain", "")
    assert message in ws.run("mcp", *args, env={"MEMORY_FILE_PATH": file}, code=code).stderr


@pytest.mark.parametrize(
    "folder",
    ["$PLACE", "${PLACE}", "${env:PLACE}", "{env:PLACE}", "%PLACE%", "$env:PLACE", "${UNSET:-$PLACE}"],
)
def test_a_variable_in_the_files_path_is_expanded_or_refused(tmp_path, monkeypatch, folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLACE", str(tmp_path / "a $b"))
    assert memory_path(f"{folder}/m.jsonl", pytest.fail) == tmp_path / "a $b/m.jsonl"
    monkeypatch.setenv("PLACE", "")
    with pytest.raises(InvalidInput, match="set PLACE"):
        memory_path(f"{folder}/m.jsonl", pytest.fail)


@pytest.mark.parametrize("name", ["caf%C3%A9.jsonl", "%C3%A9.jsonl", "wsl$/m.jsonl", "$5/{a}.jsonl"])
def test_a_path_with_no_variable_is_literal(tmp_path, name):
    assert memory_path(str(tmp_path / name), pytest.fail) == tmp_path / name


@pytest.mark.parametrize("folder", ["$HOME", "${workspaceFolder}"])
@pytest.mark.parametrize("found", ["m.jsonl", "m.jsonl.ontobus/.gitignore"])
def test_a_memory_at_the_literal_path_still_opens(ws, folder, found):
    ws.write(f"{folder}/{found}", "")
    done = ws.run("mcp", "--print-config", "claude-code", env={"MEMORY_FILE_PATH": f"{folder}/m.jsonl"})
    env = json.loads(done.stdout)["mcpServers"]["ontobus"]["env"]
    assert env == {"MEMORY_FILE_PATH": str(ws.root / folder / "m.jsonl")}
    assert "taken literally" in done.stderr


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Lays out an environment as uv and pipx do, and makes it the running one."""

    def installed(environment, origin=None):
        monkeypatch.setattr(sys, "prefix", str(tmp_path / environment))
        monkeypatch.setenv("PATH", str(tmp_path))
        info = tmp_path / environment / "ontobus-1.2.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Name: ontobus\nVersion: 1.2\n")
        if origin:
            (info / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(info.parent)

    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/CACHEDIR.TAG").touch()
    return installed


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (None, "==1.2"),
        ({"url": "file:///src/ontobus", "dir_info": {}}, " @ file:///src/ontobus"),
        (
            {
                "url": "https://example.com/o",
                "vcs_info": {"vcs": "git", "commit_id": "ab"},
                "subdirectory": "py",
            },
            " @ git+https://example.com/o@ab#subdirectory=py",
        ),
    ],
)
def test_under_uvx_the_command_names_nothing_in_the_cache(installed, monkeypatch, origin, source):
    installed("cache/archive-v0/x1", origin)
    monkeypatch.setenv("UV", "/opt/uv")
    python = "{}.{}".format(*sys.version_info)
    command = [
        "/opt/uv",
        "tool",
        "run",
        "--python",
        python,
        "--from",
        f"ontobus[postgres]{source}",
        "ontobus",
    ]
    assert lasting_command() == command


def test_under_pipx_run_the_command_is_pipx(installed, tmp_path):
    installed("cache/x1")
    (tmp_path / "cache/x1/pipx_metadata.json").touch()
    with pytest.raises(InvalidInput, match="pipx install"):
        lasting_command()
    (tmp_path / "pipx").touch(0o755)
    assert lasting_command() == [str(tmp_path / "pipx"), "run", "--spec", "ontobus[postgres]==1.2", "ontobus"]


def test_an_installed_tool_is_started_directly(installed):
    installed("uv/tools/ontobus")
    assert lasting_command() == [sys.executable, "-P", "-m", "ontobus"]
