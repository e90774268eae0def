"""The installation that the hook starts has gone, while another `ontobus` is still on the PATH."""

from types import SimpleNamespace

import pytest

from tests.hosts.live.commands import HOSTED, create


@pytest.fixture(scope="module")
def seen(host, project):
    seen = SimpleNamespace()
    with project.installation_moved_away(), host.turn() as turn:
        seen.echo = turn.shell("echo still here")
        seen.read = turn.shell("ontobus list --type Note")
        seen.write = turn.shell(create("Note", "with-a-broken-hook"))
    with host.turn() as turn:
        turn.shell(create("Note", "with-a-mended-hook"))
    return seen


def test_other_work_goes_on(seen):
    assert (seen.echo.code, seen.echo.text) == (0, "still here\n")


def test_a_graph_call_exits_3(seen, project):
    assert (seen.read.code, seen.write.code) == (3, 3), seen
    assert "with-a-broken-hook" not in project.ids("Note")


def test_the_graph_opens_again_once_the_hook_is_back(seen, project):
    assert project.creator("with-a-mended-hook") == ("ontology", HOSTED)
