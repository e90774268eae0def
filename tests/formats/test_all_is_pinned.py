"""Whatever is public stands in some release's lists, so that the next release can't forget it.

When one of these fails, add the new word to the coming release's lists, or make it private.
"""

import argparse
import dataclasses
import inspect
from typing import get_args

import pytest

import ontobus
from ontobus.cli import main as cli
from ontobus.contracts.contract import EventName
from ontobus.registry.checks.catalogue import DIFF_RULES, RULES
from tests.formats import test_0_2_0_surface as latest
from tests.formats import test_mcp_surface as mcp
from tests.formats import test_surface as first
from tests.formats.test_mcp_surface import service  # noqa: F401

RELEASES = [first, latest]
# Only ontobus makes these, so their constructors are private.
HANDED_OUT = {"Connection", "Transaction", "testing.ScratchWorkspace"}
PREFIXES = {ontobus: "", ontobus.testing: "testing.", ontobus.compat: "compat."}
EXPORTED = [prefix + name for module, prefix in PREFIXES.items() for name in module.__all__]


def pinned(table, key):
    """The words that any release lists for that key."""
    return {word for release in RELEASES for word in getattr(release, table, {}).get(key, "").split()}


def pinned_parameters(name):
    """None if no release has that signature."""
    stubs = [release.SIGNATURES[name] for release in RELEASES if name in release.SIGNATURES]
    return {one for stub in stubs for one in inspect.signature(stub).parameters} if stubs else None


def unpinned_in_call(name):
    parameters = pinned_parameters(name)
    if parameters is None:
        return [name]
    return [f"{name}({one})" for one in inspect.signature(latest.named(name)).parameters.keys() - parameters]


def unpinned_in_class(name):
    owner, attributes = latest.named(name), pinned("ATTRIBUTES", name)
    if name in first.EXIT_CODES:
        attributes |= pinned("ATTRIBUTES", "OntobusError")
    elif name not in HANDED_OUT:
        yield from unpinned_in_call(name)
    if dataclasses.is_dataclass(owner):
        attributes |= pinned_parameters(name) or set()
    for member in latest.public_members(name) - attributes:
        yield from unpinned_in_call(f"{name}.{member}")


@pytest.mark.parametrize("module", PREFIXES, ids=lambda module: module.__name__)
def test_every_exported_name(module):
    assert set(module.__all__) - pinned("EXPORTS", module) == set()


def test_every_parameter_method_and_attribute():
    unpinned = []
    for name in EXPORTED:
        if inspect.isclass(latest.named(name)):
            unpinned += unpinned_in_class(name)
        elif callable(latest.named(name)):
            unpinned += unpinned_in_call(name)
    assert unpinned == []


def test_every_command_and_flag(monkeypatch):
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", lambda parser, words: parser)
    unpinned = []
    for command in cli.COMMANDS:
        known, parser = pinned("COMMANDS", command), cli.parse([command])
        if not known:
            unpinned.append(command)
        known |= {word.partition("=")[0] for word in known} | {"--as", "--workspace", *latest.HELP}
        if command == "migrate":
            known.add("ARG")  # It is taken only to be refused unquoted, since it may hold a password.
        unpinned += [f"{command} {word}" for word in first.words_of(parser) if word not in known]
    assert unpinned == []


def test_every_mcp_tool_and_argument(service):  # noqa: F811
    assert service.tools.keys() - mcp.ARGUMENTS.keys() == set()
    unpinned = [
        f"{name} {word}"
        for name, tool in service.tools.items()
        for word in mcp.words_of(tool.arguments)
        if word not in ["skill:string", *mcp.ARGUMENTS[name].split()]
    ]
    assert unpinned == []


def test_every_example_script_and_its_flags(monkeypatch):
    files = latest.EXAMPLES.glob("*/scripts/*.py")
    scripts = [file for file in files if b'"__main__"' in file.read_bytes()]
    for script in (file.relative_to(latest.EXAMPLES).as_posix() for file in scripts):
        words = set(latest.script_words(latest.parser_of(script, monkeypatch)))
        assert words - pinned("SCRIPTS", script) - latest.HELP == set(), script
    assert len(scripts) >= len(latest.SCRIPTS)


@pytest.mark.parametrize("model", latest.FILE_KEYS, ids=lambda model: model.__name__)
def test_every_key_of_a_users_file(model):
    assert set(latest.keys_of(model)) - pinned("FILE_KEYS", model) == set()


def test_every_kind_of_event_catalogued_rule_and_variable():
    assert set(get_args(EventName)) - set(latest.EVENTS.split()) == set()
    assert RULES.keys() - set(latest.CHECK_RULE_IDS.split()) == set()
    assert DIFF_RULES.keys() - set(latest.DIFF_RULE_IDS.split()) == set()
    variables = {word for word in latest.quoted_words() if word.startswith("ONTOBUS_") and word[-1] != "_"}
    assert variables - set(latest.VARIABLES.split()) == set()
