"""A short cut past the model, for a contract that it would neither refuse nor change.

Most contracts are such, and loading pydantic costs as much as reading a thousand skills. Whatever is in doubt
is left to the model, which alone says what is wrong.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, get_args

from ontobus.contracts.building import build_contract
from ontobus.contracts.contract import Contract, EventName, Subscription
from ontobus.support import limits
from ontobus.support.yamltext import Document

Test = Callable[[Any], object]
"""Says whether a value is tidy."""


def matching(pattern: str) -> Test:
    matches = re.compile(pattern, re.ASCII).fullmatch
    return lambda value: isinstance(value, str) and matches(value)


def list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def is_bool(value: Any) -> bool:
    return isinstance(value, bool)


def fits(value: Any, tests: Mapping[str, Test], *required: str) -> bool:
    """Whether a value is a mapping with the required keys, each of whose keys has a test that it passes."""
    if not (isinstance(value, dict) and all(key in value for key in required)):
        return False
    return all(key in tests and tests[key](item) for key, item in value.items())


_NAME = matching(r"\w+")
TYPES_OR_PROPERTIES = list_of(matching(r"\w+(?:\.\w+)?"))
_SENTENCES = list_of(matching(rf"\w[ -~]{{0,{limits.CONDITION_CHARACTERS - 2}}}[!-~]"))
_EVENTS = list_of(matching("|".join(name for name in get_args(EventName) if name != "due")))
_SUBSCRIPTION: dict[str, Test] = {
    "type": _NAME,
    "events": lambda value: value and _EVENTS(value),
    "where": lambda value: isinstance(value, dict) and None not in value.values(),
    "handler": matching(r"(?:[\w-]+/)*[\w-]+\.py:[A-Za-z_]\w*"),
    "concurrency": lambda value: type(value) is int and 1 <= value <= limits.CONCURRENCY,
    "own": is_bool,
}
_CONTRACT: dict[str, Test] = {
    "reads": list_of(_NAME),
    "writes": TYPES_OR_PROPERTIES,
    "preconditions": _SENTENCES,
    "postconditions": _SENTENCES,
    "subscribes": list_of(lambda value: fits(value, _SUBSCRIPTION, "type")),
}


def is_tidy(contract: Any) -> bool:
    return fits(contract, _CONTRACT)


def tidy_contract(document: Document, path: str) -> Contract:
    """Return a contract that `is_tidy`. Raises InvalidInput for a condition outside it."""
    subscribes = None
    if "subscribes" in document.data:
        subscribes = list(map(_subscription, document.data["subscribes"]))
    return build_contract(document.data, subscribes, document, path)


def _subscription(declared: dict[str, Any]) -> Subscription:
    events = tuple(dict.fromkeys(declared.get("events", ["created"])))
    return Subscription(**{"where": {}, **declared, "events": events})
