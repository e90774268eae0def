"""The stored view of a file: its index, with what the index trails by and what the log has wrong."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ontobus.graph.log.index import Index
from ontobus.graph.model import EntityData
from ontobus.graph.stored_view import StoredView
from ontobus.graph.views.base import T
from ontobus.graph.views.log import Unreadable
from ontobus.support.errors import StoreUnavailable


class IndexView(StoredView):
    """The graph in the index, with this process's unindexed commits laid over it."""

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._index = index

    def ahead(
        self,
        items: Iterable[T],
        needs: Callable[[T], Iterable[Any]],
        *,
        even_for_one: bool = False,
        wanted: int | None = None,
    ) -> Iterator[T]:
        # Looking ahead would index the commits that were put off, which costs more than it saves.
        if self._index.unindexed:
            return iter(items)
        return super().ahead(items, needs, even_for_one=even_for_one, wanted=wanted)

    def get(self, entity_id: str) -> EntityData | None:
        return self._index.unindexed.entity(entity_id, super().get(entity_id))

    def get_many(self, entity_ids: Iterable[str]) -> dict[str, EntityData | None]:
        found = super().get_many(entity_ids)
        return {entity_id: self._index.unindexed.entity(entity_id, one) for entity_id, one in found.items()}

    def lines_of(self, numbers: Iterable[int]) -> dict[int, int]:
        return self._index.lines_of(numbers)

    def unfolding(self) -> StoreUnavailable | None:
        return self._index.unfolding()

    def unreadable(self) -> list[Unreadable]:
        found = {problem.line: problem.reason for problem in self._index.problems() if not problem.debris}
        return [Unreadable(*item) for item in sorted(found.items())]
