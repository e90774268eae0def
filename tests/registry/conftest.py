import json

import pytest

from ontobus.cli.main import main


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
