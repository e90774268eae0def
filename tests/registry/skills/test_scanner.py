import os
import shutil

import pytest

from ontobus.graph.schema import STARTER_SCHEMA, load_schema
from ontobus.registry.checks.schema_types import load_vocabulary
from ontobus.registry.skills.registry import load_registry
from ontobus.support.workspace import Workspace


def scanned(ws):
    registry = load_registry(Workspace(ws.root))
    return [skill.path for skill in registry.skills], [(f.rule, f.path) for f in registry.findings]


def test_dependencies_and_virtual_environments_are_skipped(ws):
    ws.skill("venv")
    ws.write("skills/venv/env/pyvenv.cfg", "")
    for folder in (".git/x", "node_modules/x", ".venv/x", "env/lib/x", "venv/lib/x"):
        ws.write(f"skills/venv/{folder}/SKILL.md", "# Not ours\n")
    assert scanned(ws) == (["skills/venv/SKILL.md"], [])


def test_links_are_followed_once_and_loops_end(ws):
    ws.skill("real")
    ws.write("vendor/linked/SKILL.md", "# Linked\n")
    ws.write("unrelated/SKILL.md", "# Reached only by a loop\n")
    ws.write(".claude/settings.json", "{}")
    links = {
        "skills/alias": "real",
        "skills/linked": "../vendor/linked",
        "skills/real/up": "../..",
        "skills/real/here": ".",
        "skills/itself": "itself",
        ".claude/skills": "../skills",
    }
    for link, target in links.items():
        (ws.root / link).symlink_to(target)
    assert scanned(ws) == (["skills/linked/SKILL.md", "skills/real/SKILL.md"], [])


@pytest.mark.parametrize(
    "make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("gone"), lambda path: path.symlink_to(path)]
)
def test_a_skill_file_that_is_no_file_is_a_finding_and_stops_nothing(ws, make):
    ws.skill("good")
    (ws.root / "skills/bad").mkdir()
    make(ws.root / "skills/bad/SKILL.md")
    paths, findings = scanned(ws)
    assert paths == ["skills/bad/SKILL.md", "skills/good/SKILL.md"]
    assert findings == [("unreadable-file", "skills/bad/SKILL.md")]


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
@pytest.mark.parametrize("path", ["skills/private", "skills/private/SKILL.md"])
def test_what_may_not_be_read_is_a_finding(ws, path):
    ws.skill("private")
    (ws.root / path).chmod(0)
    findings = scanned(ws)[1]
    (ws.root / path).chmod(0o700)
    assert findings == [("unreadable-file", path)]


def test_an_edit_that_keeps_size_and_time_is_noticed(ws):
    file = ws.skill("a", reads=["Task"])
    before = file.stat()
    load_registry(Workspace(ws.root))
    ws.skill("a", reads=["Note"])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_registry(Workspace(ws.root)).skills[0].contract.reads == ("Note",)


def test_scanning_never_makes_a_workspace(tmp_path):
    (tmp_path / "skills/a").mkdir(parents=True)
    (tmp_path / "skills/a/SKILL.md").write_text("# A\n")
    assert len(load_registry(Workspace(tmp_path)).skills) == 1
    assert os.listdir(tmp_path) == ["skills"]


def test_a_remembered_listing_gives_way_to_added_and_removed_skills(ws, settle):
    gone = ws.skill("a")
    (ws.root / "skills/later").symlink_to("../vendor")
    settle()
    assert scanned(ws) == scanned(ws) == (["skills/a/SKILL.md"], [])
    ws.write("skills/a/inner/SKILL.md", "# Inner\n")
    ws.write("vendor/SKILL.md", "# Linked\n")
    gone.unlink()
    assert scanned(ws) == (["skills/a/inner/SKILL.md", "skills/later/SKILL.md"], [])


@pytest.mark.parametrize("schema", [None, "", STARTER_SCHEMA])
def test_tidy_contracts_and_the_built_in_types_are_checked_without_pydantic(ws, schema):
    subscription = {"type": "Task", "events": ["updated"], "where": {"status": "done"}}
    ws.skill("a", reads=["Task"], writes=["Task"], subscribes=[subscription])
    ws.write("ontobus.yaml", 'deny: {"*": [Credential]}\n')
    ws.run("approve")
    shutil.rmtree(Workspace(ws.root).derived, ignore_errors=True)
    if schema is not None:
        ws.schema(schema)
    assert "pydantic" not in ws.run("check", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    workspace = Workspace(ws.root)
    assert load_vocabulary(workspace) == (list(load_schema(workspace).type_names), None)
