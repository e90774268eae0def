"""Indexes on property values and on text. Each is built on first use, and kept current from then on.

They only narrow a search: every candidate is checked against the real filter.
"""

import struct
from collections.abc import Iterator
from typing import Any

from ontobus.graph.cells import key, load
from ontobus.graph.model import EntityData, kind_of, listed
from ontobus.graph.tables import long_texts
from ontobus.graph.tables.database import Database, Row, among, paged
from ontobus.graph.tables.passes import field_of, is_finished
from ontobus.graph.text import indexed_text
from ontobus.graph.where import LOWER_BOUNDS, RANGE_OPERATORS, Where
from ontobus.rules.spelling import composed, spellings
from ontobus.rules.values import sort_key
from ontobus.support.jsontext import compact
from ontobus.support.secrets import find_secret, secrets_edition

Span = tuple[bytes, bytes]
Replacement = tuple[int, EntityData | None, EntityData | None]
"""An entity's seq, with its old and its new state."""

_TEXTS = "\x02texts"
_RESPELLED = "\x02respelled"
"""The index of every text that is not stored in NFC, in any property, by its NFC spelling.

A property's own index holds text as it is spelt, so that it stays the one that 0.1.0 reads and keeps up.
"""
_SECRETS = f"\x02secrets {secrets_edition()}"
"""The index of the entities that hold a secret. Only another program's line can have put one there."""
_RESPELLABLE_ASCII = frozenset(b"K;`")
"""What NFC makes of the kelvin sign, the Greek question mark and the Greek varia."""
_LARGEST_NUMBER = 1e308
_FEW = 32
_HOLDERS = """SELECT t.entity, e.doc FROM terms t CROSS JOIN entities e
    WHERE t.field = ? AND t.value = ? AND t.kind = ? AND t.entity > ? AND e.seq = t.entity
    ORDER BY t.entity LIMIT ?"""
_INSERT_TERM = "INSERT INTO terms VALUES (?, ?, ?, ?)"
_DELETE_TEXT = "DELETE FROM texts WHERE rowid = ?"
_INSERT_TEXT = "INSERT INTO texts (rowid, text) VALUES (?, ?)"


def term(value: Any) -> bytes | None:
    """Bytes that sort as the value does within its family. None for what is not indexed."""
    if isinstance(value, bool):
        return b"b1" if value else b"b0"
    family, place = sort_key(value) or (None, None)
    if family == "text":
        return _text_term(value)
    if family == "time" and place:
        return b"t" + str(place.isoformat(timespec="microseconds")).encode()
    if family == "number":
        # Adding zero turns -0.0 into 0.0; flipping bits makes a float's bytes sort by value.
        number = max(-_LARGEST_NUMBER, min(value, _LARGEST_NUMBER)) + 0.0
        bits = int.from_bytes(struct.pack(">d", number))
        flipped = (1 << 64) - 1 if number < 0 else 1 << 63
        return b"n" + (bits ^ flipped).to_bytes(8)
    return None


def _text_term(text: str) -> bytes:
    return b"s" + text[: long_texts.SHORT_LENGTH].encode("utf-8", "surrogatepass")


def _exact_terms(value: Any) -> set[bytes | None]:
    if not isinstance(value, str):
        return {term(value)}
    long_term = long_texts.long_term(value)
    return {long_term} if long_term else set(map(term, spellings(value)))


def spans(where: Where) -> Iterator[tuple[str, list[Span]]]:
    """For each property that an index can narrow, the spans of terms that a match must fall in."""
    bounded: dict[str, Span] = {}
    for test in where.tests:
        name, operator, operand = test
        if operator in ("$eq", "$in"):
            terms = [exact for option in test.options for exact in _exact_terms(option)]
            if None not in terms:
                yield name, [(exact, exact) for exact in terms if exact]
        elif operator in RANGE_OPERATORS and (bound := term(operand)):
            if bound.startswith(b"s"):
                bound = _text_term(composed(operand))
            low, high = bounded.get(name, (bound[:1], bound[:1] + b"\xff" * 9))
            bounded[name] = (bound, high) if operator in LOWER_BOUNDS else (low, bound)
    yield from ((name, [span]) for name, span in bounded.items())


def narrowest(database: Database, choices: list[tuple[str, list[Span]]], kind: str | None) -> list[int]:
    """The seqs, in order, of the candidates under whichever choice has the fewest."""
    most = _FEW if len(choices) > 1 else 1 << 62
    while True:
        for name, its_spans in choices:
            found = few(database, name, its_spans, kind, most)
            if found is not None:
                return found
        most *= 16


def few(database: Database, name: str, within: list[Span], kind: str | None, most: int) -> list[int] | None:
    """The seqs, in order, of the candidates in some spans. None if there are `most` or more."""
    short = [span for span in within if not _is_long(span)]
    found = _candidates(database, _search(database, name, short), kind, most)
    if found is None or len(short) == len(within):
        return found
    long_terms = {span[0] for span in within if _is_long(span)}
    more = long_texts.candidates(database, name, long_terms, kind, most)
    return None if more is None else sorted({*found, *more})


def holders_in_order(database: Database, name: str, within: list[Span], kind: str) -> Iterator[Row] | None:
    """The seq and document of each holder of one value, so that a short answer needn't list them all.

    None unless the spans are one plain value, for which the index is in order of creation.
    """
    if len(within) != 1 or within[0][0] != within[0][1] or _has_spellings(within[0]) or _is_long(within[0]):
        return None
    return paged(database, _HOLDERS, _field(database, name), within[0][0], key(kind))


def _search(database: Database, name: str, within: list[Span]) -> list[tuple[int, Span]]:
    """Each field and span to look in, for a property's values."""
    search = []
    for field_name, its_spans in ((name, within), (_RESPELLED, list(filter(_has_spellings, within)))):
        if its_spans:
            field = _field(database, field_name)
            search += [(field, span) for span in its_spans]
    return search


def _is_long(span: Span) -> bool:
    return span[0].startswith(long_texts.FAMILY)


def _has_spellings(span: Span) -> bool:
    """Whether text that is not in NFC could belong in a span."""
    low, high = span
    is_plain = low == high and low.isascii() and _RESPELLABLE_ASCII.isdisjoint(low)
    return low.startswith(b"s") and not is_plain


def _candidates(
    database: Database, search: list[tuple[int, Span]], kind: str | None, most: int
) -> list[int] | None:
    found: set[int] = set()
    of_kind, kinds = (" AND kind = ?", [key(kind)]) if kind else ("", [])
    for field, test, values in _tests(search):
        sql = f"SELECT entity FROM terms WHERE field = ? AND {test}{of_kind} LIMIT ?"
        rows = database.rows(sql, [field, *values, *kinds, most])
        if len(rows) == most:
            return None
        found.update(row[0] for row in rows)
    return sorted(found)


def _tests(search: list[tuple[int, Span]]) -> Iterator[tuple[int, str, list[bytes]]]:
    """Each field to look in, with an SQL test and its values. Single values share a test."""
    exact: dict[int, dict[bytes, None]] = {}
    for field, (low, high) in search:
        if low == high:
            exact.setdefault(field, {})[low] = None
        else:
            yield field, "value BETWEEN ? AND ?", [low, high]
    for field, values in exact.items():
        yield from ((field, test, some) for test, some in among("value IN (*)", values))


def with_words(database: Database, words: list[str]) -> list[int]:
    field_of(database, _Texts())
    return database.search_texts(words)


def with_secrets(database: Database) -> list[int]:
    """The seqs, in order, of the entities that hold a secret."""
    # A host with 0.1.0 leaves this index's rows behind.
    sql = "SELECT e.seq FROM terms t CROSS JOIN entities e WHERE t.field = ? AND e.seq = t.entity"
    return sorted({seq for (seq,) in database.rows(sql, (_field(database, _SECRETS),))})


def maintain(database: Database, changes: list[Replacement]) -> None:
    """Bring every index that exists in line with changed entities."""
    for name, field in database.rows("SELECT name, id FROM fields"):
        if not is_finished(name):
            continue
        if name == _TEXTS:
            database.run_many(_DELETE_TEXT, [(seq,) for seq, old, _ in changes if old])
            database.run_many(_INSERT_TEXT, [(seq, indexed_text(new)) for seq, _, new in changes if new])
            continue
        gone: list[Row] = []
        added: list[Row] = []
        for seq, old, new in changes:
            before, after = _term_rows(field, name, seq, old), _term_rows(field, name, seq, new)
            gone += before - after
            added += after - before
        if name in (_RESPELLED, _SECRETS):
            gone += added  # A host with 0.1.0 leaves these indexes' rows behind.
        database.run_many("DELETE FROM terms WHERE field = ? AND value = ? AND kind = ? AND entity = ?", gone)
        database.run_many(_INSERT_TERM, added)


def can_index(name: str) -> bool:
    return key(name) == name


def _term_rows(field: int, name: str, seq: int, entity: EntityData | None) -> set[Row]:
    if entity is None:
        return set()
    properties = entity["properties"]
    if name == _RESPELLED:
        texts = (item for value in properties.values() for item in listed(value) if isinstance(item, str))
        terms = [_text_term(composed(text)) for text in texts if composed(text) != text]
    elif name == _SECRETS:
        terms = [b"b1"] if find_secret(entity) else []
    elif name in properties:
        terms = list(filter(None, map(term, listed(properties[name]))))
    else:
        return set()
    kind = key(kind_of(entity["type"]))
    return {(field, found, kind, seq) for found in terms}


def _field(database: Database, name: str) -> int:
    return field_of(database, _Terms(name))


class _Terms:
    """The index of one property's values, or of respelled texts, or of secrets."""

    def __init__(self, name: str) -> None:
        self.name = name

    def begin(self, database: Database) -> None:
        """They all share one table."""

    def add(self, database: Database, field: int, entities: list[Row]) -> None:
        # Documents are ASCII, so any other character stands there as an escape.
        telltale = {_RESPELLED: "\\u", _SECRETS: ""}.get(self.name, compact(self.name))
        holders = ((seq, load(doc)) for seq, doc in entities if telltale in doc)
        rows = [row for seq, entity in holders for row in _term_rows(field, self.name, seq, entity)]
        database.run_many(_INSERT_TERM, rows)

    def remove(self, database: Database, field: int, seqs: list[int]) -> None:
        # Without their old values, each statement has to go through the whole index.
        for sql, some in among("DELETE FROM terms WHERE field = ? AND entity IN (*)", seqs):
            database.run(sql, [field, *some])


class _Texts:
    """The index of the entities' text."""

    name = _TEXTS

    def begin(self, database: Database) -> None:
        database.create_texts()

    def add(self, database: Database, field: int, entities: list[Row]) -> None:
        database.run_many(_INSERT_TEXT, [(seq, indexed_text(load(doc))) for seq, doc in entities])

    def remove(self, database: Database, field: int, seqs: list[int]) -> None:
        database.run_many(_DELETE_TEXT, [(seq,) for seq in seqs])
