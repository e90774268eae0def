"""The user's own host rules decide as they did. With nobody to answer, a command that asks does not run."""

from types import SimpleNamespace

import pytest

from tests.hosts.live.commands import HOSTED, create


@pytest.fixture(scope="module")
def seen(host):
    seen = SimpleNamespace()
    with host.conversation(careful=True).turn() as turn:
        turn.activate("scribe")
        seen.printed = turn.call(host.shell_call("printf '%s-%s' not asked"))
        turn.call(host.shell_call(create("Note", "allowed-by-the-user")))
        turn.call(host.shell_call("touch forbidden"))
        turn.call(host.shell_call("mkdir unlisted"))
        turn.call(host.shell_call(create("Note", "chained") + " && touch chained"))
    return seen


def test_an_allowed_command_asks_for_nothing(seen):
    assert "not-asked" in seen.printed.text


def test_an_allowed_graph_command_asks_for_nothing_and_has_its_actor(seen, project):
    assert project.creator("allowed-by-the-user") == ("scribe", HOSTED)


@pytest.mark.parametrize("file", ["forbidden", "unlisted", "chained"])
def test_any_other_command_is_still_not_run(seen, project, file):
    assert not (project.root / file).exists()
