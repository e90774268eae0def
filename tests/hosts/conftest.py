import pytest

from tests.hosts.replay import Host
from tests.hosts.terminal import QuickFolder, run_hook_in_process


@pytest.fixture
def ws(tmp_path):
    return QuickFolder(tmp_path / "workspace")


@pytest.fixture
def hooks_in_process(monkeypatch):
    """For tests of the rules, in which the hook's own process is not the point."""
    monkeypatch.setattr("tests.hosts.replay.run_hook", run_hook_in_process)


def wired(name, ws):
    """Every skill may read and write Notes, so that the author of one tells who is acting."""
    ws.skill("notes", reads=["Note"], writes=["Note"], subscribes=[])
    ws.skill("mail", reads=["Note", "Message"], writes=["Note", "Message"], subscribes=[])
    ws.skill("poster", reads=["Note", "Message"], writes=["Note"], subscribes=[])
    ws.write("skills/plain/SKILL.md", "---\nname: plain\ndescription: Has no contract.\n---\n")
    ws.append(
        {"op": "create", "entity": {"id": "m1", "type": "Message", "properties": {"content": "private"}}}
    )
    ws.run("init", "--host", name)
    host = Host(name, ws)
    yield host
    host.close()


@pytest.fixture(params=["claude-code", "opencode", "openclaw"])
def host(request, ws):
    yield from wired(request.param, ws)


@pytest.fixture
def claude(ws):
    """For the rules, which are the same in every host."""
    yield from wired("claude-code", ws)


@pytest.fixture
def opencode(ws):
    yield from wired("opencode", ws)


@pytest.fixture
def openclaw(ws):
    yield from wired("openclaw", ws)
