import pytest

from ontobus.registry.access import resolve
from ontobus.support.workspace import Workspace
from tests.registry.diff.test_diff import changes, commit

PLAIN = "---\ndescription: Keeps notes with ontobus.\n---\n"
NOTE = ("create", "--type", "Note", "--props", '{"content": "Hello"}')


@pytest.fixture
def plain(ws):
    ws.write("skills/plain/SKILL.md", PLAIN)
    ws.skill("narrow", reads=["Task"])
    ws.policy(no_contract="observe", deny={"*": ["Credential"]})


def is_bound(ws, name):
    return resolve(Workspace(ws.root), name).is_bound


def test_it_works_and_is_recorded_while_contracts_and_deny_hold(ws, plain, cli):
    cli(*NOTE, "--as", "plain")
    assert "narrow may not write Note" in cli(*NOTE, "--as", "narrow", code=3)
    assert "the policy denies it" in cli("list", "--type", "Credential", "--as", "plain", code=3)
    (use,) = cli("audit", "--skill", "plain", "--json", code=None)["skills"]
    assert [(right["right"], right["status"]) for right in use["rights"]] == [("Note", "undeclared")]
    assert cli("map", "--type", "Note", "--json")["writers"]["observed"] == ["plain"]
    assert cli("suggest", "plain", "--write", "--json")["notes"][-1].startswith("this is now the contract")
    cli("list", "--type", "Task", "--as", "plain", code=3)


def test_the_default_refuses_and_a_wrong_word_is_an_error(ws, plain, cli):
    ws.policy()
    assert "no_contract" not in cli(*NOTE, "--as", "plain", code=3)
    assert (is_bound(ws, "plain"), is_bound(ws, "narrow")) == (False, True)
    ws.policy(no_contract="allow")
    assert "no_contract" in cli(*NOTE, code=3)


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("skills/odd", "---\nontology: {reads: [1]}\n---\n", "it is broken"),
        ("skills/odd", "---\nontolgy: {reads: [Task]}\n---\n", "seems misplaced, at skills/odd/SKILL.md:2"),
        ("skills/odd", "# Odd\n\nontology:\n  reads: [Task]\n", "seems misplaced, at skills/odd/SKILL.md:3"),
        ("skills/narrow/extra/odd", PLAIN, "it lies inside the folder of narrow"),
    ],
)
def test_what_it_never_covers(ws, plain, cli, settle, path, text, reason):
    ws.write(f"{path}/SKILL.md", text)
    settle()
    for _ in ("scanned", "cached"):
        refusal = cli(*NOTE, "--as", "odd", code=3)
        assert "`no_contract: observe` doesn't cover it" in refusal
        assert reason in refusal
    ws.policy()
    assert is_bound(ws, "odd")


def test_a_skill_inside_a_plain_one_is_covered_unless_that_one_is_broken(ws, plain, cli):
    ws.write("skills/plain/inner/SKILL.md", PLAIN)
    cli(*NOTE, "--as", "inner")
    ws.write("skills/plain/SKILL.md", "---\nontology: 1\n---\n")
    assert "inside the folder of plain" in cli(*NOTE, "--as", "inner", code=3)


def test_nor_a_sealed_skill_or_one_that_shadows_a_contract(ws, plain, cli):
    ws.policy(no_contract="observe", sealed=["plain"])
    access = resolve(Workspace(ws.root), "plain")
    assert not access.observed
    assert access.why_powerless().endswith("because it is sealed")
    ws.policy(no_contract="observe")
    ws.write(".claude/skills/plain/SKILL.md", "---\nontology: {reads: [Task]}\n---\n")
    assert "namesake at .claude/skills/plain/SKILL.md" in cli(*NOTE, "--as", "plain", code=3)


@pytest.mark.parametrize("name", ["narrow", "renamed"])
def test_dropping_an_approved_contract_gains_nothing_until_approve_says_so(ws, plain, cli, name):
    assert "these need no approval: plain" in cli("approve")
    cli(*NOTE, "--as", "plain")
    ws.write("skills/narrow/SKILL.md", f"---\nname: {name}\n---\n")
    assert "it is in the lock" in cli(*NOTE, "--as", name, code=3)
    assert f"{name} leaves the lock with no contract" in cli("approve")
    cli(*NOTE, "--as", name)


def test_hundreds_of_them_add_one_finding_and_no_flow_is_safe(ws, cli):
    for number in range(300):
        ws.write(f"skills/plain{number}/SKILL.md", PLAIN)
    ws.skill("poster")
    ws.policy(no_contract="observe", forbid_flows=[{"from": "Message", "to": "poster"}])
    assert [each["rule"] for each in cli("check", "--json")["findings"]] == ["unproven-flow"]
    assert "can't be ruled out" in cli("flow", "--from", "Message", "--to", "poster")
    assert len(cli("flow", "--from", "Message", "--to", "poster", "--json")["unknown"]) == 300


def test_nothing_is_delivered_to_them(ws, plain, cli):
    cli("create", "--type", "Task", "--props", '{"title": "One", "status": "open"}')
    assert len(ws.json("inbox", "--as", "narrow")) == 1
    assert ws.json("inbox", "--as", "plain") == []
    before = ws.log.read_bytes()
    watched = ws.run("watch", "--once")
    assert "plain" not in watched.stdout + watched.stderr
    assert ws.log.read_bytes() == before


def test_diff_reports_turning_it_on_and_each_skill_that_comes_under_it(ws, cli):
    ws.skill("narrow")
    commit(ws.root)
    ws.policy(no_contract="observe")
    assert changes(cli, 1) == [
        ("loosened-policy", "skills with no contract are now observed, under `no_contract: observe`")
    ]
    commit(ws.root)
    ws.write("skills/narrow/SKILL.md", PLAIN)
    assert changes(cli, 1) == [
        ("loosened-policy", "narrow is now observed for want of a contract, under `no_contract: observe`")
    ]
    ws.policy()
    assert changes(cli, 0) == []
