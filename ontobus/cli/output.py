"""Printing, for programs and for people."""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any

from ontobus.support.batches import batches
from ontobus.support.decoding import encoding_warnings

# Control characters and direction overrides would let a name repaint or reorder the terminal.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ITEMS_AT_ONCE = 200


def inert(text: str) -> str:
    """Users' text made safe for a terminal."""
    return re.sub(_UNSAFE, lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Spell out the line breaks in a text, or a name could forge a row."""
    return text.replace("\n", "\\n")


def is_for_a_person() -> bool:
    """Whether text goes to a terminal, and so is laid out by `cli.terminal` rather than printed plainly."""
    return sys.stdout.isatty()


def print_json(value: Any) -> None:
    if isinstance(value, list):
        print_json_list(value)
    else:
        print(json.dumps(value, indent=2))


def print_json_list(items: Iterable[Any]) -> bool:
    """Print the items as `print_json` prints a list, and return whether there were any."""
    has_items = _write_list(items, indent="")
    print()
    return has_items


def print_json_lists(lists: dict[str, Iterable[Any]]) -> None:
    """Print an object of lists as `print_json` would, without holding them."""
    for place, (key, items) in enumerate(lists.items()):
        sys.stdout.write(f"{',' if place else '{'}\n  {json.dumps(key)}: ")
        _write_list(items, indent="  ")
    print("\n}")


def _write_list(items: Iterable[Any], indent: str) -> bool:
    """Write a list a few items at a time, and return whether there were any."""
    has_items = False
    for some in batches(items, _ITEMS_AT_ONCE):
        text = json.dumps(some, indent=2).removeprefix("[").removesuffix("\n]")
        sys.stdout.write(("," if has_items else "[") + text.replace("\n", f"\n{indent}"))
        has_items = True
    sys.stdout.write(f"\n{indent}]" if has_items else "[]")
    return has_items


def print_json_rows(lists: dict[str, list[Any]]) -> None:
    """Print lists as JSON, one item a line. For thousands, indenting takes as long as a scan."""
    parts = []
    for key, items in lists.items():
        rows = ",".join(f"\n    {json.dumps(item)}" for item in items)
        parts.append(f'  "{key}": [{rows}\n  ]' if items else f'  "{key}": []')
    print("{\n" + ",\n".join(parts) + "\n}")


def show(lines: Iterable[str]) -> None:
    """Print many rows at once, each made safe and kept on one line."""
    # Asking whether a line is printable is far quicker than searching it for what isn't.
    rows = [line if line.isprintable() else inert(one_line(line)) for line in lines]
    if text := "\n".join(rows):
        print(text)


def print_result(as_json: bool, data: Any, lines: Iterable[str]) -> None:
    """Print a command's result: `data` for a program, or else `lines` for a person."""
    if as_json:
        print_json(data)
    else:
        show(lines)


def say(text: str = "") -> None:
    """Print one line."""
    print(inert(one_line(text)))


def warn_of_encoding(text: str, path: str) -> None:
    """Warn of a stray byte in input that was read all the same."""
    for found in encoding_warnings(text, path):
        tell("warning", found.located)


def tell(label: str, text: str) -> None:
    """Print an error, warning or note on one line, apart from the result."""
    tell_lines(label, one_line(text))


def tell_lines(label: str, text: str) -> None:
    """As `tell`, for text whose line breaks are all ours, as those of an OntobusError are."""
    print(inert(f"{label}: {text}"), file=sys.stderr)
