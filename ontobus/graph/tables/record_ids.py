"""Gives each record its id, and knows the repeats that a merge or a cherry-pick leaves in a log."""

import re
from typing import Any

from ontobus.graph.cells import key, load
from ontobus.graph.records import OUR_START, Logged, Provenance, Record, provenance
from ontobus.graph.tables.database import Database, rows_among
from ontobus.graph.tables.known_keys import KnownKeys
from ontobus.support.jsontext import digest, key_sorted

_FINE_TIME = r":\d\d\.0*[1-9]"
_TIME_OF_DAY = r"\d:\d\d|^\d{9}"
_WITH_IDS = "SELECT id, kind, body FROM records WHERE id IN (*)"
_NUMBERED = "SELECT id, kind, body FROM records WHERE id > ? AND id < ?"


class Earlier:
    """A record that is in the tables, or ahead in the batch."""

    __slots__ = ("body", "id", "kind")

    def __init__(self, id: str, kind: str | None, body: str) -> None:
        self.id = id
        self.kind = kind
        """Its entity's. None if there was no such entity."""
        self.body = body

    @property
    def is_ours(self) -> bool:
        """Whether it carries its id, as another program's record does once we have rewritten it."""
        return self.body.startswith(OUR_START)


class RecordIds:
    """The ids of one batch of records, in log order.

    Our records carry theirs. Another program's is a hash, of its entity's id if it creates that and otherwise
    of its content, with a number after it from the second time on.
    """

    def __init__(self, database: Database, known: KnownKeys, stems: list[str]) -> None:
        """`stems` holds the `likely_stem` of each record."""
        self._database = database
        self._known = known
        self.by_stem: dict[str, list[Earlier]] = {}
        """The records so far. A stem that is not here has none."""
        self._taken: set[str] = set()
        self._fetched: set[str] = set()
        self._unnumbered: set[str] = set()
        """The stems whose numbered records are yet to be fetched."""
        self._fetch(set(stems))

    def originals(self, stem: str, logged: Logged, *, follows_repeat: bool) -> list[Earlier]:
        """The earlier copies of a record whose likely stem is in `by_stem`.

        Another program may write one line twice on purpose, unless its time has a fraction of a second, or
        the first was rewritten by a repair or a purge: a merge then brings the old lines back in a row.
        """
        record = logged.record
        if not self.by_stem[stem]:
            return []
        if provenance(record):
            return self.by_stem[stem]
        of_content = _content_stem(logged)
        copies = self._family(of_content)
        creations = []
        if stem != of_content:
            creations = [one for one in self._family(stem) if _is_same_creation(load(one.body), record)]
        time = str(record.get("timestamp"))
        if re.search(_FINE_TIME, time):
            return copies + creations
        rewritten = [one for one in copies + creations if one.is_ours]
        if re.search(_TIME_OF_DAY, time):
            return rewritten
        # With no time to go by, only an entity's creation starts such a row, and each line comes back once.
        is_in_row = follows_repeat or any(one.is_ours for one in creations)
        has_returned = sum(not one.is_ours for one in copies) >= len(rewritten)
        return rewritten if is_in_row and not has_returned else []

    def assign(
        self, stem: str, logged: Logged, ours: Provenance, event: str | None, kind: str | None, body: str
    ) -> str:
        """The record's id, now that its event is known."""
        record_id = stem
        if not ours:
            # Keyed by the entity's id, a typo can be fixed without the entity being announced again.
            if event != "created" and logged.record["op"] in ("create", "upsert"):
                stem = _content_stem(logged)
                record_id = self._first_free(stem)
            elif stem in self.by_stem:
                record_id = self._first_free(stem)
        elif "level" not in ours and "-" in stem:
            self._family(stem.partition("-")[0]).append(Earlier(stem, kind, body))
        self._note(stem, Earlier(record_id, kind, body))
        return record_id

    def _first_free(self, stem: str) -> str:
        record_id, number = stem, len(self._family(stem))
        while record_id in self._taken:
            record_id = f"{stem}-{number}"
            number += 1
        return record_id

    def _family(self, stem: str) -> list[Earlier]:
        """The records whose id is the stem, with or without a number."""
        if stem not in self._fetched:
            self._fetch({stem})
        if stem in self._unnumbered:
            self._unnumbered.remove(stem)
            for row in self._database.rows(_NUMBERED, (f"{stem}-", f"{stem}.")):
                self._note(stem, Earlier(*row))
        return self.by_stem.setdefault(stem, [])

    def _fetch(self, stems: set[str]) -> None:
        self._fetched |= stems
        wanted = self._known.perhaps_stored(stems)
        if wanted:
            self._database.require_index("records_by_id")
        for row in rows_among(self._database, _WITH_IDS, wanted):
            self._note(row[0], Earlier(*row))
            self._unnumbered.add(row[0])

    def _note(self, stem: str, record: Earlier) -> None:
        self.by_stem.setdefault(stem, []).append(record)
        self._taken.add(record.id)


def likely_stem(logged: Logged, ours: Provenance, subject: str | None) -> str:
    """The record's id, unless it is a repeat, or a create that turns out to replace."""
    if ours:
        return key(ours["id"])
    if logged.record["op"] in ("create", "upsert"):
        return digest(f"created {subject}")
    return _content_stem(logged)


def _content_stem(logged: Logged) -> str:
    return digest(key_sorted(logged.source))


def _is_same_creation(earlier: Any, record: Record) -> bool:
    if earlier.get("timestamp") != record.get("timestamp"):
        return False
    entity = earlier.get("entity", {})
    if provenance(earlier).get("purged"):
        return all(entity.get(name) == record["entity"].get(name) for name in ("type", "created"))
    return bool(entity == record["entity"])
