"""The keys that scripts read from each command's JSON. Add to 0.1.0-keys.yaml; never take from it."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from ontobus.cli.main import main

HERE = Path(__file__).parent
RELEASED = yaml.safe_load((HERE / "0.1.0-keys.yaml").read_text())


def key_paths(value, path=""):
    """Each leaf's path. An entity's properties are its own affair."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")} or {f"{path}[]"}
    if not isinstance(value, dict) or not value or path.endswith("properties"):
        return {path}
    return {found for key, item in value.items() for found in key_paths(item, f"{path}.{key}".lstrip("."))}


def printed_paths(ws, command, capsys):
    shutil.copytree(HERE / "0.1.0", ws.root, dirs_exist_ok=True)
    ws.write("plan.json", '[{"op": "create", "type": "Note", "properties": {"content": "Hi"}, "name": "n"}]')
    ws.write("other.jsonl", '{"id": "tag", "type": "Tag", "properties": {}}\n')
    words = shlex.split(command)
    main(words if "--as" in words else [*words, "--as", "operator"])
    return key_paths(json.loads(capsys.readouterr().out))


@pytest.mark.parametrize("command", RELEASED)
def test_every_key_stays(ws, command, capsys, monkeypatch):
    monkeypatch.chdir(ws.root)
    assert set(RELEASED[command].split()) - printed_paths(ws, command, capsys) == set()
