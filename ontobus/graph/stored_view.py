"""Every question that the stored graph answers, each from an index."""

import heapq
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import chain, groupby, islice, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ontobus.graph.cells import key, load, restored_for
from ontobus.graph.edits import entity_after, entity_as_written
from ontobus.graph.events import Change, Creations, Delivery, Entry, Feed, Standings, split_label
from ontobus.graph.model import (
    BOTH_DIRECTIONS,
    Direction,
    EntityData,
    RelationData,
    Triple,
    holds,
    holds_all,
    kind_of,
    listed,
)
from ontobus.graph.notes import NOTES, Notes, loop_name
from ontobus.graph.records import DELIVERY_OPS, Record, provenance, subject_of, with_id
from ontobus.graph.tables import deliveries, past, terms
from ontobus.graph.tables.database import CHANGE_COLUMNS, PAGE, REPEAT, Database, Row, head, paged, rows_among
from ontobus.graph.tables.lookahead import Lookahead, pages
from ontobus.graph.where import Test, Where
from ontobus.rules.values import comparable
from ontobus.support.errors import StoreUnavailable
from ontobus.support.jsontext import Json

if TYPE_CHECKING:
    from ontobus.graph.backlogs import Backlogs
    from ontobus.graph.news import Bookmark, News
    from ontobus.graph.tables.writes import Writes

T = TypeVar("T")

_PARSED_SINGLY = 96
_MOST_HOLDERS_AHEAD = 4 * PAGE


class Unreadable(NamedTuple):
    """A line of the log that is kept, but is no part of the graph."""

    line: int
    reason: str


class Holder(NamedTuple):
    """An entity that has an id, or had it."""

    entity: EntityData
    """As it is now, or was when it was deleted."""
    deleted_at: int | None
    """The number of the record that deleted it."""


class StoredView:
    """A View of what is committed, with its history and its deliveries. It serves one read or write."""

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

    def get(self, entity_id: str) -> EntityData | None:
        rows = self._rows_of(_ENTITY, entity_id, about=())
        return load(rows[0][2]) if rows else None

    def get_many(self, entity_ids: Iterable[str]) -> dict[str, EntityData | None]:
        found: dict[str, EntityData | None] = dict.fromkeys(entity_ids)
        self._database.settle(())
        for (doc,) in rows_among(self._database, "SELECT doc FROM entities WHERE id IN (*)", map(key, found)):
            entity = load(doc)
            found[entity["id"]] = entity
        return found

    def entities(self, type_name: str | None = None) -> Iterator[EntityData]:
        if type_name is None:
            return self._docs("SELECT seq, doc FROM entities WHERE seq > ? ORDER BY seq LIMIT ?")
        sql = "SELECT seq, doc FROM entities WHERE kind = ? AND seq > ? ORDER BY seq LIMIT ?"
        return self._docs(sql, key(kind_of(type_name)))

    def one_of_each_type(self) -> list[EntityData]:
        # Each step leaps to the next kind in the index, so it costs by the types and not by the entities.
        sql = """WITH RECURSIVE kinds (kind) AS (SELECT min(kind) FROM entities UNION ALL
            SELECT (SELECT min(e.kind) FROM entities e WHERE e.kind > k.kind) FROM kinds k
            WHERE k.kind IS NOT NULL)
            SELECT (SELECT doc FROM entities e WHERE e.kind = k.kind ORDER BY e.kind, e.seq LIMIT 1)
            FROM kinds k WHERE k.kind IS NOT NULL"""
        return [load(doc) for (doc,) in self._rows(sql)]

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

    def creations_of(self, entity: EntityData) -> list[Change]:
        """The event that created the entity or, if several have had its id and can't be told apart, each."""
        creations = list(map(self.first_creation, self._creations(entity["id"])))
        if len(creations) < 2:
            return creations
        its_own = [
            one for one in creations if one.record["entity"].get("created", one.time) == entity["created"]
        ]
        return its_own or creations

    def first_creation(self, creation: Change) -> Change:
        """The event itself or, for a restoration, the one whose entity it brought back."""
        return past.first_creation(self._database, creation)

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

    def relation(self, triple: Triple) -> RelationData | None:
        rows = self._relation_rows(triple)
        return load(rows[0][1]) if rows else None

    def relations(self, entity_id: str, direction: Direction, rel: str | None = None) -> list[RelationData]:
        return [load(doc) for _, _, doc in sorted(self._relations_at(entity_id, direction, rel))]

    def relations_at_either_end(self, entity_id: str, rel: str | None) -> list[RelationData]:
        """Each once, oldest first, dangling ones too."""
        rows = {row for way in BOTH_DIRECTIONS for row in self._relations_at(entity_id, way, rel)}
        return [load(doc) for _, _, doc in sorted(rows)]

    def links(
        self, entity_id: str, direction: Direction, rel: str | None, far_type: str | None
    ) -> Iterator[RelationData]:
        from ontobus.graph.tables import links

        self._database.settle([entity_id])
        return map(load, links.docs(self._database, entity_id, direction, rel, far_type))

    def relations_touching(self, entity_ids: Iterable[str]) -> list[RelationData]:
        """The relations with an end among the ids: each once, oldest first, dangling ones too."""
        self._database.settle(None)
        keys = set(map(key, entity_ids))
        found: dict[int, str] = {}
        for end in ("source", "target"):
            sql = f"SELECT seq, doc FROM relations WHERE {end} IN (*)"
            found.update(rows_among(self._database, sql, keys))
        return [load(found[seq]) for seq in sorted(found)]

    def in_order_of_creation(self, entity_ids: list[str]) -> list[str]:
        if len(entity_ids) < 2:
            return entity_ids
        self._database.settle(None)
        sql = "SELECT id, seq FROM entities WHERE id IN (*)"
        seqs: dict[str, int] = dict(rows_among(self._database, sql, map(key, entity_ids)))
        return sorted(entity_ids, key=lambda entity_id: seqs.get(key(entity_id), 0))

    def all_relations(self) -> Iterator[RelationData]:
        return self._docs("SELECT seq, doc FROM relations WHERE seq > ? ORDER BY seq LIMIT ?")

    def counts(self) -> tuple[int, int]:
        """How many entities and relations there are."""
        return self._rows("SELECT (SELECT count(*) FROM entities), (SELECT count(*) FROM relations)")[0]

    def last_state(self, entity_id: str) -> EntityData | None:
        """An entity as it is, or as it was when it was deleted. None if it never existed."""
        entity = self.get(entity_id)
        if entity is not None:
            return entity
        deletions = self._deletions(entity_id)
        return max(deletions).last_state if deletions else None

    def holders(self, entity_id: str) -> list[Holder]:
        """Each entity that has had this id, oldest first."""
        sql = """SELECT id, doc, EXISTS (SELECT 1 FROM records r WHERE r.entity = e.id AND r.seq < e.seq)
            FROM entities e WHERE id IN (*)"""
        rows = self._rows_of(sql, entity_id)
        living = [Holder(load(rows[0][1]), None)] if rows else []
        if rows and not rows[0][2]:
            return living
        deletions = sorted(self._deletions(entity_id))
        return [Holder(state, one.seq) for one in deletions if (state := one.last_state)] + living

    def linked_at(self, triple: Triple) -> int | None:
        """The number of the record that made a relation. None if there is no such relation."""
        rows = self._relation_rows(triple)
        return rows[0][0] if rows else None

    def holder_at(self, entity_id: str, change: Change) -> EntityData | None:
        """The last state of the entity that had this id at the time of a change, or that had it next."""
        living = self._rows_of(_ENTITY, entity_id)
        if not living or living[0][1] > change.seq:
            ended = [deletion for deletion in self._deletions(entity_id) if deletion.seq >= change.seq]
            if ended:
                return min(ended).last_state
        return load(living[0][2]) if living else self.last_state(entity_id)

    def as_created(self, change: Change) -> EntityData | None:
        """An event's entity as it was when it was created, or last given another type."""
        if change.event != "created":
            earlier = [
                one for one in self._creations(subject_of(change.record) or "") if one.seq < change.seq
            ]
            if not earlier:
                return None
            change = max(earlier)
        return entity_as_written(None, change.record)

    def type_of(self, change: Change) -> str | None:
        """The type of an event's entity, as that entity spells it."""
        entity = self.holder_at(subject_of(change.record) or "", change)
        return entity["type"] if entity else None

    def history(self, entity_id: str) -> list[Change]:
        """The events of an entity, and of the relations at either of its ends, in log order."""
        sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE (entity = ? OR other = ?) AND event IS NOT NULL"
        return [Change(*row) for row in sorted(self._rows(sql, key(entity_id), key(entity_id)))]

    def change(self, event_id: str) -> Change | None:
        record_id, label = split_label(event_id)
        sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE r.id = ? AND r.event IS NOT NULL"
        rows = self._rows(sql, key(record_id), about=[record_id])
        return Change(*rows[0]).labelled(label) if rows else None

    def changes_of(self, entity_id: str, after: int) -> list[Change]:
        """The events that created, updated or deleted an entity past the record `after`."""
        sql = f"""SELECT {CHANGE_COLUMNS} FROM records r WHERE r.entity = ? AND r.seq > ?
            AND r.event IN ('created', 'updated', 'deleted')"""
        return [Change(*row) for row in sorted(self._rows(sql, key(entity_id), after))]

    def last_setting(self, change: Change, names: Collection[str]) -> Change | None:
        """The latest event to have created an event's entity, or to have changed one of these properties."""
        return past.last_setting(self._database, change.entity_key, names, self.head())

    def values_before(self, change: Change, names: Collection[str]) -> Json:
        """Those of the properties that an event's entity had until then."""
        stretch = self._ahead and self._ahead.stretch(change.entity_key, change.seq - 1)
        if stretch:
            return stretch.values_at(change.entity_key, names, change.seq - 1) or {}
        return past.values_at(self._database, change.entity_key, names, change.seq - 1)

    def values_at(self, entity_id: str, names: Collection[str], seq: int) -> Json | None:
        """Those of the properties that an entity had right after the record `seq`. None if it came later."""
        stretch = self._ahead and self._ahead.stretch(key(entity_id), seq)
        if stretch:
            return stretch.values_at(key(entity_id), names, seq)
        values = past.values_at(self._database, key(entity_id), names, seq)
        return values if values or past.last_setting(self._database, key(entity_id), names, seq) else None

    def is_purged(self, entity: EntityData) -> bool:
        """Whether this is a state of an entity whose values were erased."""
        states = (one.last_state for one in self._deletions(entity["id"]) if one.is_erased)
        return any(state and state["created"] == entity["created"] for state in states)

    def properties_after(self, change: Change) -> Json:
        """All the properties that an event left its entity with."""
        entity = None
        for one in self.changes_of(subject_of(change.record) or "", 0):
            if one.seq <= change.seq:
                entity = entity_after(entity, one.record)
        return entity["properties"] if entity else {}

    def changes(self) -> Iterator[Change]:
        sql = (
            f"SELECT {CHANGE_COLUMNS} FROM records r WHERE event IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?"
        )
        return (Change(*row) for row in self._paged(sql))

    def news(self, bookmark: "Bookmark | None") -> "News":
        """What the log has gained since the bookmark of earlier news."""
        from ontobus.graph.news import news

        self._prepare_to_deliver()
        return news(self._database, bookmark)

    def writes(self) -> "Writes":
        self._database.settle(None)
        from ontobus.graph.tables.writes import Writes

        return Writes(self._database)

    def record_id(self, seq: int) -> str | None:
        self._database.settle(None)
        from ontobus.graph.tables.activity import record_id

        return record_id(self._database, seq)

    def place_of(self, record_id: str) -> int | None:
        """The number of the last record that has this id, as `record_id` gives it."""
        return max(
            (seq for (seq,) in self._rows("SELECT seq FROM records WHERE id = ?", record_id)), default=None
        )

    def idle_records(self) -> Iterator[tuple[str | None, Record]]:
        """The writes that changed nothing, each with its entity's kind if there was one. Repeats are none."""
        sql = """SELECT seq, kind, body FROM records
            WHERE event IS NULL AND entity IS NOT NULL AND detail IS NULL AND seq > ? ORDER BY seq LIMIT ?"""
        return ((kind, load(body)) for _, kind, body in self._paged(sql))

    def head(self) -> int:
        """How many records there are."""
        self._database.settle(None)
        return head(self._database)

    def records(self, after: int = 0) -> Iterator[Record]:
        """The log in canonical form, each record with its id, numbered from 1. It can rebuild any store."""
        rows = self._paged(
            "SELECT seq, id, body FROM records WHERE seq > ? ORDER BY seq LIMIT ?", after=after
        )
        return (with_id(load(body), record_id) for _, record_id, body in rows)

    def every_record(self, after: int = 0) -> Iterator[Change]:
        """Each record in the form of an event. Where it is none, its `event` is None."""
        sql = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE seq > ? ORDER BY seq LIMIT ?"
        return (Change(*row) for row in self._paged(sql, after=after))

    def summaries(self) -> list[Json]:
        """What compactions have kept of the records that they took out. It follows the log's header."""
        found = (provenance(record).get("summary") for record in self.records(1))
        return [summary for summary in takewhile(bool, found) if isinstance(summary, dict)]

    def unfolding(self) -> StoreUnavailable | None:
        """Why nothing may be written or delivered, if a merge has brought folded records back into a file."""
        return None

    def mergeable_entries(self) -> Iterator[list[Entry]]:
        """The records of each entity that has a repeat, an edit or a purge among them, in log order."""
        sql = """SELECT DISTINCT entity FROM records WHERE entity IS NOT NULL
            AND (detail = ? OR body LIKE '%"edit"%' OR body LIKE '%"purged"%')"""
        entities = [entity for (entity,) in self._rows(sql, REPEAT)]
        sql = "SELECT entity, seq, id, body, detail FROM records WHERE entity IN (*) ORDER BY entity, seq"
        for _, rows in groupby(rows_among(self._database, sql, entities), key=lambda row: row[0]):
            yield [Entry(seq, id, load(body), detail == REPEAT) for _, seq, id, body, detail in rows]

    def pending(
        self, feed: Feed, busy: Collection[str] = (), wanted: int | None = None
    ) -> Iterator[tuple[Change, Delivery]]:
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.pending(self._database, feed, busy, wanted)

    def come_due(self, feed: Feed, now: float) -> Iterator[tuple[float, Change, Delivery]]:
        """The pending events of a feed with a timer, each with the time when it came due, earliest first."""
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.come_due(self._database, feed, now)

    def unacknowledged(self, feed: Feed) -> list[tuple[str, Hashable]]:
        """The id of each event that the feed may yet deliver, with all that decides whether and when."""
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.unacknowledged(self._database, feed)

    def next_due(self, feed: Feed, now: float) -> float | None:
        from ontobus.graph.tables import feeds

        self._database.settle(None)
        return feeds.next_due(self._database, feed, now)

    def timers_waiting(self, feed: Feed, now: float) -> int:
        from ontobus.graph.tables import feeds

        self._database.settle(None)
        return feeds.timers_waiting(self._database, feed, now)

    def creations(self, type_name: str) -> list[Creations]:
        """The live entities' `created` events, grouped by type and writer."""
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.creations(self._database, type_name)

    def backlogs(self, known: Any) -> "Backlogs":
        """A counter of many skills' pending events. `known` is an earlier one's `activity`, or None."""
        from ontobus.graph.backlogs import Backlogs

        self._prepare_to_deliver()
        return Backlogs(self._database, known)

    def has_deliveries(self, skill: str) -> bool:
        """Whether the skill has ever acknowledged an event, or failed at one."""
        sql = f"SELECT 1 FROM deliveries WHERE state IN {DELIVERY_OPS} AND skill = ? LIMIT 1"
        return bool(self._rows(sql, key(skill)))

    def delivery(self, skill: str, event_id: str) -> Delivery:
        sql = "SELECT state, attempts, due, error FROM deliveries WHERE skill = ? AND event = ?"
        rows = self._rows(sql, key(skill), key(event_id), about=[event_id])
        return Delivery(*rows[0]) if rows else Delivery()

    def standings(self, skill: str, event_ids: Collection[str]) -> Standings:
        """Those of the events that exist, each with where it stands with the skill."""
        self._database.settle([*event_ids, *(split_label(event_id)[0] for event_id in event_ids)])
        return deliveries.standings(self._database, skill, event_ids)

    def deliveries(self, skill: str, state: str) -> Iterator[tuple[Change, Delivery]]:
        """A skill's events that are in one state, in the order in which they came to it."""
        self._database.settle(None)
        return deliveries.in_state(self._database, skill, state)

    def delivery_record(self, skill: str, event_id: str) -> Record | None:
        """The record that says where an event stands with a skill."""
        sql = """SELECT d.event, r.body FROM deliveries d JOIN records r ON r.seq = d.seq
            WHERE d.skill = ? AND d.event IN (*)"""
        rows = self._rows_of(sql, event_id, key(skill), about=[event_id])
        return load(rows[0][1]) if rows else None

    def delivery_seqs(self) -> list[int]:
        """In order, the numbers of the records that say where each event stands with each skill."""
        sql = f"SELECT seq FROM deliveries WHERE state IN {DELIVERY_OPS} ORDER BY seq"
        return [seq for (seq,) in self._rows(sql)]

    def notes(self) -> Notes:
        self._database.settle([NOTES])
        return deliveries.notes(self._database)

    def loop_size(self, first_cause: str) -> int:
        """How many events the loops from one first cause have written."""
        return self.delivery("", loop_name(first_cause)).attempts or 0

    def unreadable(self) -> list[Unreadable]:
        """The log's lines that are kept but not understood. Only a file can have any."""
        return []

    def lines_of(self, numbers: Iterable[int]) -> dict[int, int]:
        """Where the records of those numbers stand in the log, if it is a file."""
        return {}

    def _prepare_to_deliver(self) -> None:
        self._database.settle(None)
        if error := self.unfolding():
            raise error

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

    def _deletions(self, entity_id: str) -> list[Change]:
        return [Change(*row[1:]) for row in self._rows_of(_DELETIONS, entity_id)]

    def _creations(self, entity_id: str) -> list[Change]:
        return [Change(*row[1:]) for row in self._rows_of(_CREATIONS, entity_id)]

    def _relation_rows(self, triple: Triple) -> list[Row]:
        rows = self._ahead.relation(triple) if self._ahead else None
        if rows is not None:
            return rows
        sql = "SELECT seq, doc FROM relations WHERE source = ? AND rel = ? AND target = ?"
        return self._rows(sql, *map(key, triple), about=triple[:1])

    def _relations_at(self, entity_id: str, direction: Direction, rel: str | None) -> list[Row]:
        end = "source" if direction == "outgoing" else "target"
        of_rel, rels = ("", []) if rel is None else ("rel = ? AND ", [key(rel)])
        sql = f"SELECT {end}, seq, doc FROM relations WHERE {of_rel}{end} IN (*)"
        return self._rows_of(sql, entity_id, *rels, about=[entity_id])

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

    def _rows_of(
        self, sql: str, entity_id: str, *leading: Any, about: Collection[str] | None = None
    ) -> list[Row]:
        """One id's rows from a query for `IN (*)`, whose first column is the id's key."""
        rows = self._ahead.rows_of(sql, key(entity_id), *leading) if self._ahead else None
        if rows is not None:
            return rows
        return self._rows(sql.replace("IN (*)", "= ?"), *leading, key(entity_id), about=about)

    def _by_seq(self, seqs: list[int]) -> Iterator[EntityData]:
        rows = rows_among(self._database, "SELECT seq, doc FROM entities WHERE seq IN (*) ORDER BY seq", seqs)
        return _parsed(rows)

    def _rows(self, sql: str, *parameters: Any, about: Collection[str] | None = None) -> list[Row]:
        self._database.settle(about)
        return self._database.rows(sql, parameters)

    def _paged(self, sql: str, *parameters: Any, after: int = 0) -> Iterator[Row]:
        self._database.settle(None)
        return paged(self._database, sql, *parameters, after=after)

    def _docs(self, sql: str, *parameters: Any) -> Iterator[Any]:
        return (load(doc) for _, doc in self._paged(sql, *parameters))


_ENTITY = "SELECT id, seq, doc FROM entities WHERE id IN (*)"
_CREATIONS = f"SELECT r.entity, {CHANGE_COLUMNS} FROM records r WHERE r.event = 'created' AND r.entity IN (*)"
_DELETIONS = f"SELECT r.entity, {CHANGE_COLUMNS} FROM records r WHERE r.event = 'deleted' AND r.entity IN (*)"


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
