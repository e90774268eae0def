"""The short cut for a tidy policy or lock gives what the models give."""

import itertools
import json

from ontobus.registry.policy import parsing
from ontobus.registry.policy.policy import Policy, Seal
from ontobus.registry.policy.tidy import is_tidy_lock, is_tidy_policy

TEXTS = [
    "Task",
    "Task.due",
    "Task.",
    "T*",
    "*",
    "",
    " a",
    "a,b",
    "a\0",
    "Zoë",
    "allow",
    "Deny",
    "observe",
    "~/a",
]
CONTRACTS = [
    {},
    {"reads": ["Task"]},
    {"reads": "Task"},
    {"reeds": []},
    {"writes": ["Task.due"], "reads": None},
]
SCALARS = [*TEXTS, None, True, 1, 2, 1.5, *CONTRACTS]
VALUES = [*SCALARS, [], *([value, value] for value in SCALARS)]


def agreements(parse, is_tidy, files, monkeypatch):
    tidy = [json.dumps(file, indent=1) for file in files if is_tidy(file)]
    quick = [parse(text, "file") for text in tidy]
    monkeypatch.setattr(parsing, is_tidy.__name__, lambda data: False)
    assert quick == [parse(text, "file") for text in tidy]
    return len(tidy)


def varied(mapping, keys):
    """The mapping without each of its keys, and with each value under each of those keys."""
    yield from ({name: item for name, item in mapping.items() if name != key} for key in mapping)
    yield from ({**mapping, key: value} for key, value in itertools.product([*keys, "other"], VALUES))


def test_tidy_policies(monkeypatch):
    policies = list(varied({"observe": []}, Policy._fields))
    policies += [{key: {"a": value}} for key, value in itertools.product(Policy._fields, VALUES)]
    policies += [{"sealed": {"a": seal}} for seal in varied({}, Seal._fields)]
    flows = varied({"from": "Task", "to": "a"}, ["from", "to", "except_via", "source"])
    policies += [{"forbid_flows": [flow]} for flow in flows]
    assert agreements(parsing.parse_policy, is_tidy_policy, policies, monkeypatch) > 100


def test_tidy_locks(monkeypatch):
    entry = {"name": "a", "path": "skills/a/SKILL.md", "contract": {"reads": ["Task"]}}
    locks = list(varied({"version": 1, "skills": [entry]}, ["version", "skills"]))
    entries = varied(entry, [*entry, "property_reads", "code"])
    locks += [{"version": 1, "skills": [entry, other]} for other in entries]
    assert agreements(parsing.parse_lock, is_tidy_lock, locks, monkeypatch) > 40
