"""The rules of who is acting, which are the same in every host."""

import json
import shutil
from pathlib import Path

import pytest

from tests.helpers import require
from tests.hosts.replay import WHO, Denied

pytestmark = pytest.mark.usefixtures("hooks_in_process")

NOTE = """--type Note --props '{"content": "x"}'"""
CONTRACT = "---\nname: {}\ndescription: d\nontology: {{reads: [{}], writes: [Note]}}\n---\n"


def test_an_active_skill_is_pinned(claude):
    claude.ws.write("use.py", "import ontobus, sys\nontobus.connect(*sys.argv[1:]).query('Message')")
    agent = claude.conversation()
    agent.activate("notes")
    for command in (
        "ontobus --as mail list",
        "ontobus --as ontology list",
        "ontobus --as operator list",
        "ontobus --as operator audit",
        "ONTOBUS_SKILL=mail ontobus list",
        "ontobus run mail -- true",
        "ontobus --as mail run notes -- true",
        "ontobus --as mail schema",
        "ontobus --as mail mcp",
        "ontobus status --skill mail",
        "python */ontology/scripts/ontology.py get --id m1",
        "ontobus run notes -- ontobus --as mail list",
    ):
        agent.run(command.replace("*/ontology", str(next(claude.ws.root.glob("**/skills/ontology")))), code=3)
    for arguments in ("", "mail", "operator"):
        assert "ContractViolation" in agent.run(f"python use.py {arguments} 2>&1 | tail -n 3")
    for itself in ("notes", "skills/notes"):
        assert agent.run(f"ontobus --as {itself} list") == "[]\n"
    refusals = claude.ws.json("audit", "--json")["refusals"]
    assert {one["level"] for one in refusals} == {"hosted"}


def test_with_no_skill_active_a_call_may_name_one_but_not_the_operator(claude):
    agent = claude.conversation()
    agent.run(f"ontobus --as notes create {NOTE} --id a && ontobus run mail -- ontobus create {NOTE} --id b")
    steps = [claude.ws.json("why", "--id", id, "--json")["steps"][0] for id in "ab"]
    assert [(step["by"], step["level"]) for step in steps] == [("notes", "hosted"), ("mail", "hosted")]
    agent.run("ontobus run notes -- ontobus --as mail list", code=3)
    agent.run("ontobus --as operator list", code=3)


def test_only_a_skill_with_a_contract_displaces_one_that_has_one(claude):
    agent = claude.conversation()
    agent.activate("plain")
    agent.activate("ontology")
    assert agent.acts_as() == "plain"
    agent.run("ontobus list --type Note")
    for skill in ("notes", "plain", "ontology", "one-of-the-hosts-own", "operator"):
        agent.activate(skill)
    assert agent.acts_as() == "notes"
    (plain,) = claude.ws.json("audit", "--skill", "plain", "--json")["skills"]
    assert {(right["key"], right["right"]) for right in plain["rights"]} == {
        ("reads", "Note"),
        ("writes", "Note"),
    }


def test_a_broken_contract_is_not_taken_for_none(claude):
    claude.ws.write("skills/broken/SKILL.md", CONTRACT.format("broken", "Note").replace("[Note]", "[", 1))
    agent = claude.conversation()
    agent.activate("mail")
    agent.activate("broken")
    assert "broken" in agent.run("ontobus get --id m1", code=3)


def test_a_plugins_skill_is_found_by_its_plugin(claude):
    cache = Path.home() / ".claude/plugins/cache/market"
    for plugin, name, reads in (("a", "own", "Note"), ("b", "mail", "Task"), ("c", "notes", "Note")):
        file = cache / plugin / "1.0.0/skills" / name / "SKILL.md"
        file.parent.mkdir(parents=True)
        file.write_text(CONTRACT.format(name, reads))
    shutil.copy(claude.ws.root / "skills/notes/SKILL.md", file)
    agent = claude.conversation()
    agent.activate("a:own")
    assert agent.acts_as() == "own"
    agent.activate("c:notes")
    assert agent.acts_as() == "notes"
    agent.activate("b:mail")
    assert "shadowed" in agent.run("ontobus get --id m1", code=3)


def test_a_contract_outside_the_scanned_folders_is_not_escaped(openclaw):
    agent = openclaw.conversation()
    agent.use_file(openclaw.ws.write("extra/free/SKILL.md", "---\nname: free\ndescription: d\n---\n"))
    assert agent.acts_as() == "ontology"
    agent.use_file(openclaw.ws.write("extra/held/SKILL.md", CONTRACT.format("held", "Note")))
    assert "unknown skill" in agent.run("ontobus get --id m1", code=3)


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("a.py", "import ontobus\nontobus.connect().create('Note', {'content': 'x'}, id='n')", "python {}"),
        ("a.sh", f"cd /\nontobus create {NOTE} --id n\ntrue", "bash -e {}"),
        ("a", f"#!/bin/sh\npython skills/mail/inner.py create {NOTE} --id n\ntrue", "{}"),
    ],
    ids=["python", "shell", "through another skill's"],
)
def test_with_no_skill_active_a_skills_script_acts_as_that_skill(claude, name, text, command):
    claude.ws.write(f"skills/notes/scripts/{name}", text).chmod(0o755)
    claude.ws.write(
        "skills/mail/inner.py", "import subprocess, sys\nsubprocess.run(['ontobus', *sys.argv[1:]])"
    )
    agent = claude.conversation()
    agent.run(command.format(f"skills/notes/scripts/{name}"))
    assert claude.ws.json("history", "--id", "n")[0]["by"] == "notes"
    claude.ws.run("delete", "--id", "n")
    agent.activate("poster")
    agent.run(command.format(f"skills/notes/scripts/{name}"))
    assert claude.ws.json("history", "--id", "n")[-1]["by"] == "poster"


def test_a_script_that_names_its_own_skill_says_which_to_activate(claude):
    claude.ws.write("skills/mail/read.py", "import ontobus\nontobus.connect(__file__).query('Message')")
    agent = claude.conversation()
    agent.activate("notes")
    refusal = agent.run("python skills/mail/read.py 2>&1 | tail -n 2")
    assert "notes is the active skill, so this call can't act as mail, whose script it is" in refusal
    assert "activate that skill" in refusal
    assert "name no skill" in agent.run("ontobus --as mail list", code=3)
    agent.activate("mail")
    agent.run("python skills/mail/read.py")


def test_a_file_in_a_skill_is_not_its_script(claude):
    plan = [{"op": "create", "type": "Note", "id": "n", "properties": {"content": "x"}}]
    claude.ws.write("skills/notes/plan.json", json.dumps(plan))
    claude.conversation().run("ontobus plan skills/notes/plan.json")
    assert claude.ws.json("history", "--id", "n")[0]["by"] == "ontology"


FOR_CHAT = (
    "doctor",
    "validate",
    "audit",
    "why --id m1",
    "status --skill mail",
    "retry --skill mail",
    "watch --once --skill mail",
)
NEW_TYPE = """schema-append --data '{"types": {"Recipe": {}}}'"""


def test_a_user_who_only_chats_gets_some_of_the_operators_commands(claude):
    claude.ws.schema("types: {}")
    agent = claude.conversation()
    for command in (*FOR_CHAT, NEW_TYPE):
        assert "operator's alone" not in agent.run(f"ontobus {command} || [ $? = 1 ]")
    for command in (
        "doctor --repair",
        "approve",
        "init --host claude-code --remove",
        "report --out r.html",
        f"{NEW_TYPE} -s x.yaml",
    ):
        assert "in a terminal" in agent.run(f"ontobus {command}", code=3)
    line = agent.run("ontobus --as ontology purge --id m1", code=3).partition("in a terminal: ")[2]
    assert line == f"ontobus --as operator --workspace {claude.ws.root} purge --id m1\n"
    claude.ws.run("approve")
    agent.run(f"ontobus {NEW_TYPE}", code=3)


@pytest.mark.parametrize(
    "limit", ["deny: {'*': [Credential]}", "contracts: {ontology: {reads: [Note]}}", None]
)
def test_those_commands_end_where_the_chat_is_narrowed_or_a_skill_is_active(claude, limit):
    claude.add_to_policy(limit or "")
    agent = claude.conversation()
    if not limit:
        agent.activate("notes")
    for command in (*FOR_CHAT, NEW_TYPE):
        agent.run(f"ontobus {command}", code=3)


def test_handlers_keep_their_own_identities(claude):
    handler = "import ontobus\ndef on(event, tx):\n    ontobus.connect().create('Idea', id='t')"
    claude.ws.skill(
        "worker", reads=["Message"], writes=["Idea"], subscribes=[{"type": "Message", "handler": "h.py:on"}]
    )
    claude.ws.write("skills/worker/h.py", handler)
    claude.conversation().run("ontobus watch --once")
    made = claude.ws.json("why", "--id", "t", "--json")["steps"][0]
    assert (made["by"], made["level"]) == ("worker", "cooperative")


def test_a_sealed_skills_script_runs_only_in_its_sandbox(claude):
    require(shutil.which("bwrap"), "bubblewrap is not installed")
    claude.add_to_policy("sealed: [mail]\nforbid_flows: [{from: Message, to: poster}]")
    claude.ws.write("skills/mail/read.sh", "ontobus get --id m1")
    agent = claude.conversation()
    with pytest.raises(Denied, match="ontobus run mail --"):
        agent.run("sh skills/mail/read.sh")
    assert "private" in agent.run("ontobus run mail -- sh skills/mail/read.sh")
    with pytest.raises(Denied):
        agent.activate("poster")


def test_a_sealed_log_counts_as_read_in_the_conversation(claude):
    require(shutil.which("bwrap"), "bubblewrap is not installed")
    claude.add_to_policy("sealed: {mail: {log: true}}\nforbid_flows: [{from: Message, to: poster}]")
    line = '{"op": "update", "id": "m1", "properties": {"seen": true}}'
    claude.ws.write("skills/mail/read.sh", f"L=memory/ontology/graph.jsonl; cat $L; echo '{line}' >> $L")
    agent = claude.conversation()
    assert "private" in agent.run("ontobus run mail -- sh skills/mail/read.sh")
    assert claude.ws.json("history", "--id", "m1")[-1]["level"] == "sealed"
    with pytest.raises(Denied):
        agent.activate("poster")
    with pytest.raises(Denied):
        agent.run("cat memory/ontology/.sealed/mail.jsonl")


def test_a_program_acts_as_itself_and_a_sealed_one_is_not_started_directly(claude):
    claude.ws.write("jobs/sync.sh", f"ontobus create {NOTE} --id n")
    claude.ws.write("jobs/held.sh", "true")
    programs = "programs: {sync: jobs/sync.sh, held: jobs/held.sh}"
    claude.add_to_policy(f"{programs}\nobserve: [sync]\nsealed: [held]")
    agent = claude.conversation()
    agent.activate("sync")
    assert agent.acts_as() == "ontology"
    agent.run("sh jobs/sync.sh")
    assert claude.ws.json("history", "--id", "n")[0]["by"] == "sync"
    with pytest.raises(Denied, match="ontobus run held --"):
        agent.run("sh jobs/held.sh")


@pytest.mark.parametrize("actor", [None, "", "nonsense", '{"skill": null}', "[]"])
def test_a_marked_call_with_no_actor_is_refused(claude, actor):
    env = {"ONTOBUS_HOST": "claude-code"} | ({} if actor is None else {"ONTOBUS_ACTOR": actor})
    for command in (["list"], ["--as", "notes", "list"], ["--as", "operator", "list"], ["audit"]):
        assert "did not say" in claude.ws.run(*command, env=env, code=3).stderr
    assert claude.ws.json("list")[0]["id"] == "m1"


def test_an_unreadable_policy_stops_only_graph_calls(claude):
    agent = claude.conversation()
    good = (claude.ws.root / "ontobus.yaml").read_text()
    claude.ws.write("ontobus.yaml", "denny: {}")
    claude.ws.write("skills/notes/a.sh", "echo fine")
    assert agent.turn() == ""
    agent.activate("notes")
    assert agent.run("sh skills/notes/a.sh") == "fine\n"
    assert "ontobus.yaml" in agent.run(WHO, code=3)
    claude.ws.write("ontobus.yaml", good)
    assert agent.acts_as() == "notes"


def test_a_damaged_or_deleted_conversation_has_no_actor_until_its_next_turn(claude):
    agent = claude.conversation()
    hosts = claude.ws.root / "memory/ontology/.hosts"
    for damage in (
        lambda: next(hosts.glob("*/claude-code*.json")).write_text("{"),
        lambda: shutil.rmtree(hosts),
    ):
        agent.activate("notes")
        damage()
        assert "did not say" in agent.run("ontobus list", code=3)
        agent.turn()
        assert agent.acts_as() == "ontology"


def test_the_demo_runs_inside_a_host(claude):
    assert "Commitment" in claude.conversation().run("ontobus demo")
