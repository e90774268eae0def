"""Loading another file's graph into this one."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from ontobus.bus.commit.operations import looked_up, refuse_secrets
from ontobus.bus.commit.request import Request
from ontobus.bus.session.local import LocalSession
from ontobus.graph.log.dialects import Unrecognised, normalise
from ontobus.graph.log.encoding import stored_text
from ontobus.graph.log.store import LogStore
from ontobus.graph.model import Triple, triple_of
from ontobus.graph.operations import Operation
from ontobus.graph.schema import check_graph
from ontobus.graph.stored_view import StoredView
from ontobus.support import limits
from ontobus.support.errors import InvalidInput, OntobusError, SchemaViolation
from ontobus.support.jsontext import Json, compact, parse_json
from ontobus.support.progress import Progress
from ontobus.support.secrets import redact
from ontobus.support.waiting import working_on
from ontobus.support.wording import counted
from ontobus.support.workspace import Workspace

_A_TRANSACTION = 20_000


def import_graph(
    session: LocalSession, source: BinaryIO, *, dry_run: bool, progress: Progress, revives: bool = True
) -> Json:
    """Add what the graph lacks, and return a summary. Nothing is changed, so it is safe to run again.

    Without `revives`, an entity that the graph has deleted counts as `kept`, and its relations stay out too.
    """
    with working_on("importing"), store_of_copy(source, progress) as store:
        return store.read(lambda view: _Import(session, view, dry_run, revives).run(progress))


def amounts(summary: Json) -> str:
    """The entities and relations that an import adds, in words."""
    entities = counted(summary["entities"], "entity", "entities")
    return f"{entities} and {counted(summary['relations'], 'relation')}"


@contextmanager
def store_of_copy(source: BinaryIO, progress: Progress) -> Iterator[LogStore]:
    """A file's graph, read from a copy so that nothing is left beside the file."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Workspace(Path(folder), log=Path(folder, "source.jsonl"))
        _copy_as_lines(source, scratch.log)
        with closing(
            LogStore(scratch, progress=progress, private=True, largest_record=limits.PLAN_BYTES)
        ) as store:
            yield store


def _copy_as_lines(source: BinaryIO, copy: Path) -> None:
    with open(copy, "w+b") as file:
        shutil.copyfileobj(source, file)
        size = file.tell()
        file.seek(0)
        # A whole `export` is one JSON value, which may be far larger than a record.
        if size > limits.RECORD_BYTES and '"entities"' in stored_text(file.read(64)):
            file.seek(0)
            with suppress(InvalidInput, Unrecognised):
                records = normalise(parse_json(stored_text(file.read()), "the file"))
                file.seek(0)
                file.truncate()
                file.writelines(f"{compact(record)}\n".encode() for record in records)


class _Import:
    """One import: copies a source graph in transactions, and keeps count."""

    def __init__(self, session: LocalSession, source: StoredView, dry_run: bool, revives: bool) -> None:
        self._session = session
        self._source = source
        self._dry_run = dry_run
        self._revives = revives
        self._added: set[str | Triple] = set()
        self._summary: Json = {
            "entities": 0,
            "relations": 0,
            "unchanged": 0,
            "kept": [],
            "refused": [],
            "unreadable_lines": [problem.line for problem in source.unreadable()],
            "warnings": [],
            "dry_run": dry_run,
        }

    def run(self, progress: Progress) -> Json:
        total = sum(self._source.counts())
        if not total and self._summary["unreadable_lines"]:
            raise InvalidInput(
                f"the file holds no entity or relation; line {self._source.unreadable()[0].line}: "
                f"{self._source.unreadable()[0].reason}",
                fix="give a graph.jsonl, an MCP memory file, or the output of `ontobus export`",
            )
        operations = self._operations()
        with progress("Importing", total) as done:
            for start in range(0, total, _A_TRANSACTION):
                self._commit(list(islice(operations, _A_TRANSACTION)))
                done(start + _A_TRANSACTION)
        if total > _A_TRANSACTION and self._summary["warnings"]:
            # Each transaction was checked without the later ones, which may hold what its refs name.
            if self._dry_run:
                self._summary["warnings"] = self._violations(self._source)
            else:
                self._summary["warnings"] = self._session.store.read(self._violations)
        return self._summary

    def _violations(self, view: StoredView) -> list[str]:
        found = check_graph(self._session.current_schema(), view)
        return [one.message for one in found if one.about in self._added and one.enforcement != "log"]

    def _operations(self) -> Iterator[Operation]:
        for entity in self._source.entities():
            yield Operation("create", entity["id"], entity["type"], entity["properties"], original=entity)
        for relation in self._source.all_relations():
            source, rel, target = triple_of(relation)
            yield Operation(
                "relate", "", "", relation["properties"], source=source, rel=rel, target=target, dangling=True
            )

    def _without_deleted(self, operations: list[Operation]) -> list[Operation]:
        """Return the operations less those about an entity that the graph has deleted."""
        ids = {name for one in operations for name in (one.id, one.source, one.target) if name}
        deleted = self._session.store.read(
            lambda view: {
                name
                for name in view.ahead(ids, lambda one: [one])
                if view.get(name) is None and view.last_state(name)
            }
        )
        self._summary["kept"] += [one.id for one in operations if one.id in deleted]
        return [one for one in operations if deleted.isdisjoint((one.id, one.source, one.target))]

    def _commit(self, operations: list[Operation]) -> None:
        if not self._revives:
            operations = self._without_deleted(operations)
        stored = self._session.store.read(
            lambda view: [_stored(view, operation) for operation in view.ahead(operations, looked_up)]
        )
        new = [
            operation
            for operation, found in zip(operations, stored, strict=True)
            if self._is_new(operation, found)
        ]
        if new:
            try:
                receipt = self._session.commit_one(Request(new, lenient=True), dry_run=self._dry_run)
            except OntobusError as error:
                error.step = None  # The caller never saw the steps.
                raise
            self._summary["warnings"] += receipt["warnings"]

    def _is_new(self, operation: Operation, stored: tuple[str, Json] | None) -> bool:
        """Whether to carry the operation out. Either way it is counted in the summary."""
        triple = (operation.source, operation.rel, operation.target)
        names = (operation.id, operation.type) if operation.original else triple
        name = operation.id or " ".join(triple)
        if stored == (operation.type, operation.properties):
            self._summary["unchanged"] += 1
            return False
        if stored:
            self._summary["kept"].append(name)
            return False
        try:
            schema = self._session.current_schema()
            refuse_secrets(schema, operation.type, operation.properties, operation.original, *names)
        except SchemaViolation as error:
            self._summary["refused"].append(redact(f"{name}: {error.message}"))
            return False
        self._summary["entities" if operation.original else "relations"] += 1
        self._added.add(operation.id or triple)
        return True


def _stored(view: StoredView, operation: Operation) -> tuple[str, Json] | None:
    if operation.original:
        entity = view.get(operation.id)
        return entity and (entity["type"], entity["properties"])
    relation = view.relation((operation.source, operation.rel, operation.target))
    return relation and ("", relation["properties"])
