"""Spares a pass that fills empty tables from looking up what it has not put there."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

_MOST_KEYS = 1_000_000
"""About 70 MB. A longer pass looks everything up from there on."""


class KnownKeys:
    """The hashes of all the ids and triples in the tables, for as long as these are known."""

    def __init__(self, *, are_tables_empty: bool) -> None:
        self._hashes: set[int] | None = set() if are_tables_empty else None

    @property
    def has_all(self) -> bool:
        return self._hashes is not None

    def perhaps_stored(self, keys: Iterable[K]) -> list[K]:
        """The keys that are worth looking up."""
        hashes = self._hashes
        if hashes is None:
            return list(keys)
        return [key for key in keys if hash(key) in hashes]

    def add(self, keys: Iterable[Hashable]) -> None:
        if self._hashes is None:
            return
        self._hashes.update(map(hash, keys))
        if len(self._hashes) > _MOST_KEYS:
            self._hashes = None
