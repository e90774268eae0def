import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontobus.registry.access import resolve
from ontobus.support.workspace import Workspace


def contract(ws, name):
    return resolve(Workspace(ws.root), name).contract


def test_widening_gains_nothing_until_approved(ws, mail_to_post, cli):
    assert "poster now reads Note" in cli("approve")
    assert cli("check") == "no findings\n"
    ws.skill("poster", reads=["Note", "Person"])
    assert contract(ws, "poster").reads == ("Note",)
    assert "not approved: poster now reads Person [unapproved-contract]" in cli("check", code=1)
    assert cli("map", "--type", "Person", "--json")["readers"]["unapproved"] == ["poster"]
    assert "poster now reads Person" in cli("approve", "--dry-run")
    assert contract(ws, "poster").reads == ("Note",)
    cli("approve", "poster")
    assert contract(ws, "poster").reads == ("Note", "Person")


def test_the_lock_keeps_every_part_of_a_contract_and_is_stable(ws, cli):
    where = {"tag": {"$in": ["no", "1", 1.5, None, "🍐"]}}
    subscription = {"type": "Task", "where": where, "run": ["sh"], "start": "2026-01-01", "timeout": 0.00001}
    ws.skill("果", reads=["Task"], preconditions=["Task.due must exist"], subscribes=[subscription])
    cli("approve")
    first = (ws.root / "ontobus.lock").read_text()
    assert json.loads(first)["version"] == 1
    assert cli("approve", "--json")["findings"] == []
    assert (ws.root / "ontobus.lock").read_text() == first


def test_a_changed_handler_or_a_dropped_condition_needs_approval(ws, cli):
    def declare(program, conditions):
        ws.skill(
            "a", reads=["Task"], preconditions=conditions, subscribes=[{"type": "Task", "run": [program]}]
        )

    declare("true", ["Task.due must exist"])
    cli("approve")
    declare("false", ["Task.due must exist"])
    assert "a now handles Task with [false]" in cli("check", code=1)
    declare("true", [])
    assert "a drops the precondition" in cli("check", code=1)
    cli("approve")
    assert contract(ws, "a").preconditions == ()


def test_narrowing_needs_no_approval(ws, cli):
    ws.skill("a", reads=["*"], writes=["Task"])
    cli("approve")
    ws.skill("a", reads=["task"], writes=["Task.status"])
    assert "[stale-approval]" in cli("check")


def test_approving_one_skill_leaves_the_others_waiting(ws, mail_to_post, cli):
    assert "no rights until approved: contacts, digest, poster, triage" in cli("approve", "mail")
    assert contract(ws, "poster") is None


def test_approving_all_withdraws_the_gone_and_keeps_the_broken(ws, mail_to_post, cli):
    cli("approve")
    (ws.root / "skills/poster/SKILL.md").unlink()
    ws.skill("mail", reads=[1])
    assert cli("approve", "--json")["withdrawn"] == ["poster"]
    assert "can't be approved" in cli("approve", "mail", code=2)
    ws.skill("mail", writes=["Message"])
    assert contract(ws, "mail").writes == ("Message",)


def test_a_forbidden_flow_is_refused_even_one_skill_at_a_time(ws, mail_to_post, cli):
    ws.policy(forbid_flows=[{"from": "Message", "to": "poster"}])
    assert "Message -> triage -> Task -> digest -> Note -> poster" in cli("approve", code=3)
    assert not (ws.root / "ontobus.lock").exists()
    cli("approve", "triage", "poster")
    cli("approve", "digest", code=3)
    assert contract(ws, "digest") is None


def test_only_the_operator_approves(ws, mail_to_post, cli):
    cli("approve", "--as", "poster", code=3)
    ws.policy(anonymous="deny")
    cli("approve", code=3)
    assert not (ws.root / "ontobus.lock").exists()
    cli("approve", "--as", "operator")


@pytest.mark.parametrize("for_now", ["---\nontology: {}\n---\n", "---\nontology: [\n---\n", None])
def test_a_flow_is_judged_by_all_that_the_lock_would_let_a_skill_take_up_again(ws, cli, for_now):
    digest = ws.skill("digest", reads=["Task"], writes=["Note"])
    ws.skill("poster", reads=["Note"])
    ws.policy(forbid_flows=[{"from": "Message", "to": "poster"}])
    cli("approve")
    digest.write_text(for_now) if for_now else digest.unlink()
    ws.skill("triage", reads=["Message"], writes=["Task"])
    assert "Message -> triage -> Task -> digest -> Note -> poster" in cli("approve", "triage", code=3)


@pytest.mark.parametrize("where", ["{a: " * 60 + "1" + "}" * 60, "{? " + "k" * 1100 + ": 1}"])
def test_no_contract_can_make_the_lock_unreadable(ws, cli, where):
    contract = f"{{reads: [Task], subscribes: [{{type: Task, where: {where}}}]}}"
    ws.write("skills/odd/SKILL.md", f"---\nontology: {contract}\n---\n")
    assert "can't hold the contract of odd" in cli("approve", code=2)
    assert not (ws.root / "ontobus.lock").exists()


def test_approvals_made_at_once_are_all_kept(ws, mail_to_post):
    names = ["contacts", "digest", "mail", "poster", "triage"]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: ws.run("approve", name), names))
    assert [one["name"] for one in json.loads((ws.root / "ontobus.lock").read_text())["skills"]] == names
