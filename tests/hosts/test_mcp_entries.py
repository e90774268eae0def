"""Telling whether a host's MCP entry serves the workspace."""

import shlex

import pytest

from ontobus.hosts.mcp_entries import serves_workspace

MARKED = {"ONTOBUS_HOST": "opencode"}


@pytest.fixture
def root(scratch_home, monkeypatch):
    (scratch_home / "project/nested/memory/ontology").mkdir(parents=True)
    (scratch_home / "link").symlink_to("project")
    monkeypatch.setenv("PROJECTS", str(scratch_home))
    return str(scratch_home / "project")


def forms(line, env):
    words = shlex.split(line)
    return [{"command": words[0], "args": words[1:], "env": env}, {"command": words, "environment": env}]


@pytest.mark.parametrize(
    ("line", "env"),
    [
        ("ontobus mcp", {}),
        ("/opt/bin/ontobus --workspace ~/project mcp --read-only", {}),
        ("python3.12 -P -m ontobus mcp --workspace=../link", {}),
        ("uvx --from ontobus==0.1.0 ontobus mcp --workspace ${PROJECTS}/project", {}),
        ("uvx ontobus@latest mcp --workspace {env:PROJECTS}/project", {}),
        ("uv run --with ontobus python -m ontobus mcp --workspace ${UNSET:-.}", {}),
        ("pipx run ontobus mcp", {"ONTOBUS_WORKSPACE": "${CLAUDE_PROJECT_DIR}"}),
        ("env ONTOBUS_WORKSPACE=~/project ontobus mcp", {"MEMORY_FILE_PATH": "unused.jsonl"}),
        ("bash -lc 'cd ~ && exec ontobus mcp --workspace project'", {}),
        ("uv --directory ~ run ontobus mcp --workspace project", {}),
        ("uv tool run --index https://example.org/simple ontobus[postgres] mcp", {}),
        ("python .venv/bin/ontobus mcp", {}),
        ("python -Pm ontobus mcp", {}),
        ("pypy3 -montobus mcp", {}),
        ("uvx ontobus==1.0 mcp", {}),
        ("./serve.sh", MARKED),
        ("sh -c 'cd $(git rev-parse --show-toplevel) && ontobus mcp'", MARKED),
    ],
)
def test_an_entry_that_serves_the_workspace(root, line, env):
    assert [serves_workspace(entry, root) for entry in forms(line, env)] == [True, True]


@pytest.mark.parametrize(
    ("line", "env"),
    [
        ("ontobus --as crm mcp", MARKED),
        ("ontobus mcp --as=crm", {}),
        ("ontobus mcp", {"ONTOBUS_SKILL": "crm"}),
        ("sh -c 'export ONTOBUS_SKILL=crm; ontobus mcp'", {}),
        ("ontobus mcp", {"MEMORY_FILE_PATH": "memory.jsonl"}),
        ("ontobus mcp --workspace ~/other", {"ONTOBUS_WORKSPACE": "~/project"}),
        ("ontobus mcp --work ~/other", {}),
        ("uv run --directory ~ ontobus mcp", {}),
        ("sh -c 'cd nested && ontobus mcp'", {}),
        ("ontobus run crm -- ontobus mcp", {}),
        ("uv run --with ontobus python server.py mcp", {}),
        ("python server.py -m ontobus mcp", {}),
        ("python -m pytest tests/ontobus mcp", {}),
        ("ssh elsewhere ontobus mcp", {}),
        ("./serve.sh", {}),
        ("./serve.sh --workspace ~/other", MARKED),
        ("sh -c 'cd $(mktemp -d) && ontobus mcp'", {}),
        ("uv --directory ~ run ontobus mcp", {}),
    ],
)
def test_an_entry_that_does_not(root, line, env):
    assert [serves_workspace(entry, root) for entry in forms(line, env)] == [False, False]


def test_the_working_folder_decides_where_none_is_named(root):
    entry = {"command": "ontobus", "args": ["mcp"]}
    assert serves_workspace(entry | {"cwd": "src"}, root)
    assert not serves_workspace(entry | {"cwd": "~"}, root)


@pytest.mark.parametrize("entry", [None, [], {}, {"command": 3, "env": []}, {"url": "x", "env": MARKED}])
def test_what_starts_no_program_serves_nothing(root, entry):
    assert not serves_workspace(entry, root)
