"""Answers a look-up for a whole page of items at once, so that a loop does not cost a query for each."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any, TypeVar

from ontobus.graph.cells import key
from ontobus.graph.events import Change
from ontobus.graph.model import Triple
from ontobus.graph.tables.database import PAGE, Database, Row, page_sizes, rows_among
from ontobus.graph.tables.past import Stretch
from ontobus.support.batches import batches

T = TypeVar("T")

_TRIPLES_A_QUERY = 100
_RELATIONS = """SELECT source, rel, target, seq, doc FROM (VALUES {}) AS wanted CROSS JOIN relations
    WHERE source = wanted.column1 AND rel = wanted.column2 AND target = wanted.column3"""


def pages(items: Iterable[T], wanted: int | None = None) -> Iterator[list[T]]:
    """The items by the page. Those that are yet to be made begin with short ones, in case few are wanted."""
    sizes = repeat(PAGE) if isinstance(items, list) else page_sizes(wanted)
    rest = iter(items)
    while page := list(islice(rest, next(sizes))):
        yield page


def relation_rows(database: Database, triples: Iterable[Row]) -> Iterator[Row]:
    """The source, rel, target, seq and document of those that exist. The triples are of keys."""
    for some in batches(triples, _TRIPLES_A_QUERY):
        yield from database.rows(_RELATIONS.format(", ".join(["(?, ?, ?)"] * len(some))), [*chain(*some)])


class Lookahead:
    """The look-ups that a page of items may need. The first of a kind is made for them all.

    `needs` are ids, properties' values, triples and events, and are not gone through until one is asked for.
    What the `earlier` page found for an id is kept, since a hub comes up on every page.
    """

    def __init__(self, database: Database, needs: Iterable[Any], earlier: "Lookahead | None") -> None:
        self._database = database
        self._unread = needs
        self._inherited = earlier._rows if earlier else {}
        self._rows: dict[Hashable, dict[str, list[Row]]] = {}
        self._earlier_stretch: Stretch | None = earlier._stretch if earlier else None
        self._stretch: Stretch | None = None
        self._answers: dict[Hashable, Any] = {}

    def rows_of(self, sql: str, entity_key: str, *leading: Any) -> list[Row] | None:
        """An entity's rows from a query for `IN (*)` whose first column is its key. None if not expected."""
        if entity_key not in self._keys:
            return None
        question = sql, leading
        if question not in self._rows:
            known = self._inherited.get(question, {})
            found = {one: known.get(one, []) for one in self._keys}
            for row in rows_among(self._database, sql, self._keys - known.keys(), *leading):
                found[row[0]].append(row)
            self._rows[question] = found
        return self._rows[question][entity_key]

    def relation(self, triple: Triple) -> list[Row] | None:
        """The seq and document of a relation, as a list of one or none. None if it is not expected."""
        return self._relations.get(tuple(map(key, triple)))

    def stretch(self, entity_key: str, seq: int) -> Stretch | None:
        """The stretch of the log that the page's events lie in, if it tells of that entity at that record."""
        if entity_key not in self._keys or not self._span or not self._span[0] - 1 <= seq <= self._span[1]:
            return None
        if self._stretch is None:
            self._stretch = Stretch(self._database, self._keys, *self._span, self._earlier_stretch)
        return self._stretch

    def once(self, question: Hashable, answer: Callable[[], T]) -> T:
        if question not in self._answers:
            self._answers[question] = answer()
        found: T = self._answers[question]
        return found

    @cached_property
    def values(self) -> set[str | int]:
        return {need for need in self._needs if type(need) in (str, int)}

    @cached_property
    def _needs(self) -> list[Any]:
        return list(self._unread)

    @cached_property
    def _keys(self) -> set[str]:
        keys = {key(need) for need in self.values if isinstance(need, str)}
        for change in self._changes:
            keys.update(change.end_keys)
        return keys

    @cached_property
    def _changes(self) -> list[Change]:
        return [need for need in self._needs if isinstance(need, Change)]

    @cached_property
    def _span(self) -> tuple[int, int] | None:
        seqs = [change.seq for change in self._changes]
        return (min(seqs), max(seqs)) if seqs else None

    @cached_property
    def _relations(self) -> dict[Row, list[Row]]:
        found: dict[Row, list[Row]] = {tuple(map(key, one)): [] for one in self._needs if type(one) is tuple}
        found |= {row[:3]: [row[3:]] for row in relation_rows(self._database, found)}
        return found
