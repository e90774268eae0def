"""Printing rows for people."""

from collections.abc import Iterable

from ontobus.cli.output import say


def show(lines: Iterable[str]) -> None:
    """A line break inside a name is spelled out, or the name could forge a row."""
    if text := "\n".join(line.replace("\n", "\\n") for line in lines):
        say(text)
