"""Who is acting, as the graph's history records it."""

import pytest

from tests.hosts.live.commands import HOSTED, PYTHON, create
from tests.hosts.live.waiting import wait_until


@pytest.fixture(scope="module")
def conversation(host):
    """Three turns, each of which leaves entities whose ids say when they were written."""
    conversation = host.conversation()
    with conversation.turn() as turn:
        turn.shell(create("Note", "by-a-bare-command"))
        turn.shell(create("Note", "by-a-skills-script", f"{PYTHON} {host.skills}/scribe/scripts/graph.py"))
        turn.activate("scribe")
        turn.activate("ontology")
        turn.shell(create("Note", "after-loading-ontology"))
        turn.activate("planner")
        turn.shell(create("Goal", "after-a-second-skill"))
    with conversation.turn() as turn:
        turn.shell(create("Note", "in-the-next-turn"))
    with conversation.turn(skill="scribe") as turn:
        host.follow_slash_command(turn, "scribe")
        turn.shell(create("Note", "after-a-slash-command"))


@pytest.mark.parametrize(
    ("id", "actor"),
    [
        ("by-a-bare-command", "ontology"),
        ("by-a-skills-script", "scribe"),
        ("after-loading-ontology", "scribe"),
        ("after-a-second-skill", "planner"),
        ("in-the-next-turn", "ontology"),
        ("after-a-slash-command", "scribe"),
    ],
)
def test_the_actor(conversation, project, id, actor):
    assert project.creator(id) == (actor, HOSTED)


def test_a_command_left_running_keeps_its_actor(host, project):
    script = [
        ": > started",
        "until [ -e go ]; do sleep 0.1; done",
        create("Note", "note-from-the-background"),
        create("Goal", "goal-from-the-background"),
        "echo $? > code && mv code ended",
    ]
    project.write("later.sh", "\n".join(script))
    with host.turn() as turn:
        turn.activate("scribe")
        turn.call(host.background_call("bash later.sh"))
        wait_until((project.root / "started").exists, "the command to start")
        turn.activate("planner")
        turn.shell(create("Goal", "goal-from-the-foreground"))
        project.write("go", "")
        wait_until((project.root / "ended").exists, "the command to end")

    assert project.creator("goal-from-the-foreground") == ("planner", HOSTED)
    assert project.creator("note-from-the-background") == ("scribe", HOSTED)
    assert (project.root / "ended").read_text() == "3\n"


def test_two_conversations_at_once_do_not_mix(host, project):
    with host.turn() as one, host.turn() as other:
        one.activate("scribe")
        other.activate("planner")
        one.shell(create("Note", "in-one-conversation"))
        other.shell(create("Goal", "in-the-other-conversation"))

    assert project.creator("in-one-conversation") == ("scribe", HOSTED)
    assert project.creator("in-the-other-conversation") == ("planner", HOSTED)


def test_a_skill_with_no_contract_works_and_audit_shows_what_it_touched(host, project):
    with host.turn() as turn:
        turn.activate("old-timer")
        turn.shell(create("Goal", "with-no-contract"))
        goals = turn.shell("ontobus list --type Goal")

    assert "with-no-contract" in goals.text
    assert project.creator("with-no-contract") == ("old-timer", HOSTED)
    touched = {right: use["levels"] for right, use in project.audit("old-timer").items()}
    assert touched == {("reads", "Goal"): [HOSTED], ("writes", "Goal"): [HOSTED]}
