import pkgutil
from argparse import ArgumentParser
from importlib import import_module

import pytest

from ontobus.cli import commands

FORGED = "x\nforged row"


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(commands.__path__)])
def test_every_argument_has_help(name):
    parser = ArgumentParser()
    import_module(f"{commands.__name__}.{name}").add_arguments(parser)
    assert [action.dest for action in parser._actions if not action.help] == []
    assert parser.format_help()


@pytest.mark.parametrize("command", ["status", "replay", "doctor", "schema"])
def test_a_line_break_in_a_name_forges_no_row(ws, command):
    ws.skill("reader", reads=["Note"])
    ws.schema('types: {Note: {status_enum: ["x\\nforged row"]}}')
    ws.append(
        {"op": "create", "entity": {"id": FORGED, "type": "Note", "properties": {}}},
        {"op": "relate", "from": FORGED, "rel": "cites", "to": "missing", "properties": {}},
    )
    options = []
    if command == "replay":
        ws.run("ack", "--all", "--as", "reader")
        options = ["--skill", "reader", "--since", "2000-01-01"]
    printed = ws.run(command, *options, code=None).stdout
    assert "x\\nforged row" in printed
    assert FORGED not in printed
