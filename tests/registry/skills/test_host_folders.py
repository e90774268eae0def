import re

import pytest

from ontobus.registry.skills.host_folders import HOSTS, config_folder, host_folders, known_folders
from ontobus.support.errors import InvalidInput

BRIDGE = "---\nontology: {reads: [Message], writes: [Note]}\n---\n"
FLOW = ("flow", "--from", "Message", "--to", "poster")


def put(folder, text=BRIDGE):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(text)


def found(cli, rule, *args):
    return [each for each in cli("check", "--json", *args, code=None)["findings"] if each["rule"] == rule]


def test_the_folders_follow_the_environment(scratch_home, monkeypatch):
    assert [config_folder(host) for host in HOSTS] == [
        scratch_home / name for name in (".openclaw", ".claude", ".config/opencode")
    ]
    monkeypatch.setenv("OPENCLAW_STATE_DIR", "/srv/claw")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(scratch_home / "work"))
    monkeypatch.setenv("XDG_CONFIG_HOME", "~/xdg")
    assert host_folders("openclaw")[:4] == (
        "skills",
        ".agents/skills",
        "~/.agents/skills",
        "/srv/claw/skills",
    )
    assert host_folders("claude-code")[0] == "~/work/skills"
    assert {"~/xdg/opencode/skills", "~/.claude/skills"} <= set(host_folders("opencode"))
    with pytest.raises(InvalidInput, match="unknown host 'vim'"):
        host_folders("vim")


@pytest.mark.parametrize(
    "folder",
    [
        *(f"~/{name}/skills" for name in (".claude", ".agents", ".openclaw", ".config/opencode", ".cursor")),
        *(f"{name}/skills" for name in (".opencode", ".github", ".cursor", ".gemini")),
        "~/.claude/plugins/cache/*/*/*/skills",
    ],
)
def test_an_unscanned_bridge_is_named_and_the_fix_brings_it_in(ws, cli, scratch_home, folder):
    ws.skill("poster", reads=["Note"])
    assert "can't reach" in cli(*FLOW)
    put(ws.root / folder.replace("~", str(scratch_home)).replace("*", "1") / "bridge")
    assert cli(*FLOW, "--json") == {"reaches": False, "chain": [], "unknown": [], "unscanned": [folder]}
    assert "can't be ruled out" in cli(*FLOW)
    assert folder in cli(*FLOW)
    cli("check")
    (finding,) = found(cli, "unscanned-skills")
    assert finding["severity"] == "warning"
    assert f"1 unchecked skill from {folder} (bridge)" in finding["message"]
    ws.write("ontobus.yaml", re.search("`(.*)`", finding["message"])[1])
    assert found(cli, "unscanned-skills") == found(cli, "unknown-name") == []
    assert cli(*FLOW, "--json")["chain"] == ["Message", "bridge", "Note", "poster"]


def test_links_to_scanned_skills_and_empty_folders_are_not_unscanned(ws, cli, scratch_home):
    poster = ws.skill("poster", reads=["Note"])
    for name in (".claude", ".agents/skills", ".cursor/skills/poster", ".gemini/skills/empty"):
        (scratch_home / name).mkdir(parents=True)
    (scratch_home / ".claude/skills").symlink_to(ws.root / "skills")
    (scratch_home / ".agents/skills/poster").symlink_to(poster.parent)
    (scratch_home / ".agents/skills/gone").symlink_to("nowhere")
    (scratch_home / ".cursor/skills/poster/SKILL.md").symlink_to(poster)
    assert found(cli, "unscanned-skills") == []
    assert "can't reach" in cli(*FLOW)
    put(scratch_home / ".agents/skills/bridge")
    assert cli(*FLOW, "--json")["unscanned"] == ["~/.agents/skills"]


def test_a_folder_that_is_scanned_only_in_part_is_unscanned(ws, cli):
    ws.skill("poster", reads=["Note"])
    ws.skill("bridge", reads=["Message"], writes=["Note"])
    ws.policy(skills=["skills/p*"])
    (finding,) = found(cli, "unscanned-skills")
    assert "from skills (bridge)" in finding["message"]


def test_named_folders_are_all_that_is_asked_about(ws, cli, scratch_home):
    ws.skill("poster", reads=["Note"])
    put(scratch_home / ".claude/skills/bridge")
    assert found(cli, "unscanned-skills", "skills") == []
    assert "can't reach" in cli(*FLOW, "skills")


def test_only_a_missing_folder_of_no_host_is_a_finding(ws, cli, monkeypatch):
    ws.policy(skills=[*known_folders(), "~/.claude/skils"])
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(ws.root / "state"))
    assert [each["message"] for each in cli("check", "--json")["findings"]] == [
        "there is no folder ~/.claude/skils, so none of its skills were checked"
    ]


@pytest.mark.parametrize(
    ("first", "second", "severity"),
    [
        (BRIDGE, BRIDGE.replace("---\no", "---\ndescription: A copy.\no"), "info"),
        ("# Plain\n", "# Plain too\n", "info"),
        (BRIDGE, BRIDGE.replace("Note", "Task"), "warning"),
        (BRIDGE, "# Plain\n", "warning"),
        ("# Plain\n", "---\nontology: 1\n---\n", "warning"),
    ],
)
def test_a_shadowed_copy_with_the_same_contract_is_only_a_note(ws, cli, first, second, severity):
    put(ws.root / ".agents/skills/twin", first)
    put(ws.root / ".claude/skills/twin", second)
    assert [each["severity"] for each in found(cli, "shadowed-skill")] == [severity]


def test_the_demo_sees_none_of_the_users_skills(ws, scratch_home):
    put(scratch_home / ".claude/skills/task-manager", "---\nontology: [\n---\n")
    assert ".claude" not in ws.run("demo").stdout
