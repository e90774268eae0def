"""The example skills in one conversation: mail becomes Tasks, and the model hears of them once."""

import json
import re
from types import SimpleNamespace

import pytest

from tests.hosts.live.commands import HOSTED, PYTHON, notices


@pytest.fixture(scope="module")
def seen(host, project):
    seen = SimpleNamespace()
    conversation = host.conversation()
    mail = host.skills / "email-commitments"

    with conversation.turn() as turn:
        seen.first_turn = turn.told
        turn.activate("email-commitments")
        seen.mail = turn.shell(f"{PYTHON} {mail}/scripts/read_mail.py {mail}/assets/sample.mbox")
    project.run("ontobus", "watch", "--once")

    with conversation.turn() as turn:
        seen.second_turn = turn.told
        turn.activate("daily-brief")
        seen.inbox = turn.shell("ontobus inbox")
        event_ids = re.findall(r'"id": "([0-9a-f]+-\d+(?:@\w+)?)"', seen.inbox.text)
        seen.ack = turn.shell(f"ontobus ack {' '.join(event_ids)}")

    with conversation.turn() as turn:
        seen.third_turn = turn.told
    with host.turn() as turn:
        seen.new_conversation = turn.told
    return seen


def test_the_host_offers_the_ontology_skill_that_init_installed(seen, project):
    skill = (project.ontology_skill() / "SKILL.md").read_text()
    description = re.search(r"^description: \W*([\w ]{20,})", skill, re.MULTILINE)[1]
    assert description in seen.first_turn


def test_the_commitments_are_the_email_skills(seen, project):
    assert seen.mail.code == 0, seen.mail.text
    assert [project.creator(id) for id in project.ids("Commitment")] == [("email-commitments", HOSTED)] * 3


def test_audit_shows_the_level(seen, project):
    assert project.audit("email-commitments")["writes", "Commitment"]["levels"] == [HOSTED]


def test_watch_turns_them_into_tasks(seen, project):
    assert [project.creator(id)[0] for id in project.ids("Task")] == ["task-manager"] * 3


def test_the_next_turn_is_told_the_skill_the_type_and_the_count(seen):
    assert notices(seen.first_turn) == []
    (notice,) = notices(seen.second_turn)
    assert "daily-brief" in notice
    # The sample's dates have all passed, so each Task is both news and a reminder.
    assert "6 Task" in notice


def test_the_notice_holds_no_entity_text(seen):
    assert "Send the report by Friday" in seen.inbox.text
    assert "Send the report by Friday" not in seen.second_turn


def test_the_brief_pulls_and_acknowledges_its_own_inbox(seen, project):
    assert seen.inbox.code == 0, seen.inbox.text
    events = json.loads(seen.inbox.text)
    assert [event["entity"]["id"] for event in events if event["event"] == "created"] == project.ids("Task")
    assert sorted(event["entity"]["id"] for event in events if event["event"] == "due") == sorted(
        project.ids("Task")
    )
    assert seen.ack.code == 0, seen.ack.text
    assert project.ontobus("--as", "daily-brief", "inbox") == []


def test_no_later_turn_carries_a_notice(seen):
    assert notices(seen.third_turn) == []
    assert notices(seen.new_conversation) == []
