"""Printing many rows at once."""

import json
from collections.abc import Iterable

from ontobus.cli.output import say
from ontobus.support.jsontext import Json


def show(lines: Iterable[str]) -> None:
    """A line break inside a name is spelled out, or the name could forge a row."""
    if text := "\n".join(line.replace("\n", "\\n") for line in lines):
        say(text)


def print_json_rows(lists: dict[str, list[Json]]) -> None:
    """One item a line: with thousands of items, Python's indenting encoder takes as long as the scan."""
    parts = []
    for key, items in lists.items():
        rows = ",".join(f"\n    {json.dumps(item)}" for item in items)
        parts.append(f'  "{key}": [{rows}\n  ]' if items else f'  "{key}": []')
    print("{\n" + ",\n".join(parts) + "\n}")
