"""`watch --notify` wakes an idle agent, by each host's recipe."""

import shlex

from tests.hosts.live.commands import notices
from tests.hosts.live.waiting import wait_until


def test_an_event_starts_a_turn_that_carries_the_notice(host, project):
    conversation = host.main_conversation()
    conversation.chat()

    with project.running("ontobus", "watch", "--notify", shlex.join(host.wake_command())):
        with conversation.unprompted_turn() as woken:
            project.create("Project", "new-wing", name="New wing")
            turn = woken()
            turn.activate("librarian")
            turn.call(host.shell_call("ontobus ack --all"))
        wait_until(
            lambda: "notified by" in project.output_of("ontobus").read_text(), "the command to succeed"
        )

    assert any("librarian" in notice and "1 Project" in notice for notice in notices(turn.told)), turn.told
    assert project.ontobus("--as", "librarian", "inbox") == []
