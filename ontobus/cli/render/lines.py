"""Printing many rows at once."""

import json
from collections.abc import Iterable

from ontobus.cli.output import inert, one_line
from ontobus.support.jsontext import Json


def show(lines: Iterable[str]) -> None:
    # Asking whether a line is printable is far quicker than searching it for what isn't.
    if text := "\n".join([line if line.isprintable() else inert(one_line(line)) for line in lines]):
        print(text)


def print_json_rows(lists: dict[str, list[Json]]) -> None:
    """One item a line: with thousands of items, Python's indenting encoder takes as long as the scan."""
    parts = []
    for key, items in lists.items():
        rows = ",".join(f"\n    {json.dumps(item)}" for item in items)
        parts.append(f'  "{key}": [{rows}\n  ]' if items else f'  "{key}": []')
    print("{\n" + ",\n".join(parts) + "\n}")
