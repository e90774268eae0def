"""An entity as text, for searching."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from ontobus.graph.model import EntityData

_UNSTORABLE = "[\x00\ud800-\udfff]"
# Only the marks of Latin, Greek and Cyrillic: in other scripts they are vowels, or make another letter.
_ACCENTS = "[\u0300-\u036f]"


def fold(text: str) -> str:
    """The form in which text is compared: no case, no width and no accents."""
    if text.isascii():
        return text.lower().replace("\x00", "\ufffd")
    letters = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text).casefold())
    return re.sub(_UNSTORABLE, "\ufffd", letters)


def words_of(query: str) -> list[str]:
    return list(dict.fromkeys(fold(query).split()))


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def content_text(entity: EntityData) -> str:
    """The id, the type and the values, without the properties' names."""
    return fold("\n".join([entity["id"], entity["type"], *_leaves(entity["properties"])]))


def indexed_text(entity: EntityData) -> str:
    """All of `content_text`, and each property as `name: value`."""
    parts = [entity["id"], entity["type"]]
    for name, value in entity["properties"].items():
        shown = value_text(value)
        parts.append(f"{name}: {shown}")
        if "\\" in shown and not isinstance(value, str):
            parts += _leaves(value)
    return fold("\n".join(parts))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield value_text(value)
