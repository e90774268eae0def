"""Holds a long answer on the disk, so that the store is let go before anyone reads it."""

import heapq
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, TypeVar

from ontobus.graph.model import EntityData
from ontobus.graph.where import Order
from ontobus.support.batches import batches
from ontobus.support.errors import StoreUnavailable
from ontobus.support.jsontext import compact

T = TypeVar("T")

NO_ROOM = "temporary-file"
"""The `rule` of the error for an answer that can't be held."""
PAGE = 100
_HELD_IN_MEMORY = 2_000
_SORTED_AT_ONCE = 5_000


class Spool:
    """Sequences of JSON values, each taken in at once and given back a page at a time.

    The first values stay in memory, so a short answer needs no file. The file has no name, and goes with us.
    """

    def __init__(self) -> None:
        self._room = _HELD_IN_MEMORY
        self._file: IO[bytes] | None = None

    def keep(self, items: Iterable[T]) -> Iterator[T]:
        """Take in all the items now, and return an iterator over them, which lasts until `close`."""
        items = iter(items)
        first = list(islice(items, self._room))
        self._room -= len(first)
        places = [self._write(page) for page in batches(items, PAGE)]
        return self._replayed(first, places)

    def keep_in_order(self, entities: Iterable[EntityData], order: Order) -> Iterator[EntityData]:
        """As `keep`, but sorted: in runs now, which are merged as they are read."""
        runs = [self.keep(order.sorted(run)) for run in batches(entities, _SORTED_AT_ONCE)]
        return heapq.merge(*runs, key=order.place, reverse=order.downwards)

    def close(self) -> None:
        if self._file:
            # Closing tries a failed write again, and would hide the error that explains it.
            with suppress(OSError):
                self._file.close()

    def _write(self, page: list[Any]) -> int:
        """Add a page to the file, and return where it starts."""
        import tempfile  # It is slow to import, and most answers are short.

        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
            place = self._file.seek(0, os.SEEK_END)
            self._file.write(f"{compact(page)}\n".encode())
            self._file.flush()
        except OSError as error:
            raise StoreUnavailable(
                f"can't hold a long answer in a temporary file: {error.strerror}",
                rule=NO_ROOM,
                fix="free some space, or set TMPDIR to a folder that has more",
            ) from None
        return place

    def _replayed(self, first: list[T], places: list[int]) -> Iterator[T]:
        yield from first
        for place in places:
            assert self._file is not None
            self._file.seek(place)
            yield from json.loads(self._file.readline())
