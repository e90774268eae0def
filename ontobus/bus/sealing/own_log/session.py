"""The session of a sandbox with a log of its own, for a script that uses both that and the channel.

Each way sees what was written by the other. A write over the channel is committed at once and added to the
log, unless it builds on an appended line. Then it is checked, and waits with that line.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from ontobus.bus.commit.request import Receipt, Request
from ontobus.bus.guard.exposure import Exposure
from ontobus.bus.guard.visible_graph import VisibleGraph
from ontobus.bus.sealing.own_log import mirroring
from ontobus.bus.sealing.own_log.additions import Additions
from ontobus.bus.sealing.own_log.folder import LogFolder
from ontobus.bus.sealing.own_log.log import OwnLog, as_lines, by_line
from ontobus.bus.session.local import LocalSession
from ontobus.graph.model import EntityData, RelationData, kind_of, not_found, triple_of
from ontobus.graph.operations import parse_operations, text_of, with_ids
from ontobus.graph.store import Store
from ontobus.graph.where import Where
from ontobus.registry.access import Access
from ontobus.support.errors import OntobusError
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace


class SessionWithLog(LocalSession):
    """A sealed skill's session, whose reads take in the lines that the skill has appended so far."""

    log: OwnLog

    def get(self, id: str) -> EntityData:
        with self._turn:
            pending = self.log.pending().entities
            if text_of(id, "the id") not in pending:
                return super().get(id)
            entity = pending[id]
            if entity is None:
                raise not_found(id)
            return entity

    def found(self, graph: VisibleGraph, type: str | None, where: Where) -> Iterator[EntityData]:
        pending = self.log.pending().entities
        yield from (entity for entity in super().found(graph, type, where) if entity["id"] not in pending)
        for entity in filter(None, pending.values()):
            if (type is None or kind_of(entity["type"]) == kind_of(type)) and where.matches_entity(entity):
                yield entity

    def links(self, graph: VisibleGraph) -> Iterable[RelationData]:
        return _with_pending(super().links(graph), self.log.pending())

    def related(self, id: str, rel: str | None, direction: str, depth: int | None = None) -> list[Json]:
        with self._turn:
            stored, pending = super().related(id, rel, direction, depth), self.log.pending()
            if depth is not None or not pending.lines:
                return stored
            links = []
            for relation in _with_pending(
                self.look(lambda graph: graph.relations_at_either_end(id)), pending
            ):
                way, far = ("outgoing", relation["to"])
                if relation["from"] != id or (direction == "incoming" and far == id):
                    way, far = "incoming", relation["from"]
                is_its = id in (relation["from"], relation["to"])
                if is_its and direction in (way, "both") and (not rel or rel == relation["rel"]):
                    links.append({"relation": relation["rel"], "direction": way, "entity": self._peek(far)})
            return [link for link in links if link["entity"]]

    def lookup(self, type: str, match: Json, staged: Any = None) -> tuple[EntityData | None, bool]:
        with self._turn:
            pending = self.log.pending()
            if mirroring.has_type(pending, text_of(type, "the type")):
                staged = [*self.log.plan_of(pending).steps, *(staged or [])]
            return super().lookup(type, match, staged)

    def commit(
        self,
        plan: Any,
        ack: Collection[str] = (),
        expect: dict[str, str | None] | None = None,
        claims: Collection[str] = (),
        cause: str | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        request = self.request(plan, ack, expect, claims, cause)
        with self._turn:
            pending = self.log.pending()
            # An entity that was only read from the log has no stored version yet.
            fetched = {key: version for key, version in request.expect.items() if key not in pending.entities}
            request = request._replace(expect=fetched)
            if not request.ack and any(mirroring.builds_on(step, pending) for step in request.operations):
                return self._append(request, pending, dry_run=dry_run)
            with self._mirrored():
                return self.commit_one(request, dry_run=dry_run)

    def memory_write(self, action: str, items: Any, cause: str | None = None) -> list[Json]:
        with self._turn, self._mirrored():
            return super().memory_write(action, items, cause)

    def _peek(self, entity_id: str) -> EntityData | None:
        pending = self.log.pending().entities
        return pending[entity_id] if entity_id in pending else self.look(lambda graph: graph.peek(entity_id))

    def _append(self, request: Request, pending: Additions, *, dry_run: bool) -> Receipt:
        """Check a transaction on top of the appended lines, and add it to them."""
        earlier = self.log.plan_of(pending)
        steps = [
            step._replace(if_version="") if step.id in pending.entities else step
            for step in request.operations
        ]
        try:
            together = request._replace(operations=parse_operations(earlier.steps) + steps)
            receipt = self.commit_one(together, dry_run=True)
        except OntobusError as error:
            raise by_line(error, earlier) from None
        receipt["results"] = receipt["results"][len(earlier.steps) :]
        if not dry_run:
            steps = [with_ids(step, receipt["names"]) for step in steps]
            records = mirroring.records_for(steps, receipt["results"], pending)
            self.log.folder.append(as_lines(records), as_given=False)
        return receipt

    @contextmanager
    def _mirrored(self) -> Iterator[None]:
        """Add to the log what the block commits."""
        mark = self.store.read(lambda view: view.head())
        yield
        pending = self.log.pending()
        # The write stands, so its caller must not be told that it failed.
        with suppress(OntobusError, OSError):
            records = self.store.read(lambda view: mirroring.committed_since(mark, view, self.guard, pending))
            if records:
                self.log.folder.append(as_lines(records), as_given=True)
                mirroring.note_as_shown(records, self.log.shown)


@contextmanager
def session_with_log(
    workspace: Workspace, access: Access, *, store: Store | None = None, exposure: Exposure | None = None
) -> Iterator[SessionWithLog]:
    """A session with an empty log. Lines that the block leaves there stay, for `keep_abandoned`."""
    session = SessionWithLog(workspace, str(access.path), sealed=True, store=store, exposure=exposure)
    with closing(session), closing(LogFolder.new(workspace, str(access.skill))) as folder:
        session.log = OwnLog(session, folder)
        try:
            yield session
        finally:
            if not folder.written().content.strip():
                folder.remove()


def _with_pending(relations: Iterable[RelationData], pending: Additions) -> Iterator[RelationData]:
    """The relations as the appended lines leave them: a changed one in its place, and new ones last."""
    changes = dict(pending.relations)
    yield from filter(None, (changes.pop(triple_of(relation), relation) for relation in relations))
    yield from filter(None, changes.values())
