"""Finds entities by their values or words, through the indexes on those."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from ontobus.graph.cells import key, load, restored_for
from ontobus.graph.model import EntityData, holds, holds_all, kind_of, listed
from ontobus.graph.tables import terms
from ontobus.graph.tables.database import PAGE, Row, rows_among
from ontobus.graph.views.present import PresentView
from ontobus.graph.where import Test, Where
from ontobus.rules.values import comparable
from ontobus.support.jsontext import Json

_PARSED_SINGLY = 96
_MOST_HOLDERS_AHEAD = 4 * PAGE


class SearchView(PresentView):
    """The entities that match a filter, hold a value or hold some words."""

    def find(self, type_name: str | None, where: Where) -> Iterator[EntityData]:
        """The entities of a type, or of any, that match a filter, in order of creation."""
        return filter(where.matches_entity, self.candidates(type_name, where))

    def candidates(
        self, type_name: str | None, where: Where, rows: Where | None = None, also: Collection[int] = ()
    ) -> Iterator[EntityData]:
        """Every entity that matches, also with some of its properties left out, and perhaps others.

        Those that fail `rows` need not be among them. Those whose seqs are in `also` are, whatever they hold.
        """
        for test in where.tests:
            if test.name == "id" and test.operator in ("$eq", "$in") and None not in test.options:
                return self._with_ids(type_name, test)
        choices = _choices(where)
        if rows:
            choices += [choice for choice in terms.spans(rows) if choice not in choices]
        return self._narrowed(type_name, choices, also)

    def created_by(
        self, skill: str, type_name: str, where: Where, also: Collection[int] = ()
    ) -> Iterator[EntityData]:
        """As `candidates`, but only those that a skill created under this name."""
        writers, kind = (key(skill), restored_for(skill)), kind_of(type_name)
        usable = [choice for choice in _choices(where) if terms.can_index(choice[0])]
        if usable:
            self._database.settle(None)
            seqs = sorted({*terms.narrowest(self._database, usable, kind), *also})
            among = """SELECT e.seq, e.doc FROM entities e CROSS JOIN records r WHERE r.seq = e.seq
                AND r.event = 'created' AND r.skill IN (?, ?) AND e.seq IN (*) ORDER BY e.seq"""
            return _parsed(rows_among(self._database, among, seqs, *writers))
        sql = """SELECT r.seq, e.doc FROM records r CROSS JOIN entities e
            WHERE r.skill = ? AND r.kind = ? AND r.event = 'created' AND e.seq = r.seq AND e.kind = r.kind
            AND r.seq > ? ORDER BY r.seq LIMIT ?"""
        return _parsed(heapq.merge(*(self._paged(sql, writer, key(kind)) for writer in writers)))

    def having(self, name: str, value: Any, type_name: str | None = None) -> Iterator[EntityData]:
        candidates = self._holders_ahead(name, value, type_name)
        if candidates is None:
            candidates = self._narrowed(type_name, terms.spans(Where.equal_to({name: value})))
        return (entity for entity in candidates if holds(entity["properties"].get(name), value))

    def having_all(self, values: Json, type_name: str) -> Iterator[EntityData]:
        if len(values) == 1:
            return self.having(*next(iter(values.items())), type_name)
        candidates = self._narrowed(type_name, terms.spans(Where.equal_to(values)))
        return (entity for entity in candidates if holds_all(entity["properties"], values))

    def with_words(self, words: list[str], also: Collection[int] = ()) -> Iterator[EntityData]:
        """The entities whose `indexed_text` holds each folded word, and the seqs in `also`, oldest first."""
        if not words:
            return self.entities()
        self._database.settle(None)
        return self._by_seq(sorted({*terms.with_words(self._database, words), *also}))

    def with_secrets(self) -> dict[int, EntityData]:
        """The entities that hold a secret, by their seqs."""
        self._database.settle(None)
        seqs = terms.with_secrets(self._database)
        return dict(zip(seqs, self._by_seq(seqs), strict=True))

    def _narrowed(
        self,
        type_name: str | None,
        choices: Iterable[tuple[str, list[terms.Span]]],
        also: Collection[int] = (),
    ) -> Iterator[EntityData]:
        usable = [choice for choice in choices if terms.can_index(choice[0])]
        if not usable:
            return self.entities(type_name)
        self._database.settle(None)
        if type_name and len(usable) == 1 and not also:
            in_order = terms.holders_in_order(self._database, *usable[0], kind_of(type_name))
            if in_order is not None:
                return _parsed(in_order)
        seqs = terms.narrowest(self._database, usable, type_name and kind_of(type_name))
        return self._by_seq(sorted({*seqs, *also}) if also else seqs)

    def _with_ids(self, type_name: str | None, test: Test) -> Iterator[EntityData]:
        """The candidates for a test of `id`: the entities with such an id, or with such a property."""
        choices = list(terms.spans(Where((test,))))
        if not choices:
            return self.entities(type_name)
        self._database.settle(None)
        kind = type_name and kind_of(type_name)
        seqs = set(terms.narrowest(self._database, choices, kind))
        keys = (key(option) for option in test.options if isinstance(option, str))
        rows = rows_among(self._database, "SELECT seq, kind FROM entities WHERE id IN (*)", keys)
        seqs.update(seq for seq, its_kind in rows if not kind or its_kind == key(kind))
        return self._by_seq(sorted(seqs))

    def _holders_ahead(self, name: str, value: Any, type_name: str | None) -> Iterable[EntityData] | None:
        """The candidates for `having`, found with those of the page. None unless that was worth it."""
        ahead = self._ahead
        if (
            not ahead
            or type(value) not in (str, int)
            or value not in ahead.values
            or not terms.can_index(name)
        ):
            return None
        by_value = ahead.once((name, type_name), lambda: self._holders_of(name, ahead.values, type_name))
        return None if by_value is None else by_value.get(comparable(value), {}).values()

    def _holders_of(
        self, name: str, values: Collection[Any], type_name: str | None
    ) -> dict[Any, dict[str, EntityData]] | None:
        """By value and id, the entities that hold one of the values. None if there are many."""
        ((_, spans),) = terms.spans(Where((Test(name, "$in", list(values)),)))
        seqs = terms.few(self._database, name, spans, type_name and kind_of(type_name), _MOST_HOLDERS_AHEAD)
        if seqs is None:
            return None
        found: dict[Any, dict[str, EntityData]] = {}
        for entity in self._by_seq(seqs):
            for item in listed(entity["properties"].get(name)):
                if not isinstance(item, dict | list):
                    found.setdefault(comparable(item), {})[entity["id"]] = entity
        return found

    def _by_seq(self, seqs: list[int]) -> Iterator[EntityData]:
        rows = rows_among(self._database, "SELECT seq, doc FROM entities WHERE seq IN (*) ORDER BY seq", seqs)
        return _parsed(rows)


def _choices(where: Where) -> list[tuple[str, list[terms.Span]]]:
    """The ways in which the index could narrow a filter. It holds only properties."""
    return list(terms.spans(Where(tuple(test for test in where.tests if not test.reaches_own_field))))


def _parsed(rows: Iterator[Row]) -> Iterator[EntityData]:
    """The entities in rows of a seq and a document. The first few, which may be all that is read, singly."""
    for _, doc in islice(rows, _PARSED_SINGLY):
        yield load(doc)
    while page := [doc for _, doc in islice(rows, PAGE)]:
        # Parsed together, entities share their keys' strings, which are a third of their memory.
        yield from load(f"[{','.join(page)}]")
