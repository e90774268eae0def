import os

import pytest

from ontobus.bus.sealing.sandbox import confinement
from ontobus.registry.access import all_access, resolve
from ontobus.registry.access.access import LARGE_WORKSPACE_PATHS
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import Workspace
from tests.helpers import Folder
from tests.registry.diff.test_diff import changes, commit

PLUGINS = "~/.claude/plugins/cache/*/*/*/skills"


def put(folder, reads="Task"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "SKILL.md").write_text(f"---\nontology: {{reads: [{reads}]}}\n---\n")


def paths(cli):
    return [skill["path"].removesuffix("/SKILL.md") for skill in cli("scan", "--json")["skills"]]


@pytest.fixture
def plugin(scratch_home):
    return scratch_home / ".claude/plugins/cache/market/tools"


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("p/*/skills", ["p/a1/skills/x", "p/b2/skills/y"]),
        ("./p/?1/skills/", ["p/a1/skills/x"]),
        ("p/[b-z]*", ["p/b2/deep/skills/z", "p/b2/skills/y"]),
        ("**/skills", ["p/a1/skills/x", "p/b2/skills/y", "p/b2/deep/skills/z"]),
        ("p/.*/skills", ["p/.hidden/skills/h"]),
        ("nowhere/*/skills", []),
    ],
)
def test_what_a_glob_matches(ws, cli, entry, expected):
    for folder in (
        "a1/skills/x",
        "b2/skills/y",
        "b2/deep/skills/z",
        ".hidden/skills/h",
        "node_modules/skills/n",
    ):
        put(ws.root / "p" / folder)
    ws.write("p/README.md", "")
    ws.write("p/other/skills", "A file.")
    (ws.root / "p/b2/deep/loop").symlink_to("..")
    ws.policy(skills=[entry], ignore=["no-writer"])
    assert paths(cli) == expected
    assert cli("check", "--json")["findings"] == []


@pytest.mark.parametrize("name", ["set[1]", "set*", "set?"])
def test_an_existing_folder_is_taken_by_its_literal_name(ws, cli, name):
    put(ws.root / name / "mine")
    put(ws.root / "set1/other")
    ws.policy(skills=[name])
    assert paths(cli) == [f"{name}/mine"]


def test_the_paths_of_the_workspace_and_of_home_hold_no_wildcards(tmp_path):
    ws, home = Folder(tmp_path / "w[1]"), tmp_path / "h[1]"
    for folder in ("w[1]/p/a", "w1/p/b", "h[1]/p/c", "h1/p/d"):
        put(tmp_path / folder)
    ws.policy(skills=["p/*", "~/p/*"])
    assert [skill["name"] for skill in ws.json("scan", "--json", env={"HOME": str(home)})["skills"]] == [
        "a",
        "c",
    ]


def test_the_newest_version_of_a_plugin_comes_first(ws, cli, plugin):
    versions = ["2.0.0", "2.0.0-rc.10", "2.0.0-rc.9", "1.10.0", "1.9.0"]
    for version in versions:
        put(plugin / version / "skills/lint")
    ws.policy(skills=[PLUGINS])
    assert [path.split("/")[-3] for path in paths(cli)] == versions
    assert {finding["severity"] for finding in cli("scan", "--json")["findings"]} == {"info"}
    (plugin / "2.0.0/.orphaned_at").touch()
    assert [path.split("/")[-3] for path in paths(cli)] == [*versions[1:], "2.0.0"]


def test_versions_named_by_commit_go_by_time(ws, cli, plugin):
    versions = ["b0b0b0b0b0b0", "123456789012", "ffffffffffff"]
    for age, version in enumerate(versions):
        put(plugin / version / "skills/lint")
        os.utime(plugin / version, (1000 - age, 1000 - age))
    ws.policy(skills=[PLUGINS])
    assert [path.split("/")[-3] for path in paths(cli)] == versions


@pytest.mark.parametrize("crowd", [0, LARGE_WORKSPACE_PATHS])
def test_cached_answers_notice_new_matches_and_new_folders(ws, settle, crowd):
    for number in range(crowd):
        ws.write(f"skills/plain{number}/SKILL.md", "# Plain\n")
    ws.policy(skills=["skills", "later/skills", "cache/*/*/skills"])
    workspace = Workspace(ws.root)

    def reads():
        settle()
        return {access.skill: access.contract.reads for access in all_access(workspace) if access.contract}

    def lint():
        settle()
        return resolve(workspace, "lint").contract.reads

    assert reads() == {}
    put(ws.root / "cache/tools/1.0/skills/lint")
    assert (reads(), lint()) == ({"lint": ("Task",)}, ("Task",))
    (ws.root / "cache/tools/1.1").mkdir()
    assert (reads(), lint()) == ({"lint": ("Task",)}, ("Task",))
    put(ws.root / "cache/tools/1.1/skills/lint", "Note")
    assert (reads(), lint()) == ({"lint": ("Note",)}, ("Note",))
    ws.write("cache/tools/1.1/.orphaned_at", "")
    assert (reads(), lint()) == ({"lint": ("Task",)}, ("Task",))
    put(ws.root / "later/skills/lint", "Person")
    assert (reads(), lint()) == ({"lint": ("Person",)}, ("Person",))


def test_one_user_does_not_get_the_cached_skill_of_another(ws, settle, tmp_path):
    ws.policy(skills=["~/skills"])
    put(ws.root / "ann/skills/mine", "Task")
    put(ws.root / "bob/skills/mine", "Note")
    settle()
    for user, code in (("ann", 0), ("bob", 3)):
        ws.run("list", "--type", "Task", "--as", "mine", env={"HOME": str(ws.root / user)}, code=code)


@pytest.mark.parametrize("entry", ["p/*/skills", "../work*/p/*/skills"])
def test_diff_matches_a_glob_as_it_was(ws, cli, plugin, entry):
    put(plugin / "1.0.0/skills/lint")
    put(ws.root / "p/a/skills/x")
    ws.policy(skills=[entry, PLUGINS, "~/.agents/skills"])
    cli("approve")
    commit(ws.root)
    assert changes(cli, 0) == []
    put(ws.root / "p/a/skills/x", "Task, Note")
    put(ws.root / "p/b/skills/y")
    assert changes(cli, 1) == [("widened-rights", "x now reads Note"), ("widened-rights", "y now reads Task")]


def test_diff_sees_a_match_that_is_gone(ws, cli):
    put(ws.root / "p/a/skills/x")
    ws.policy(skills=["p/*/skills"])
    commit(ws.root)
    (ws.root / "p/a").rename(ws.root / "attic")
    assert changes(cli, 0) == [("narrowed-rights", "x no longer reads Task")]


def test_a_sealed_skill_sees_the_matches_and_can_make_none(ws, plugin):
    put(plugin / "1.0.0/skills/lint")
    workspace = Workspace(ws.root)

    def mounts(folder):
        ws.policy(skills=[PLUGINS, "pkg-*/skills"], sealed={"lint": {"write": [folder]}})
        return confinement(workspace, resolve(workspace, "lint")).mounts

    for folder in ("out", "pkg-new/out", "~/.claude/plugins/cache/market/tools/1.0.0/out"):
        assert mounts(folder).shows(plugin / "1.0.0/skills/lint")
    for folder in ("pkg-new", "pkg-new/skills/x", "~/.claude/plugins/cache/other"):
        with pytest.raises(InvalidInput, match="overlaps a place where skills are looked for"):
            mounts(folder)
    (ws.root / "pkg-link").symlink_to("out/later")
    with pytest.raises(InvalidInput, match="overlaps a place where skills are looked for"):
        mounts("out")
