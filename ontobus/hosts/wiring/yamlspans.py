"""Edits to a YAML file's top-level keys that leave every other character as it is.

Each addition is undone exactly by its removal. The caller reads the result back.
"""

import json
import re

import yaml


def add_key(text: str, key: str, value: str | list[str]) -> str:
    top = _top(text)
    newline = _newline(text)
    if isinstance(top, yaml.MappingNode) and top.flow_style:
        return _add_in_flow(text, top, f"{json.dumps(key)}: {json.dumps(value)}")
    indent = " " * top.start_mark.column if isinstance(top, yaml.MappingNode) else ""
    if isinstance(value, str):
        lines = [f"{indent}{key}: {_written(value)}"]
    else:
        lines = [f"{indent}{key}:", *(f"{indent}  - {_written(item)}" for item in value)]
    document_end = re.search(r"(?m)^\.\.\.\s", text + "\n")
    end = document_end.start() if document_end else len(text)
    if text[:end].lstrip("\ufeff") and text[end - 1] not in "\r\n":
        return text + newline + newline.join(lines)
    return text[:end] + newline.join(lines) + newline + text[end:]


def remove_key(text: str, key: str) -> str:
    top = _top(text)
    assert isinstance(top, yaml.MappingNode)
    return _remove(text, top, [name.value for name, _ in top.value].index(key))


def source(text: str, key: str) -> str | None:
    """A key's value as it is written, or None if the key is missing."""
    value = _value(text, key)
    return None if value is None else text[value.start_mark.index : _end(value)]


def replace(text: str, key: str, written: str) -> str:
    value = _value(text, key)
    assert value is not None
    before, after = text[: value.start_mark.index], text[_end(value) :]
    if not written:
        return before.removesuffix(" ") + after
    return before + (" " if before.endswith(":") else "") + written + after


def is_list(text: str, key: str) -> bool:
    return isinstance(_value(text, key), yaml.SequenceNode)


def add_item(text: str, key: str, item: str) -> str:
    items = _value(text, key)
    assert isinstance(items, yaml.SequenceNode)
    if items.flow_style:
        return _add_in_flow(text, items, _quoted(item))
    line = text[_line_start(text, items.value[-1].start_mark.index) :]
    indent = line[: len(line) - len(line.lstrip(" "))]
    end = _line_end(text, _end(items))
    return f"{text[:end]}{_newline(text[end:] or text)}{indent}- {_written(item)}{text[end:]}"


def remove_item(text: str, key: str, item: str) -> str:
    items = _value(text, key)
    assert isinstance(items, yaml.SequenceNode)
    return _remove(text, items, [node.value for node in items.value].index(item))


def _top(text: str) -> yaml.Node | None:
    # Bytes that were not UTF-8, and tabs, give way to as many characters that PyYAML accepts.
    readable = re.sub("[\ud800-\udfff]", "x", text).replace("\t", " ")
    top: yaml.Node | None = yaml.compose(readable, yaml.SafeLoader)
    return top


def _value(text: str, key: str) -> yaml.Node | None:
    top = _top(text)
    members = top.value if isinstance(top, yaml.MappingNode) else []
    return next((value for name, value in members if name.value == key), None)


def _spans(node: yaml.CollectionNode) -> list[tuple[int, int]]:
    if isinstance(node, yaml.MappingNode):
        return [(name.start_mark.index, _end(value)) for name, value in node.value]
    return [(item.start_mark.index, _end(item)) for item in node.value]


def _end(node: yaml.Node) -> int:
    """Where a value's own text ends. A block's end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _spans(node)[-1][1]
    return int(node.end_mark.index)


def _add_in_flow(text: str, node: yaml.CollectionNode, written: str) -> str:
    if not node.value:
        inside = node.start_mark.index + 1
        return text[:inside] + written + text[inside:]
    end = _spans(node)[-1][1]
    return f"{text[:end]}, {written}{text[end:]}"


def _remove(text: str, node: yaml.CollectionNode, index: int) -> str:
    """The text without one member of a mapping or a list."""
    spans = _spans(node)
    start, end = spans[index]
    if not node.flow_style:
        return _remove_lines(text, start, end)
    if index and "#" not in text[spans[index - 1][1] : start]:
        return text[: spans[index - 1][1]] + text[end:]
    return text[:start] + re.sub(r"^\s*, ?", "", text[end:])


def _remove_lines(text: str, start: int, end: int) -> str:
    before, after = text[: _line_start(text, start)], text[_line_end(text, end) :]
    if after:
        return before + after.removeprefix(_newline(after))
    return before.removesuffix(_newline(text))


def _line_start(text: str, position: int) -> int:
    return max(text.rfind(mark, 0, position) for mark in "\r\n\ufeff") + 1


def _line_end(text: str, position: int) -> int:
    return position + len(re.split("[\r\n]", text[position:], maxsplit=1)[0])


def _newline(text: str) -> str:
    found = re.search("\r*\n|\r", text)
    return found[0] if found else "\n"


def _written(word: str) -> str:
    """A word as YAML, without quotes where that is surely safe."""
    if re.fullmatch(r"[\w.~/][\w./*-]*", word, re.ASCII) and yaml.safe_load(word) == word:
        return word
    return _quoted(word)


def _quoted(word: str) -> str:
    """A word in quotes and in ASCII, which suits the file whatever its encoding."""
    return yaml.safe_dump(word, default_style='"', width=1 << 20).strip()
