"""JSON as ontobus accepts and writes it."""

import json
import math
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

from ontobus.support import limits
from ontobus.support.decoding import not_unicode, stray_lines
from ontobus.support.errors import InvalidInput, as_syntax_error

Json = dict[str, Any]

_CONTAINERS = (dict, list, tuple)
_TEXT = frozenset([str])
_SIMPLE = frozenset([str, bool, type(None)])

ODD_SPACES = "\u00a0\u2007\u202f\u200b\ufeff"
"""They come with text that is copied from a page or a chat, and no parser takes them for white space."""
NO_FENCE = "take out the ``` lines around it"
_FIX_AT = {
    r"//|/\*|#": "take out the comment: JSON has no //, /* or # comments",
    f"[{ODD_SPACES}\u3000]": "replace the no-break space, or other invisible character, with a plain space",
    "['\u2018\u2019\u201c\u201d]": 'put keys and text in straight double quotes: "',
    r"(None|True|False|undefined)\b": "write null, true or false",
    r"(?<=\d,)\d": "write a number with no comma, or put it in quotes",
    r",?\s*[]}]": "take out the comma before the bracket, or add what is missing there",
}
"""What to do about the usual slips, by what stands where the parser stopped."""

compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
key_sorted = json.JSONEncoder(separators=(",", ":"), check_circular=False, sort_keys=True).encode


def digest(text: str, size: int = 12) -> str:
    """Return a hash of `size` bytes, in hex. Stored event ids hold it, so it can never change."""
    import hashlib  # It loads OpenSSL, and most commands hash nothing.

    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=size).hexdigest()


def too_deep(what: str) -> InvalidInput:
    return InvalidInput(f"{what} is over the nesting limit of {limits.NESTING} levels")


def parse_json(text: str, what: str) -> Any:
    """Parse a user's JSON. `what` names it in errors, which never quote it: it may hold a secret."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
        found: Json = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise InvalidInput(f"{what} has the duplicate key {key[:40]!r}", fix="keep one of them")
            found[key] = value
        return found

    if strays := stray_lines(text):
        raise as_syntax_error(not_unicode(what, strays[0]))
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        message = f"{what} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}"
        raise as_syntax_error(InvalidInput(message, fix=_likely_fix(text, error.pos))) from None
    except ValueError:
        raise InvalidInput(f"{what} holds a number with too many digits") from None
    except RecursionError:
        raise too_deep(what) from None


def _likely_fix(text: str, position: int) -> str | None:
    if re.search(r"(?m)^ *```", text):
        return NO_FENCE
    return next((fix for slip, fix in _FIX_AT.items() if re.compile(slip).match(text, position)), None)


def is_longer_list(text: str, most: int) -> bool:
    """Whether the text opens a JSON list of over `most` items. Only one is in memory at a time."""
    opening = re.match(r"\s*\[\s*", text)
    if not opening or text.count(",") < most:
        return False
    read_item = json.JSONDecoder().raw_decode
    comma = re.compile(r"\s*,\s*(?![\s\]])")
    position = opening.end()
    for _ in range(most):
        try:
            following = comma.match(text, read_item(text, position)[1])
        except (ValueError, RecursionError):
            return False
        if not following:
            return False
        position = following.end()
    return True


def plain_copy(value: Any, what: str, depth: int = 1) -> Any:
    """Return a copy made of JSON's own types. Dates become ISO 8601; what JSON can't hold is refused."""
    kind = type(value)
    if kind is str or kind is bool or value is None:
        return value
    if isinstance(value, _CONTAINERS):
        if depth > limits.NESTING:
            raise too_deep(what)
        if not isinstance(value, dict):
            return [plain_copy(item, what, depth + 1) for item in value]
        if _TEXT.issuperset(map(type, value)) and _SIMPLE.issuperset(map(type, value.values())):
            return dict(value)
        copy = {}
        for key, item in value.items():
            if type(key) is not str:
                if not isinstance(key, str):
                    raise InvalidInput(f"{what} has a key of type {type(key).__name__}; keys must be text")
                key = plain_text(key)
            copy[key] = item if type(item) is str else plain_copy(item, what, depth + 1)
        return copy
    if kind is int:
        if value.bit_length() > 4096:
            raise InvalidInput(f"{what} holds a number with too many digits")
        return value
    if kind is float:
        if not math.isfinite(value):
            raise InvalidInput(f"{what} holds {value}, which JSON can't store", fix="use null or text")
        return value
    return plain_copy(_as_json_type(value, what), what, depth)


def object_of(value: Any, what: str) -> Json:
    """Return a plain copy of a value that must be a JSON object."""
    copy = plain_copy(value, what)
    if not isinstance(copy, dict):
        raise InvalidInput(f"{what} must be a JSON object", fix='write it like {"name": "Alice"}')
    return copy


def plain_text(text: str) -> str:
    """Return the text without its subclass. For an enum's member, `str` may give the name instead."""
    return str.__str__(text)


def _as_json_type(value: Any, what: str) -> Any:
    """Return the JSON value that an enum, date, mapping or subclass stands for."""
    from datetime import date

    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value)
    raise InvalidInput(
        f"{what} holds a {type(value).__name__}, which JSON can't store",
        fix="convert it to text, a number, a list or a dict",
    )
