"""Where `init --skill` installs the `ontology` skill, and which copies it replaces."""

import hashlib

import pytest

from ontobus.hosts.wiring import skill
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.record import Record
from ontobus.support.workspace import Workspace


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        ({}, ["skills"]),
        ({"ontobus.yaml": "skills: [~/theirs, 'plugins/*/skills', mine]"}, ["mine"]),
        ({".agents/skills/a/SKILL.md": ""}, [".agents/skills"]),
        ({"CLAUDE.md": ""}, [".claude/skills"]),
        ({"opencode.json": "{}"}, [".agents/skills"]),
        ({"opencode.json": "{}", "CLAUDE.md": ""}, [".claude/skills"]),
        ({"SOUL.md": "", "CLAUDE.md": ""}, [".claude/skills", "skills"]),
        ({"skills/a/SKILL.md": "", "CLAUDE.md": ""}, [".claude/skills", "skills"]),
    ],
)
def test_the_skill_goes_where_skills_are_looked_for(ws, files, folders):
    for path, content in files.items():
        ws.write(path, content)
    told = ws.run("init", "--skill").stdout
    found = [path.parents[1] for path in ws.root.glob("**/ontology/SKILL.md")]
    assert sorted(found) == [ws.root / folder for folder in folders]
    assert f"The `ontology` skill is in {folders[0]}/ontology" in told
    assert ws.json("init", "--skill", "--json")["written"] == []


def test_a_released_copy_is_replaced_without_force_or_backup(ws, monkeypatch):
    monkeypatch.setitem(skill._RELEASED, "SKILL.md", {hashlib.sha256(b"released\n").hexdigest()})
    file = ws.write("skills/ontology/SKILL.md", "released\r\n")
    edits = Edits(Workspace(ws.root), Record())
    skill.wire(edits, "openclaw", force=False)
    assert edits.written() == [file, file.parent / "scripts/ontology.py"] and not edits.findings


def test_anothers_skill_outside_the_workspace_is_named_and_kept(ws, scratch_home):
    script = ws.write(scratch_home / ".claude/skills/ontology/scripts/ontology.py", "# old\n")
    assert "outside the workspace" in ws.run("init", "--host", "claude-code", "--force").stderr
    assert script.read_text() == "# old\n" and (ws.root / ".claude/skills/ontology/SKILL.md").exists()
