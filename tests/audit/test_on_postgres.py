import re

from tests.audit.scenes import mail_to_task
from tests.graph.stores.fixtures import postgres  # noqa: F401 (a fixture)
from tests.helpers import Folder


def answers(ws, cli):
    ws.append = lambda *records: None  # Only a file takes lines from other programs.
    mail_to_task(ws)
    report = ws.root / "report.html"
    commands = (["audit"], ["why", "--id", "t1"], ["suggest", "vendor-notes", "--write"])
    texts = [cli("--workspace", ws.root, *command) for command in commands]
    cli("--workspace", ws.root, "report", "--out", report)
    return [re.sub(r"\d{4}-\d\d-\d\d( [\d:]+)?", "TIME", text) for text in (*texts, report.read_text())]


def test_both_stores_give_the_same_answers(ws, cli, postgres, tmp_path, monkeypatch):  # noqa: F811
    from_file = answers(ws, cli)
    assert "3 refusals" in from_file[0]
    monkeypatch.setenv("ONTOBUS_STORE", postgres.url())
    other = Folder(tmp_path / "other/workspace")
    assert answers(other, cli) == from_file
    assert not other.log.exists()
