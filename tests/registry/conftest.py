import json

import pytest

from ontobus.cli.main import main
from ontobus.support.files import is_settled
from tests.helpers import wait_until


@pytest.fixture
def cli(ws, capsys, monkeypatch):
    """The command line in this process, which is far quicker than a new one. Gives what it printed."""
    monkeypatch.chdir(ws.root)

    def run(*args, code=0):
        exit_code = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        assert code is None or exit_code == code, out + err
        return json.loads(out) if {"--json", "json", "sarif"} & set(args) and out else out + err

    return run


@pytest.fixture
def mail_to_post(ws):
    """Message -> triage -> Task -> digest -> Note -> poster."""
    ws.skill("mail", reads=["Person"], writes=["Message"])
    ws.skill("triage", reads=["message"], writes=["Task", "Message.platform"])
    ws.skill("digest", reads=["Task"], writes=["Note"])
    ws.skill("poster", reads=["Note"])
    ws.skill("contacts", writes=["Person"])


@pytest.fixture
def settle(ws):
    """Waits until the workspace's files can be cached, which one changed a moment ago never is."""
    return lambda: wait_until(lambda: all(is_settled(path.lstat()) for path in ws.root.rglob("*")))
