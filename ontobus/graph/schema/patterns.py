"""A schema's regular expressions, matched in linear time: they run while the writer lock is held."""

import re
from functools import lru_cache
from typing import Any

_ATOM = r"(?:[\w @#:/,.-]|\\[dws./-]|\[\^?(?:\w-\w|[\w @#:/,.+]|\\[dws.])++-?\])"
_FIXED = rf"(?:{_ATOM}(?:\{{\d\d?\}})?)*"
# Anchored, with at most one repetition of varying length: there is next to nothing to backtrack over.
_SIMPLE = rf"\^{_FIXED}(?:{_ATOM}(?:[*+?]|\{{\d\d?,\d{{0,3}}\}}){_FIXED})?\$?"


def is_usable(pattern: str) -> bool:
    from pydantic_core import SchemaError

    try:
        _linear_matcher(pattern)
    except (SchemaError, UnicodeError):
        return False
    return True


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern is found anywhere in the text, as in JSON Schema."""
    # Python's engine can take exponential time, but the other one takes longer to load than a whole command.
    if text.isascii() and text.isprintable() and _is_simple(pattern):
        return re.match(pattern, text) is not None
    return bool(_linear_matcher(pattern).isinstance_python(text))


@lru_cache(maxsize=256)
def _is_simple(pattern: str) -> bool:
    return len(pattern) <= 80 and re.fullmatch(_SIMPLE, pattern, re.ASCII) is not None


@lru_cache(maxsize=256)
def _linear_matcher(pattern: str) -> Any:
    from pydantic_core import SchemaValidator

    return SchemaValidator({"type": "str", "pattern": pattern, "regex_engine": "rust-regex"})
