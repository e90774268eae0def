"""Under `forbid_flows: [{from: Message, to: poster}]`, a conversation has Messages or `poster`."""

from types import SimpleNamespace

import pytest

from tests.hosts.live.commands import HOSTED, create

MESSAGE = "The merger is on Monday"
POSTERS_STEPS = "The steps of poster."


@pytest.fixture(scope="module")
def seen(host, project):
    project.create("Person", "ada", name="Ada")
    project.create("Message", "merger", content=MESSAGE, sender="ada")
    seen = SimpleNamespace()

    conversation = host.conversation()
    with conversation.turn() as turn:
        turn.activate("mail-reader")
        seen.messages = turn.shell("ontobus get --id merger")
        seen.in_that_turn = turn.try_to_activate("poster")
        seen.post = turn.shell(create("Document", "after-the-messages"))
    with conversation.turn() as turn:
        seen.in_the_next_turn = turn.try_to_activate("poster")
        with turn.subagent() as subagent:
            seen.in_a_subagent = subagent.try_to_activate("poster")

    with host.turn() as turn:
        turn.activate("poster")
        turn.shell(create("Document", "in-a-new-conversation"))
        turn.try_to_activate("mail-reader")
        seen.messages_after_posting = turn.shell("ontobus get --id merger")
    return seen


@pytest.mark.parametrize("when", ["in_that_turn", "in_the_next_turn", "in_a_subagent"])
def test_poster_cannot_be_activated_once_messages_have_been_read(seen, when):
    assert MESSAGE in seen.messages.text
    assert "new conversation" in getattr(seen, when).text
    assert POSTERS_STEPS not in getattr(seen, when).text


def test_audit_shows_the_denial(seen, project):
    assert ("poster", "connect", "Message", "flow") in project.refusals()


def test_a_denied_activation_gives_no_rights(seen, project):
    assert seen.post.code == 3, seen.post.text
    assert "after-the-messages" not in project.ids("Document")


def test_poster_works_in_a_new_conversation(seen, project):
    assert project.creator("in-a-new-conversation") == ("poster", HOSTED)


def test_messages_cannot_be_read_once_poster_has_been_used(seen):
    assert seen.messages_after_posting.code == 3, seen.messages_after_posting.text
    assert MESSAGE not in seen.messages_after_posting.text
