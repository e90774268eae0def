"""What every part of the stored view asks its questions with."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from ontobus.graph.cells import key, load
from ontobus.graph.tables.database import Database, Row, head, paged
from ontobus.graph.tables.lookahead import Lookahead, pages
from ontobus.support.errors import StoreUnavailable

T = TypeVar("T")


class BaseView:
    """The look-ups that the parts of `StoredView` share. It serves one read or write."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._ahead: Lookahead | None = None

    def ahead(
        self,
        items: Iterable[T],
        needs: Callable[[T], Iterable[Any]],
        *,
        even_for_one: bool = False,
        wanted: int | None = None,
    ) -> Iterator[T]:
        """The same items. While one is at hand, a look-up for it is made for its whole page at once.

        `needs` gives the ids, properties' values, triples and events that an item may be looked up by.
        It changes no answer, and a look-up that it did not foresee is only made by itself.
        So are those of a lone item, unless `even_for_one` says that it has many.
        `wanted` is how many items the caller expects to take, if it knows.
        """
        lookahead = None
        for page in pages(items, wanted):
            if len(page) > 1 or lookahead or even_for_one:
                self._database.settle(None)
                lookahead = Lookahead(self._database, chain.from_iterable(map(needs, page)), lookahead)
            for item in page:
                # Again for each, since the loop's body may have looked ahead over something else.
                self._ahead = lookahead or self._ahead
                yield item

    def head(self) -> int:
        """How many records there are."""
        self._database.settle(None)
        return head(self._database)

    def unfolding(self) -> StoreUnavailable | None:
        """Why nothing may be written or delivered, if a merge has brought folded records back into a file."""
        return None

    def _rows_of(
        self, sql: str, entity_id: str, *leading: Any, about: Collection[str] | None = None
    ) -> list[Row]:
        """One id's rows from a query for `IN (*)`, whose first column is the id's key."""
        rows = self._ahead.rows_of(sql, key(entity_id), *leading) if self._ahead else None
        if rows is not None:
            return rows
        return self._rows(sql.replace("IN (*)", "= ?"), *leading, key(entity_id), about=about)

    def _rows(self, sql: str, *parameters: Any, about: Collection[str] | None = None) -> list[Row]:
        self._database.settle(about)
        return self._database.rows(sql, parameters)

    def _paged(self, sql: str, *parameters: Any, after: int = 0) -> Iterator[Row]:
        self._database.settle(None)
        return paged(self._database, sql, *parameters, after=after)

    def _docs(self, sql: str, *parameters: Any) -> Iterator[Any]:
        return (load(doc) for _, doc in self._paged(sql, *parameters))
