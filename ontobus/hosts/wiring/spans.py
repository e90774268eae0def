"""Edits to JSON, JSONC or JSON5 text that leave every other character as it is.

The text must be valid: a library parses it first, and reads the result back. `remove` undoes `insert`
exactly, but for the blank inside a container that was empty, which the caller can put back with `replace`.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import json5

Keys = tuple[str | int, ...]
"""The way to a value: an object's key or a list's index at each level."""

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n\u2028\u2029]*|/\*.*?\*/)
    |"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}\[\]:,]|[^\s\ufeff{}\[\]:,/]+""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class _Node:
    """A value's place in the text."""

    lead: int  # Where its key starts, or the value itself if it has none.
    start: int
    end: int
    key: str | None = None
    comma: int | None = None  # Where the comma after it stands.
    children: list["_Node"] = field(default_factory=list)


def has_value(text: str) -> bool:
    """Whether there is more than blanks and comments."""
    return next(_tokens(text), None) is not None


def source(text: str, keys: Keys) -> str:
    """A value as it is written."""
    node = _find(text, keys)
    return text[node.start : node.end]


def line_of(text: str, keys: Keys) -> int:
    return text.count("\n", 0, _find(text, keys).lead) + 1


def replace(text: str, keys: Keys, written: str) -> str:
    """The text with `written` in the place of a value."""
    node = _find(text, keys)
    return text[: node.start] + written + text[node.end :]


def assign(text: str, keys: Keys, value: object) -> str:
    """The text with another value, laid out as the old one is."""
    node = _find(text, keys)
    if "\n" not in text[node.start : node.end]:
        return replace(text, keys, _inline(value))
    return replace(text, keys, _indented(value, text, _indent_at(text, node.lead)))


def insert(text: str, keys: Keys, key: str | None, value: object) -> str:
    """The text with one more member at the end of an object, or with no key, of a list."""
    parent = _find(text, keys)
    label = "" if key is None else f"{_inline(key)}: "
    closer = parent.end - 1
    end = _blank_start(text, parent, closer)
    outer = _indent_at(text, parent.lead)
    if not parent.children:
        indent = outer + _step(text)
        item = _newline(text) + indent + label + _indented(value, text, indent)
        if end == parent.start + 1:
            return text[:end] + item + _newline(text) + outer + text[closer:]
        return text[:end] + item + text[end:]
    last = parent.children[-1]
    has_own_lines = "\n" in text[parent.start : last.lead] or "\n" in text[last.end : end + 1]
    if has_own_lines or "//" in text[last.end : end]:
        indent = _indent_at(text, last.lead)
        item = _newline(text) + indent + label + _indented(value, text, indent)
    else:
        item = " " + label + _inline(value)
    if last.comma is None:
        return text[: last.end] + "," + text[last.end : end] + item + text[end:]
    return text[:end] + item + "," + text[end:]


def remove(text: str, keys: Keys) -> str:
    """The text without a member, its comma and the blank before it."""
    parent = _find(text, keys[:-1])
    node = _child(parent, keys[-1])
    start = _blank_start(text, parent, node.lead)
    after = text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    before = text[:start]
    if not re.match(r"[ \t]*[\r\n]", after):
        # Something else is on its line. That takes its place, rather than joining a comment above.
        is_first = node is parent.children[0] and node.comma is not None and len(parent.children) > 1
        if is_first or ("\n" in text[start : node.lead] and _needs_own_line(before, after)):
            before, after = text[: node.lead], after.lstrip(" \t")
    if node.comma is None and len(parent.children) > 1:
        comma = parent.children[-2].comma
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _needs_own_line(before: str, after: str) -> bool:
    last = list(_TOKEN.finditer(before))[-1]
    return last[0].startswith("//") or after.lstrip(" \t")[0] not in "]}"


def _blank_start(text: str, parent: _Node, position: int) -> int:
    """Where the last token or comment before that position ends."""
    return list(_TOKEN.finditer(text, parent.start, position))[-1].end()


def _inline(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _indented(value: object, text: str, indent: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=_step(text)).replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _step(text: str) -> str:
    """The text's own unit of indentation."""
    root = _find(text, ())
    return (root.children and _indent_at(text, root.children[0].lead)) or "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find(text: str, keys: Keys) -> _Node:
    tokens = _tokens(text)
    node = _parse(next(tokens), tokens)
    for key in keys:
        node = _child(node, key)
    return node


def _child(parent: _Node, key: str | int) -> _Node:
    if isinstance(key, int):
        return parent.children[key]
    # Of a key that is given twice, the last counts.
    return [child for child in parent.children if child.key == key][-1]


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token["comment"])


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(first.start(), first.start(), first.end())
    if first[0] not in ("{", "["):
        return node
    for token in tokens:
        if token[0] in ("}", "]"):
            node.end = token.end()
            break
        if token[0] == ",":
            node.children[-1].comma = token.start()
        elif first[0] == "[":
            node.children.append(_parse(token, tokens))
        else:
            next(tokens)  # The colon.
            member = _parse(next(tokens), tokens)
            member.lead, member.key = token.start(), _key(token[0])
            node.children.append(member)
    return node


def _key(written: str) -> str:
    if "\\" in written:
        return str(next(iter(json5.loads(f"{{{written}: 0}}"))))
    return written[1:-1] if written[0] in "\"'" else written
