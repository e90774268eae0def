"""`forbid_flows` within one conversation."""

import pytest

from tests.hosts.replay import Denied

pytestmark = pytest.mark.usefixtures("hooks_in_process")

RULE = "forbid_flows: [{from: message, to: poster, except_via: [mail]}]"
UPDATE = """ontobus update --id m1 --props '{"seen": true}'"""
ENSURE = """ontobus ensure --type Message --match '{"subject": "s"}'"""


@pytest.mark.parametrize(
    "command",
    ["ontobus list", "ontobus search private", "ontobus history --id m1", "ontobus export", UPDATE, ENSURE],
)
def test_whatever_shows_the_type_bars_the_skill(claude, command):
    claude.ws.run("update", "--id", "m1", "--props", {"subject": "s"})
    claude.add_to_policy(RULE)
    agent = claude.conversation()
    agent.activate("mail")
    assert "private" in agent.run(command)
    with pytest.raises(Denied):
        agent.activate("poster")
    assert agent.acts_as() == "mail"


def test_the_skill_is_barred_by_name_and_by_script_too_and_audited(claude):
    claude.ws.write("skills/poster/post.sh", "echo posted")
    agent = claude.conversation()
    agent.run("ontobus get --id m1")
    claude.add_to_policy(RULE)
    for command in ("ontobus --as poster list --type Note", "ontobus run poster -- true"):
        assert "new conversation" in agent.run(command, code=3)
    with pytest.raises(Denied):
        agent.run("sh skills/poster/post.sh")
    (refusal,) = claude.ws.json("audit", "--json")["refusals"]
    assert (refusal["skill"], refusal["reason"], refusal["times"]) == ("poster", "flow", 3)
    assert "start after message was read" in claude.ws.run("audit").stdout


def test_after_the_skill_the_type_is_refused_or_left_out(claude):
    claude.ws.run("update", "--id", "m1", "--props", {"subject": "s"})
    claude.add_to_policy(RULE)
    agent = claude.conversation()
    agent.activate("poster")
    agent.turn()
    for command in (
        "ontobus get --id m1",
        "ontobus --as mail list --type Message",
        "ontobus history --id m1",
    ):
        assert "new conversation" in agent.run(command, code=3)
    for command in ("ontobus list", "ontobus search private", "ontobus export", UPDATE, ENSURE):
        output = agent.run(command)
        assert "private" not in output and "left out" in output
    reasons = {
        (one["action"], one["type"], one["reason"]) for one in claude.ws.json("audit", "--json")["refusals"]
    }
    assert reasons == {("read", "Message", "flow")}
    agent.activate("poster")


def test_other_work_bars_nothing(claude):
    claude.add_to_policy(RULE)
    agent = claude.conversation()
    agent.activate("notes")
    agent.run("ontobus list")
    agent.run("ontobus get --id m1", code=3)
    agent.activate("poster")
    assert agent.acts_as() == "poster"


def test_a_rule_may_name_any_type_and_a_skill_that_is_not_scanned(claude):
    claude.add_to_policy("forbid_flows: [{from: '*', to: bundled}]")
    first, second = claude.conversation(), claude.conversation()
    first.run("ontobus list --type Note")
    with pytest.raises(Denied):
        first.activate("plugin:bundled")
    second.activate("bundled")
    second.run("ontobus list --type Note", code=3)


def test_of_two_calls_at_once_only_one_comes_first(claude):
    claude.add_to_policy(RULE)
    for _ in range(3):
        agent = claude.conversation()
        racing = [
            agent.start(f"ontobus {words}") for words in ("get --id m1", "--as poster list --type Note")
        ]
        for process in racing:
            process.communicate(timeout=120)
        assert sorted(process.returncode for process in racing) == [0, 3]


def test_property_and_row_rights_hold_for_the_active_skill(claude):
    claude.ws.skill("mail", reads=["Message.subject"], read_where={"Message": {"box": "work"}})
    claude.ws.run(
        "create", "--type", "Message", "--props", {"subject": "Plan", "box": "work", "content": "private"}
    )
    agent = claude.conversation()
    agent.activate("mail")
    for command in ("ontobus list", "ontobus inbox", "ontobus export --format mcp"):
        shown = agent.run(command)
        assert "Plan" in shown and "private" not in shown and "m1" not in shown
    assert "outside its read_where" in agent.run("ontobus get --id m1", code=3)
