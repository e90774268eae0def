"""The log and its derived tables in one schema, changed together in one transaction."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing

from ontobus.graph.archives import count_concerned, has_archived, packed, revised
from ontobus.graph.cells import DamagedTables, key, load
from ontobus.graph.log.store import LogStore
from ontobus.graph.postgres.address import Address
from ontobus.graph.postgres.archives import PostgresArchives
from ontobus.graph.postgres.database import PostgresDatabase
from ontobus.graph.postgres.hosts import Host
from ontobus.graph.postgres.kinds import update_kinds
from ontobus.graph.postgres.layout import add_missing_indexes, derived_tables, ensure_tables, missing_indexes
from ontobus.graph.postgres.link import Link
from ontobus.graph.postgres.pulses import last_pulse, leave_pulses
from ontobus.graph.postgres.signals import DispatcherLocks, listening
from ontobus.graph.postgres.trail import PostgresTrail
from ontobus.graph.records import Logged, Record, encode, provenance, with_id
from ontobus.graph.revision import Replacement, Revision, Rewritten
from ontobus.graph.store import DispatcherLock, Pulse, Store, T
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables.database import paged
from ontobus.graph.tables.projection import project
from ontobus.support.errors import StoreUnavailable
from ontobus.support.findings import Finding
from ontobus.support.waiting import lock_patience
from ontobus.support.workspace import Workspace

# Not a temporary table, which takes a right on the whole database.
_SET_ASIDE = """LOCK records;
    CREATE UNLOGGED TABLE former AS SELECT seq, id, body FROM records;
    CREATE INDEX ON former (seq)"""
_FORMER = "SELECT seq, id, body FROM former WHERE seq > ? ORDER BY seq LIMIT ?"


class PostgresStore(Store):
    """The store that several hosts can share, at a `postgresql://` URL."""

    def __init__(self, workspace: Workspace, url: str) -> None:
        address = Address(url)
        self.location = str(address)
        self._link = Link(address, ensure_tables)
        self.database = PostgresDatabase(self._link)
        self.trail = PostgresTrail(self._link, self.database)
        self.archives: PostgresArchives = PostgresArchives(self._link, self.database)
        self._host = Host(workspace)
        self._locks = DispatcherLocks(self._link)
        self._has_present_kinds = False

    def read(self, look: Callable[[StoredView], T]) -> T:
        return self._using(lambda: self.database.in_snapshot(lambda: look(StoredView(self.database))))

    def write(self, decide: Callable[[StoredView], tuple[list[Logged], T]]) -> T:
        in_doubt: tuple[Record, T] | None = None

        def attempt() -> T:
            nonlocal in_doubt
            with self.database.exclusively():
                # We have the lock, so the transaction of the lost connection is over, one way or the other.
                if in_doubt and self._holds(in_doubt[0]):
                    return in_doubt[1]
                in_doubt = None
                records, result = self.database.giving_way(lambda: decide(StoredView(self.database)))
                if records:
                    project(self.database, records)
                    self.database.announce()
                    in_doubt = records[-1].record, result
            return result

        # An outcome is worth a longer wait than a write that has not begun.
        for wait in (None, lock_patience()):
            try:
                return self._using(attempt, wait=wait)
            except StoreUnavailable as error:
                if in_doubt is None:
                    raise
                problem = error.message
        assert in_doubt is not None
        ours = provenance(in_doubt[0])
        raise StoreUnavailable(
            f"{problem}; the transaction {ours.get('txn', ours['id'])} may or may not have been stored",
            fix="when the server is back, look for the write before repeating it",
        )

    def on_change(self, wake: Callable[[], None]) -> AbstractContextManager[bool]:
        return listening(self._link, wake)

    def check_dispatching(self) -> None:
        self._locks.check()

    def dispatcher_lock(self, skill: str) -> DispatcherLock:
        return self._locks.lock(skill)

    def is_dispatching(self, skill: str) -> bool:
        return self._locks.is_held(skill)

    def leave_pulses(self, reports: Mapping[str, str]) -> None:
        leave_pulses(self._link, self.database, reports)

    def pulse(self, skill: str) -> Pulse | None:
        return self.read(lambda view: last_pulse(self.database, skill))

    def host_findings(self, workspace: Workspace) -> list[Finding]:
        findings = self.read(lambda view: Host(workspace).disagreements(self.database))
        # Programs that know only the file go on appending to it, and nothing else would tell.
        with closing(LogStore(workspace)) as file:
            last = file.read(lambda view: next(view.records(view.head() - 1), None))
        if last and not self.read(lambda view: self._holds(last)) and not has_archived(self.archives, last):
            message = (
                f"it ends with a record that is not in {self.location}, the store in use; stop what still "
                "writes to it, and bring its content over with `ontobus migrate` or `ontobus import`"
            )
            findings.append(Finding("log-left-behind", "warning", file.location, 1, message))
        if missing := self.read(lambda view: missing_indexes(self._link)):
            message = (
                f"an earlier release made it without {' and '.join(missing)}, so some reads are slower; "
                "`ontobus doctor --repair` builds what is missing"
            )
            findings.append(Finding("index-missing", "info", self.location, 1, message))
        return findings

    def complete_indexes(self) -> list[str]:
        def attempt() -> list[str]:
            with self.database.exclusively():
                return add_missing_indexes(self._link)

        return self._using(attempt)

    def rewrite(self, revision: Revision) -> Rewritten:
        def attempt() -> Rewritten:
            with self.database.exclusively():
                if revision.replace:
                    return self._archive_and_replace(revision.replace(StoredView(self.database)))
                concerned = self._count_records(revision.erased_id)
                if concerned:
                    self._rebuild(revision)
                if revision.erased_id is not None:
                    concerned += self._erase_from_archives(revision)
            return Rewritten(concerned)

        return self._using(attempt)

    def close(self) -> None:
        self._locks.close()
        self._link.close()

    def _using(self, work: Callable[[], T], *, wait: float | None = None) -> T:
        def as_this_host() -> T:
            if not self._link.is_in_transaction:
                self._host.report_in(self._link, self.database)
                if not self._has_present_kinds:
                    update_kinds(self._link, self.database)
                    self._has_present_kinds = True
            return work()

        try:
            return self._link.using(as_this_host, wait=wait)
        except DamagedTables:
            raise StoreUnavailable(
                f"a row in {self.location} holds what ontobus never wrote", fix="restore it from a backup"
            ) from None

    def _holds(self, record: Record) -> bool:
        record_id = key(provenance(record)["id"])
        return bool(self.database.rows("SELECT 1 FROM records WHERE id = ?", [record_id]))

    def _count_records(self, entity_id: str | None) -> int:
        """How many records are about an entity or, with None, how many there are."""
        if entity_id is None:
            return int(self.database.rows("SELECT count(*) FROM records")[0][0])
        sql = "SELECT count(*) FROM records WHERE entity = ? OR other = ?"
        return int(self.database.rows(sql, [key(entity_id)] * 2)[0][0])

    def _archive_and_replace(self, replacement: Replacement | None) -> Rewritten:
        if replacement is None:
            return Rewritten(0)
        view = StoredView(self.database)
        records = view.head()
        self.archives.keep(replacement.archive, packed(view.records()))
        self._link.send(f"TRUNCATE {', '.join(derived_tables())}")
        project(self.database, (Logged(record, encode(record)) for record in replacement.records))
        self.database.announce()
        return Rewritten(records)

    def _erase_from_archives(self, revision: Revision) -> int:
        concerned = count_concerned(self.archives, revision)
        if concerned:
            self.archives.replace({name: revised(self.archives, name, revision) for name in concerned})
        return sum(concerned.values())

    def _rebuild(self, revision: Revision) -> None:
        """Empty the tables, and fill them again from the revised records."""
        # TRUNCATE gives each table and index a new file. An UPDATE would leave the old rows on the disk.
        self._link.send(f"{_SET_ASIDE}; TRUNCATE {', '.join(derived_tables())}")
        former = (with_id(load(body), record_id) for _, record_id, body in paged(self.database, _FORMER))
        project(self.database, (Logged(record, encode(record)) for record in revision.applied_to(former)))
        self._link.send("DROP TABLE former")
        self.database.announce()
