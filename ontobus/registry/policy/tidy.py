"""A short cut past the models, for a policy or a lock that they would neither refuse nor change.

As with contracts, whatever is in doubt is left to the models, which alone say what is wrong.
"""

from collections.abc import Iterator
from typing import Any

from ontobus.contracts.placements import part_of
from ontobus.contracts.tidy import (
    TYPES_OR_PROPERTIES,
    Test,
    fits,
    is_bool,
    is_tidy,
    list_of,
    matching,
    tidy_contract,
)
from ontobus.registry.policy.lock import LOCK_VERSION
from ontobus.support.jsontext import Json
from ontobus.support.yamltext import Document


def _by_name(test: Test) -> Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


_WORD = matching("[!-~]+")
_WORDS = list_of(_WORD)
_FLOW: dict[str, Test] = {"from": matching(r"\w+"), "to": _WORD, "except_via": _WORDS}
_SEAL: dict[str, Test] = {"read": _WORDS, "write": _WORDS, "network": is_bool, "env": _WORDS, "log": is_bool}
_POLICY: dict[str, Test] = {
    "skills": _WORDS,
    "store": _WORD,
    "anonymous": matching("allow|deny"),
    "no_contract": matching("observe|refuse"),
    "identify_scripts": is_bool,
    "pin_code": is_bool,
    "contracts": _by_name(is_tidy),
    "observe": _WORDS,
    "deny": _by_name(TYPES_OR_PROPERTIES),
    "forbid_flows": list_of(lambda value: fits(value, _FLOW, "from", "to")),
    "sealed": _by_name(lambda value: fits(value, _SEAL)),
    "ignore": _by_name(_WORDS),
}
_APPROVAL: dict[str, Test] = {
    "name": _is_text,
    "path": _is_text,
    "property_reads": is_bool,
    "code": _is_text,
    "contract": is_tidy,
}
_LOCK: dict[str, Test] = {
    "version": lambda value: type(value) is int and value == LOCK_VERSION,
    "skills": list_of(lambda value: fits(value, _APPROVAL, "name", "path", "contract")),
}


def is_tidy_policy(policy: Any) -> bool:
    return fits(policy, _POLICY)


def is_tidy_lock(lock: Any) -> bool:
    return fits(lock, _LOCK, "version", "skills")


def tidy_policy(document: Document, path: str) -> Json:
    """Return a tidy policy's keys, with each contract as a Contract."""
    contracts = {
        name: tidy_contract(part_of(document, "contracts", name), path)
        for name in document.data.get("contracts", ())
    }
    return {**document.data, "contracts": contracts}


def tidy_approvals(document: Document, path: str) -> Iterator[Json]:
    """Yield a tidy lock's entries, each with its contract as a Contract."""
    for index, entry in enumerate(document.data["skills"]):
        yield {**entry, "contract": tidy_contract(part_of(document, "skills", index, "contract"), path)}
