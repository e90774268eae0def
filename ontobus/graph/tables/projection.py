"""Applies records to the tables. The result is a function of the log alone."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import cast

from ontobus.graph.cells import key, key_if_text, load, restored_for
from ontobus.graph.edits import entity_after, is_partial, written_values
from ontobus.graph.model import OBSERVATIONS, EntityData, changed_names, kind_of
from ontobus.graph.records import (
    DELIVERY_OPS,
    KEY,
    LINK_OPS,
    Logged,
    Provenance,
    Record,
    provenance,
    restoration_in,
    subject_of,
)
from ontobus.graph.tables import terms
from ontobus.graph.tables.database import REPEAT, Database, Row, head, rows_among
from ontobus.graph.tables.deliveries import DeliveryRows
from ontobus.graph.tables.known_keys import KnownKeys
from ontobus.graph.tables.lookahead import relation_rows
from ontobus.graph.tables.record_ids import RecordIds, likely_stem
from ontobus.support.jsontext import compact
from ontobus.support.progress import Done

_BATCH_RECORDS = 2000
"""Where each must be looked up: many keys in order share the pages of an index."""
_BATCH_BYTES = 8 << 20


def project(database: Database, records: Iterable[Logged], done: Done | None = None) -> None:
    """Apply records, and tell `done` their positions. The caller holds the writer lock and a transaction."""
    records = iter(records)
    seq = head(database)
    known = KnownKeys(are_tables_empty=seq == 0)
    while True:
        batch = _next_batch(records, database.records_a_batch if known.has_all else _BATCH_RECORDS)
        if not batch:
            return
        _Batch(database, known, batch, seq).apply()
        seq += len(batch)
        if done:
            done(batch[-1].position)


def _next_batch(records: Iterator[Logged], most: int) -> list[Logged]:
    batch, size = [], 0
    for logged in islice(records, most):
        batch.append(logged)
        size += len(logged.text or "")
        if size > _BATCH_BYTES:
            break
    return batch


class _Stored:
    """An entity's row. Its JSON is parsed only if a record changes it."""

    __slots__ = ("_entity", "kind", "seq")

    def __init__(self, seq: int, kind: str, entity: EntityData | str) -> None:
        self.seq = seq
        self.kind = kind
        self._entity = entity

    @property
    def entity(self) -> EntityData:
        if isinstance(self._entity, str):
            parsed: EntityData = load(self._entity)
            self._entity = parsed
        return self._entity


class _Batch:
    """Reads what its records touch, works in memory, and writes each table once."""

    def __init__(self, database: Database, known: KnownKeys, batch: list[Logged], last_seq: int) -> None:
        self._database = database
        self._known = known
        self._batch = batch
        self._seq = last_seq
        records = [logged.record for logged in batch]
        self._provenances = [provenance(record) for record in records]
        self._subjects = [key_if_text(subject_of(record)) for record in records]
        self._triples = [
            (subject, key(record["rel"]), key(record["to"])) if record["op"] in LINK_OPS else None
            for record, subject in zip(records, self._subjects, strict=True)
        ]
        self._stems = list(map(likely_stem, batch, self._provenances, self._subjects))
        found = rows_among(database, _ENTITIES, known.perhaps_stored(set(self._subjects) - {None}))
        self._before = {row[0]: _Stored(*row[1:]) for row in found}
        self._entities: dict[str, _Stored | None] = dict(self._before)
        self._relations_before = self._stored_relations()
        self._relations: dict[Row, tuple[int, str] | None] = dict(self._relations_before)
        self._deliveries = DeliveryRows(database)
        self._has_retyped = False
        self._deleted: set[str] = set()
        self._ids = RecordIds(database, known, self._stems)
        self._follows_repeat: bool | None = None

    def apply(self) -> None:
        rows = list(
            map(self._row, self._batch, self._provenances, self._subjects, self._triples, self._stems)
        )
        self._database.run_many("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._write_entities()
        self._write_relations()
        self._deliveries.write(has_retyped=self._has_retyped)
        self._known.add(chain(map(itemgetter(1), rows), self._entities, self._relations))

    def _row(
        self, logged: Logged, ours: Provenance, subject: str | None, triple: Row | None, stem: str
    ) -> Row:
        """Apply the next record, and return its row of `records`."""
        self._seq += 1
        record, text = logged.record, logged.text
        event = detail = kind = skill = None
        stored = None if subject is None else self._entities.get(subject)
        if record["op"] == "upsert":
            record, text = _resolve_upsert(record, exists=stored is not None), None
        self._follows_repeat = stem in self._ids.by_stem and self._is_repeat(logged, subject, triple, stem)
        if self._follows_repeat:
            detail = REPEAT
        elif subject is not None:
            if triple:
                event = self._link(record, triple)
            else:
                event, detail = self._change(record, subject, stored)
                stored = self._entities.get(subject) or stored
            kind, event = (stored.kind, event) if stored else (None, None)
        elif record["op"] in DELIVERY_OPS:
            self._deliveries.deliver(record, self._seq)
        if ours:
            if detail != REPEAT and ("inbox" in ours or "loop" in ours):
                self._deliveries.note(ours, self._seq, is_event=event is not None)
            skill = key_if_text(ours.get("skill"))
            restoration = restoration_in(record) if event == "created" and "restores" in ours else None
            if restoration and restoration["creator"]:
                skill = restored_for(restoration["creator"])
        body = text or compact(record)
        record_id = self._ids.assign(stem, logged, ours, event, kind, body)
        other, time = triple[2] if triple else None, key_if_text(record.get("timestamp"))
        return self._seq, record_id, event, kind, subject, other, skill, time, logged.position, body, detail

    def _is_repeat(self, logged: Logged, subject: str | None, triple: Row | None, stem: str) -> bool:
        """Whether the record has had its effect already.

        One that a cherry-pick put ahead of its entity's creation has not, so its next copy counts.
        """
        if self._follows_repeat is None and not provenance(logged.record):
            self._follows_repeat = bool(self._database.rows(_IS_REPEAT, (self._seq - 1, REPEAT)))
        originals = self._ids.originals(stem, logged, follows_repeat=bool(self._follows_repeat))
        if not originals:
            return False
        if subject is None or triple or any(original.kind for original in originals):
            return True
        if self._entities.get(subject) is None or subject in self._deleted:
            return True
        self._database.require_index("records_by_entity")
        return bool(self._database.rows(_DELETIONS, (subject,)))

    def _change(self, record: Record, subject: str, stored: _Stored | None) -> tuple[str | None, str | None]:
        """The event that a create, update or delete amounts to, and its detail."""
        entity = entity_after(stored.entity if stored else None, record)
        if entity is None:
            if stored is None:
                return None, None
            self._entities[subject] = None
            self._deleted.add(subject)
            return "deleted", compact(stored.entity)
        kind = key(kind_of(entity["type"]))
        self._entities[subject] = _Stored(stored.seq if stored else self._seq, kind, entity)
        if stored is None or stored.kind != kind:
            self._has_retyped |= stored is not None
            return "created", None
        changed = changed_names(stored.entity["properties"], entity["properties"])
        return ("updated", _update_detail(record, entity, changed)) if changed else (None, None)

    def _link(self, record: Record, triple: Row) -> str | None:
        stored = self._relations.get(triple)
        if record["op"] == "unrelate":
            self._relations[triple] = None
            return "unrelated" if stored else None
        doc = compact(
            {
                "from": record["from"],
                "rel": record["rel"],
                "to": record["to"],
                "properties": record.get("properties"),
            }
        )
        self._relations[triple] = (stored[0] if stored else self._seq, doc)
        return None if stored else "related"

    def _stored_relations(self) -> dict[Row, tuple[int, str]]:
        triples = self._known.perhaps_stored(set(filter(None, self._triples)))
        return {row[:3]: row[3:] for row in relation_rows(self._database, triples)}

    def _write_entities(self) -> None:
        gone, written = [], []
        changes: list[terms.Replacement] = []
        for subject, new in self._entities.items():
            old = self._before.get(subject)
            if old is new:
                continue
            if old and (new is None or new.seq != old.seq):
                gone.append((old.seq,))
                changes.append((old.seq, old.entity, None))
                old = None
            if new:
                entity = new.entity
                written.append((new.seq, subject, new.kind, compact(entity)))
                changes.append((new.seq, old.entity if old else None, entity))
        self._database.run_many("DELETE FROM entities WHERE seq = ?", gone)
        self._database.run_many(_WRITE_ENTITY, written)
        if changes:
            terms.maintain(self._database, changes)

    def _write_relations(self) -> None:
        before = self._relations_before
        changed = {triple: new for triple, new in self._relations.items() if new != before.get(triple)}
        self._database.run_many(
            "DELETE FROM relations WHERE seq = ?",
            [before[triple][:1] for triple in changed if triple in before],
        )
        self._database.run_many(
            "INSERT INTO relations VALUES (?, ?, ?, ?, ?)",
            [(new[0], *triple, new[1]) for triple, new in changed.items() if new],
        )


_ENTITIES = "SELECT id, seq, kind, doc FROM entities WHERE id IN (*)"
_IS_REPEAT = "SELECT 1 FROM records WHERE seq = ? AND detail = ?"
_DELETIONS = "SELECT 1 FROM records WHERE entity = ? AND event = 'deleted' LIMIT 1"
_WRITE_ENTITY = """INSERT INTO entities VALUES (?, ?, ?, ?)
    ON CONFLICT (seq) DO UPDATE SET kind = excluded.kind, doc = excluded.doc"""


def _update_detail(record: Record, entity: EntityData, changed: list[str]) -> str:
    """The changed names and, where merged observations differ from the record's list, the values."""
    properties = entity["properties"]
    if is_partial(record):
        return compact(changed)
    if OBSERVATIONS in changed and properties.get(OBSERVATIONS) != written_values(record).get(OBSERVATIONS):
        values = {name: properties[name] for name in changed if name in properties}
        return compact({"changed": changed, "values": values})
    return compact(changed)


def _resolve_upsert(record: Record, *, exists: bool) -> Record:
    if not exists:
        return {**record, "op": "create"}
    entity = record["entity"]
    kept = {name: record.get(name) for name in (KEY, "timestamp") if name in record}
    return cast(Record, kept | {"op": "update", "id": entity["id"], "properties": entity["properties"]})
