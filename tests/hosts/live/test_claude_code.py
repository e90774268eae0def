"""Claude Code's forked skills, and its subagents, which share one environment file."""

from functools import partial

import pytest

from tests.hosts.live.claude_code import ClaudeCode
from tests.hosts.live.commands import HOSTED, create

pytestmark = pytest.mark.parametrize("host", [ClaudeCode], indirect=True, ids=[ClaudeCode.name])


def test_a_forked_skill_gives_the_turn_back(host, project):
    with host.turn() as turn:
        turn.activate("scribe")
        with turn.children(partial(host.skill_call, "forked-planner")) as (fork,):
            fork.shell(create("Goal", "in-the-fork"))
        turn.shell(create("Note", "after-the-fork"))

    assert project.creator("in-the-fork") == ("forked-planner", HOSTED)
    assert project.creator("after-the-fork") == ("scribe", HOSTED)


def test_parallel_subagents_do_not_mix(host, project):
    # Each command waits for the other to start, so both are running when either reaches the graph.
    project.write("meet.sh", ': > "$1"; until [ -e "$2" ]; do sleep 0.1; done\n')
    note = "bash meet.sh one other && " + create("Note", "in-one-subagent")
    goal = "bash meet.sh other one && " + create("Goal", "in-the-other-subagent")
    with host.turn() as turn:
        turn.activate("poster")
        with turn.children(host.subagent_call, host.subagent_call) as (one, other):
            one.activate("scribe")
            other.activate("planner")
            one.exchange.send(host.shell_call(note))
            other.exchange.send(host.shell_call(goal))
            one.exchange.results()
            other.exchange.results()
        turn.shell(create("Document", "after-the-subagents"))

    assert project.creator("in-one-subagent") == ("scribe", HOSTED)
    assert project.creator("in-the-other-subagent") == ("planner", HOSTED)
    assert project.creator("after-the-subagents") == ("poster", HOSTED)
