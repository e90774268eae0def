"""Did-you-mean."""

from collections.abc import Iterable


def closest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # Only needed once something is wrong.

    spellings = {name.casefold(): name for name in sorted(known, reverse=True)}
    close = get_close_matches(word[:100].casefold(), spellings, n=1, cutoff=0.7)
    return spellings[close[0]] if close else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to end a message with, or nothing."""
    close = closest(word, known)
    return f"; did you mean {close}?" if close else ""
