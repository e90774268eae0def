"""Going through many items a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield lists of `size` items, and a last one with the rest."""
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch
