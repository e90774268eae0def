"""Rights that were meant for a contract, but stand where none is looked for.

Other tools have `reads` and `writes` too, so only those under or beside a key like `ontology` count.
"""

import re
from collections.abc import Iterator
from typing import Any

from ontobus.contracts.placements import FLAT_PREFIX, is_contract
from ontobus.support.findings import Finding
from ontobus.support.wording import closest
from ontobus.support.yamltext import Document, KeyPath, members

_RIGHTS_KEY = re.compile(r"(?:^|[._-])(?:read|write)s$")
_RIGHTS_IN_TEXT = re.compile(r"\b(?:read|write)s[\"']?:")
_OUR_NAMES = ("ontology", "ontobus")
_PROSE_KEYS = ("name", "description")


def stray_rights(frontmatter: Document, source: str, path: str) -> Iterator[Finding]:
    """Warn of the first misplaced right; the rest are most likely beside it. `source` is the YAML."""
    if "reads" not in source and "writes" not in source:
        return
    if keys := next(_places(frontmatter.data, ()), None):
        place = ".".join(key for key in keys if isinstance(key, str))[:100]
        message = f"rights in {place} grant nothing; they go right under ontology or metadata.ontology"
        yield Finding("unknown-key", "warning", path, frontmatter.line_of(*keys), message)


def _places(holder: dict[str, Any] | list[Any], above: KeyPath) -> Iterator[KeyPath]:
    """Yield the keys of each value that looks like a right, and stands outside a contract."""
    is_beside_us = isinstance(holder, dict) and "ontology" in holder
    for key, value in members(holder):
        if key in _PROSE_KEYS or _is_placement(above, str(key), value):
            continue
        keys = (*above, key)
        is_right = _RIGHTS_KEY.search(str(key)) and (is_beside_us or _names_us(keys))
        if is_right or _quotes_rights(keys, value):
            yield keys
        elif isinstance(value, dict | list):
            yield from _places(value, keys)


def _quotes_rights(keys: KeyPath, value: Any) -> bool:
    if not (isinstance(value, str) and _RIGHTS_IN_TEXT.search(value)):
        return False
    return "ontology" in value or _names_us(keys)


def _is_placement(above: KeyPath, key: str, value: Any) -> bool:
    if above == ("metadata",):
        return key.startswith(FLAT_PREFIX) or (key == "ontology" and is_contract(value))
    return not above and key == "ontology"


def _names_us(keys: KeyPath) -> bool:
    return any(closest(re.split("[._-]", str(key))[0], _OUR_NAMES) for key in keys)
