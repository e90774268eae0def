"""YAML read into JSON's types, with line numbers and bounds.

Values are built from the parser's events rather than by `yaml.safe_load`, which lets the last of two equal
keys win, turns `No` into false, expands aliases without limit, and forgets lines. Scalars follow YAML 1.2;
dates and keys stay text.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from ontobus.support import limits
from ontobus.support.decoding import STRAY, not_unicode, stray_lines
from ontobus.support.errors import InvalidInput, as_syntax_error
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import NO_FENCE

KeyPath = tuple[str | int, ...]

STRAY_MARK = "\ufdd0"
"""Stands in for a stray byte, which no parser accepts. Unicode keeps this character for internal use."""

_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A leading zero or plus marks a code, such as a phone number, rather than an amount.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\(?:u|U0000)[dD][89a-fA-F]")
_TOO_DEEP = f"over the nesting limit of {limits.NESTING} levels"
_CORE_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "map", "seq")}
_TEXT_TAGS = {"!", "tag:yaml.org,2002:str", "tag:yaml.org,2002:timestamp"}
_FIX_AT = {
    **dict.fromkeys("@%`", "quote a value that starts with @, % or `"),
    "*": 'write * in quotes, as "*"',
    ":": "check the indentation, and quote a value that holds a colon",
    "[": "close the [, and quote an item that holds brackets of its own",
}
"""What to do about the usual slips, by the character at which the parser stopped or its last part began."""


class Document(NamedTuple):
    """Parsed YAML, with the line of each key and list item."""

    data: Any
    lines: dict[KeyPath, int]

    def line_of(self, *keys: str | int) -> int:
        """Return the line of a key or list item, or of the nearest thing that holds it."""
        while keys and keys not in self.lines:
            # A lone mapping may stand for a list of one, and then its keys have no index before them.
            unlisted = (*keys[:-2], keys[-1])
            if keys[-2:-1] == (0,) and unlisted in self.lines:
                return self.lines[unlisted]
            keys = keys[:-1]
        return self.lines.get(keys, 1)


def parse_yaml(text: str, *, path: str, limit: int = limits.SETTINGS_BYTES, first_line: int = 1) -> Document:
    """Parse YAML, or raise InvalidInput with the file and line. A stray byte may stand only in a comment.

    `limit` bounds the size with aliases expanded.
    """
    strays = [first_line - 1 + line for line in stray_lines(text)]
    if not strays:
        return _parse(text, path, limit, first_line)
    try:
        document = _parse(re.sub(STRAY, STRAY_MARK, text), path, limit, first_line)
    except InvalidInput as error:
        # Half of a Shift-JIS character can be a backslash or a bracket, and is then the real cause.
        uncommented = stray_lines(re.sub(r"(?<!\S)#.*", "", text))
        raise (not_unicode(path, first_line - 1 + uncommented[0]) if uncommented else error) from None
    refuse_strays(document, strays, path)
    return document


def yaml_events(text: str) -> Iterator[Any]:
    """The parser's events, up to a syntax error if there is one. `parse_yaml` reports that."""
    loader = yaml.BaseLoader if _SURROGATE_ESCAPE.search(text) else _FAST_LOADER
    with suppress(yaml.YAMLError, ValueError, OverflowError):
        yield from iter(loader(re.sub(STRAY, STRAY_MARK, text)).get_event, None)


def refuse_strays(document: Document, strays: list[int], path: str, keys: KeyPath = ()) -> None:
    """Raise InvalidInput if a key or value holds STRAY_MARK. `strays` are the lines with a stray byte."""
    value = document.data
    for key in keys:
        value = value[key]
    if any(isinstance(text, str) and STRAY_MARK in text for text in (*keys[-1:], value)):
        start = document.line_of(*keys)
        raise not_unicode(path, min((line for line in strays if line >= start), default=strays[0]))
    for key, _ in members(value):
        refuse_strays(document, strays, path, (*keys, key))


def members(value: Any) -> Iterable[tuple[Any, Any]]:
    """Return a mapping's items, a list's numbered items, or nothing for a scalar."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


def _parse(text: str, path: str, limit: int, first_line: int) -> Document:
    fix = None
    try:
        try:
            return _Builder(_FAST_LOADER(text).get_event, path, limit, first_line).document()
        except (yaml.YAMLError, UnicodeError) as error:
            # The slower parser accepts JSON's surrogate escapes, and says where a control character is.
            if isinstance(error, yaml.MarkedYAMLError) and not _SURROGATE_ESCAPE.search(text):
                raise
            return _Builder(yaml.BaseLoader(text).get_event, path, limit, first_line).document()
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        problem = " ".join(part for part in (error.problem, error.context) if part)
        # libyaml looks ahead, so it can meet a nesting limit of its own before the builder meets ours.
        if error.problem_mark and _open_brackets(text[: error.problem_mark.index]) > limits.NESTING:
            raise InvalidInput(_TOO_DEEP, path=path, line=line) from None
        fix = _likely_fix(text, error)
    except yaml.reader.ReaderError as error:
        line = first_line + text.count("\n", 0, error.position)
        problem = "it holds a control character"
    except (ValueError, OverflowError):
        line, problem = first_line, "an escape names no character"
    raise as_syntax_error(InvalidInput(f"invalid YAML: {problem}", path=path, line=line, fix=fix))


def _likely_fix(text: str, error: yaml.MarkedYAMLError) -> str | None:
    """Return what to do about a syntax error, judging by the text around it."""
    marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
    if not marks:
        return None
    # A slip often shows only on the next line.
    last = marks[-1].line
    nearby = "\n".join(text.split("\n", last + 1)[max(last - 1, 0) : last + 1])
    if text.lstrip().startswith("```") or re.search("(?m)^```", nearby):
        return NO_FENCE
    if re.search("(?m)(^ *|[:,-])\u00a0", nearby):
        return "replace the no-break space on this line, or the one before, with a plain space"
    if re.search(r"(?m)^ *\t", nearby):
        return "indent with spaces, not tabs"
    if re.search(r"(?m)^ *//", text[: marks[-1].index + 2]):
        return "take out the // comment, or start it with #"
    characters = [text[mark.index : mark.index + 1] for mark in marks]
    return next((_FIX_AT[character] for character in characters if character in _FIX_AT), None)


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "[{")) - sum(map(text.count, "]}"))


class _Builder:
    """Builds a Document from a parser's events, counting its size and depth as it goes."""

    def __init__(self, next_event: Callable[[], Any], path: str, limit: int, first_line: int) -> None:
        self._next_event = next_event
        self._path = path
        self._limit = limit
        self._first_line = first_line
        self._size = 0
        self._deepest = 0
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._lines: dict[KeyPath, int] = {(): first_line}

    def document(self) -> Document:
        data = None
        for event in iter(self._next_event, None):
            if isinstance(event, yaml.NodeEvent):
                if data is not None and getattr(event, "value", None) != "":
                    raise self._invalid("a second document starts here", event)
                value = self._value(event, ())
                data = value if data is None else data
        return Document(data, self._lines)

    def _value(self, event: Any, keys: KeyPath) -> Any:
        kind = type(event)
        if kind is yaml.ScalarEvent and not event.anchor and not event.tag:
            # Most values are such. Their depth was counted with whatever holds them.
            self._size += len(event.value) + 1
            if self._size > self._limit:
                raise self._too_large(event)
            return _scalar(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise self._invalid(f"the alias *{event.anchor} has no anchor", event)
            value, size, height = self._anchors[event.anchor]
            self._grow(size, len(keys) + height, event)
            return value
        if event.tag and event.tag not in _CORE_TAGS and event.tag not in _TEXT_TAGS:
            raise self._invalid(f"the tag {event.tag} is not supported", event)
        size_before, deepest_before, self._deepest = self._size, self._deepest, 0
        if kind is yaml.ScalarEvent:
            self._grow(len(event.value) + 1, len(keys), event)
            value = _scalar(event)
        else:
            self._grow(1, len(keys) + 1, event)
            value = self._mapping(keys) if kind is yaml.MappingStartEvent else self._sequence(keys)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - len(keys))
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _sequence(self, keys: KeyPath) -> list[Any]:
        items: list[Any] = []
        while type(event := self._next_event()) is not yaml.SequenceEndEvent:
            item_keys = (*keys, len(items))
            self._lines[item_keys] = self._first_line + event.start_mark.line
            items.append(self._value(event, item_keys))
        return items

    def _mapping(self, keys: KeyPath) -> dict[str, Any]:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while (kind := type(event := self._next_event())) is not yaml.MappingEndEvent:
            if kind is not yaml.ScalarEvent:
                raise self._invalid("a key must be plain text", event)
            key = event.value
            self._size += len(key)
            item_keys = (*keys, key)
            self._lines[item_keys] = self._first_line + event.start_mark.line
            value = self._value(self._next_event(), item_keys)
            if key == "<<" and not event.style:
                for source in reversed(value if isinstance(value, list) else [value]):
                    if not isinstance(source, dict):
                        raise self._invalid("<< merges only mappings", event)
                    merged.update(source)
            elif key in found and found[key] != value:
                raise self._error(f"duplicate key {key[:40]!r}", event)
            else:
                found[key] = value
        return {**merged, **found} if merged else found

    def _grow(self, size: int, depth: int, event: Any) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if self._size > self._limit:
            raise self._too_large(event)
        if depth > limits.NESTING:
            raise self._error(_TOO_DEEP, event)

    def _too_large(self, event: Any) -> InvalidInput:
        limit = size_in_words(self._limit)
        return self._error(f"over the size limit of {limit} once aliases are expanded", event)

    def _invalid(self, problem: str, event: Any) -> InvalidInput:
        return as_syntax_error(self._error(f"invalid YAML: {problem}", event))

    def _error(self, message: str, event: Any) -> InvalidInput:
        return InvalidInput(message, path=self._path, line=self._first_line + event.start_mark.line)


def _scalar(event: Any) -> Any:
    text: str = event.value
    if event.style == '"' and not text.isascii() and _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if event.tag in _TEXT_TAGS or (event.style and not event.tag):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    return text
