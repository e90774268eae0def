"""The command line where it is not started from a roomy UTF-8 terminal on Linux."""

import json
import os
import subprocess
import sys
from importlib import import_module

import pytest

from ontobus.cli.main import main
from tests.helpers import ONTOBUS, Folder


def test_bytes_that_the_locale_does_not_know_are_read_as_utf8(ws, capsys):
    def run(*words):
        typed = [word.encode().decode("ascii", "surrogateescape") for word in words]
        assert main([*typed, "--workspace", str(ws.root)]) == 0
        return json.loads(capsys.readouterr().out)

    created = run("create", "--type", "Hôte", "--id", "zoë", "--props", '{"name": "Zoë"}')
    assert (created["id"], created["type"], created["properties"]) == ("zoë", "Hôte", {"name": "Zoë"})
    assert run("search", "Zoë") == [created]


def test_with_its_streams_closed_the_watcher_prints_into_none_of_its_files(ws):
    ws.skill("loud", reads=["Tag"], subscribes=[{"type": "Tag", "handler": "h.py:on_tag"}])
    ws.write("skills/loud/h.py", "def on_tag(event, tx):\n    print('NOISE')\n")
    ws.append({"op": "create", "entity": {"id": "a", "type": "Tag", "properties": {}}})
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *ONTOBUS, "watch", "--once"]
    assert subprocess.run(command, cwd=ws.root, timeout=120).returncode == 0
    files = [file for file in ws.log.parent.rglob("*") if file.is_file()]
    assert [file for file in files if b"NOISE" in file.read_bytes()] == []
    with ws.connect("loud") as loud:
        assert loud.inbox() == []


def test_a_deleted_current_folder_is_named_as_the_cause(tmp_path, monkeypatch, capsys):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    os.rmdir(tmp_path / "gone")
    assert main(["init"]) == 2
    assert "the current folder no longer exists" in capsys.readouterr().err


def test_help_fits_the_terminal_and_keeps_its_examples(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "72")
    with pytest.raises(SystemExit):
        main(["scan", "--help"])
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 72
    assert "    ontology: |" in lines


@pytest.mark.parametrize("words", [["watch", "--once"], ["demo"], ["run", "nobody", "--", "true"]])
def test_windows_is_told_what_needs_posix(ws, monkeypatch, capsys, words):
    import_module(f"ontobus.cli.commands.{words[0]}")
    monkeypatch.setattr(sys, "platform", "win32")
    assert main(["--workspace", str(ws.root), *words]) == 2
    assert f"{words[0]} needs a POSIX system" in capsys.readouterr().err


def test_a_workspace_whose_path_looks_like_a_url_keeps_its_index(tmp_path):
    ws = Folder(tmp_path / "100% Größe #1?%20")
    with ws.connect() as graph:
        assert graph.get(graph.create("Tag", {}).id).type == "Tag"
    assert (ws.log.parent / ".ontobus/graph.jsonl.index").exists()
