"""A session that has the store in its own process."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from ontobus.bus.guard.visible_graph import VisibleGraph
from ontobus.bus.guarded_store import GuardedStore
from ontobus.bus.session.protocol import Streamable, skipped_lines_notice
from ontobus.contracts.contract import contract_as_declared
from ontobus.graph.model import BOTH_DIRECTIONS, Direction, EntityData, RelationData, now
from ontobus.graph.operations import match_of, parse_operations, text_of
from ontobus.graph.stored_view import StoredView
from ontobus.graph.where import Order, Where, parse_where
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json, object_of

if TYPE_CHECKING:
    from ontobus.bus.commit.request import Receipt, Request
    from ontobus.bus.guard.history import HistoryData
    from ontobus.bus.inbox.inbox import InboxPage
    from ontobus.bus.session.followers import Followers
    from ontobus.bus.session.spool import Spool
    from ontobus.graph.selection import Selection


_DIRECTIONS: dict[str, tuple[Direction, ...]] = {
    "outgoing": ("outgoing",),
    "incoming": ("incoming",),
    "both": BOTH_DIRECTIONS,
}


class LocalSession(GuardedStore):
    """Answers every call of `Session` from a store that this process has open.

    Its arguments may come from a sealed skill, so none is taken on trust. Most modules are imported by the
    call that needs them, because a command makes only one or two.
    """

    _memory_mark: int | None = None

    def describe(self) -> Json:
        access = self.current_access()
        contract = contract_as_declared(access.contract) if access.contract else None
        described: Json = {"skill": access.skill, "level": self.guard.level, "contract": contract}
        if hidden := sorted(entry for entry in access.denied if "." in entry):
            described["denied_properties"] = hidden
        return described

    def schema(self) -> Json:
        from ontobus.graph.schema.export import describe_with
        from ontobus.registry.access.brought import brought_schemas, only_own

        schema = self.guarded("read", self.current_schema)
        if self.guard.is_sealed:
            return describe_with(schema, only_own(self.guard.access.skill or "", schema))
        return describe_with(schema, brought_schemas(self.workspace))

    def warnings(self) -> list[str]:
        unreadable, unfolding = self.store.read(lambda view: (view.unreadable(), view.unfolding()))
        lines = [problem.line for problem in unreadable]
        found = [skipped_lines_notice(lines) if lines else None, self.guard.access.why_powerless()]
        if unfolding:
            found.append(f"{unfolding.message}; {unfolding.fix}")
        if self.guard.exposure:
            found += self.guard.exposure.omissions()
        return list(filter(None, found))

    def get(self, id: str) -> EntityData:
        return self.look(lambda graph: graph.get(text_of(id, "the id")))

    def query(
        self,
        type: str | None,
        where: Any,
        limit: int | None = None,
        offset: int = 0,
        order: str | None = None,
    ) -> list[EntityData]:
        return list(self._query(None, type, where, limit, offset, order))

    def _query(
        self, spool: "Spool | None", type: Any, where: Any, limit: Any, offset: Any, order: Any
    ) -> Iterable[EntityData]:
        """The answer to `query`, held in the spool or else in memory."""
        tests = parse_where(where).as_of_now()
        start = _count(offset, "offset") or 0
        stop = None if limit is None else start + (_count(limit, "limit") or 0)

        def matching(graph: VisibleGraph) -> Iterable[EntityData]:
            found: Iterable[EntityData] = self.found(graph, _optional(type, "the type"), tests)
            if order is not None:
                by = Order(text_of(order, "order"))
                if spool and stop is None:
                    return islice(spool.keep_in_order(found, by), start, None)
                found = by.sorted(found, stop)
            wanted = islice(found, start, stop)
            return spool.keep(wanted) if spool else list(wanted)

        return self.look(matching)

    def found(self, graph: VisibleGraph, type: str | None, where: Where) -> Iterator[EntityData]:
        """The entities from which `query` and `export` answer."""
        return graph.find(type, where)

    def doubts(
        self,
        type: str | None,
        where: Any = None,
        order: str | None = None,
        rel: str | None = None,
        *,
        found: bool,
    ) -> list[str]:
        if not (where or order) and (found or not (type or rel)):
            return []
        from ontobus.bus.guard.doubts import Question, warnings_about

        names = _optional(type, "the type"), _optional(order, "order"), _optional(rel, "rel")
        question = Question(parse_where(where), *names, found)
        return self.guarded(
            "read",
            lambda: warnings_about(question, self.guard, self.current_schema(), self.store, self.is_brought),
        )

    def lookup(self, type: str, match: Json, staged: Any = None) -> tuple[EntityData | None, bool]:
        from ontobus.bus.commit.operations import Steps, ensured, first_match

        def find(view: StoredView) -> tuple[EntityData | None, bool]:
            self.guard.require("write", text_of(type, "the type"))
            self.guard.look_into(view)
            steps = Steps(self.guard, self.current_schema(), view, now())
            steps.take(parse_operations(staged or []))
            found = first_match(steps.draft, self.guard, type, match_of(match, "match"))
            if found is None:
                return None, False
            return ensured(self.guard, found, match), not self.guard.hides(found)

        return self.guarded("write", lambda: self.store.read(find))

    def related(self, id: str, rel: str | None, direction: str, depth: int | None = None) -> list[Json]:
        from ontobus.bus.guard import queries

        if not isinstance(direction, str) or direction not in _DIRECTIONS:
            raise InvalidInput(f"the direction must be one of {', '.join(_DIRECTIONS)}")
        if _count(depth, "depth") == 0:
            raise InvalidInput("depth must be at least 1")
        rel = _optional(rel, "rel")

        def walk(graph: VisibleGraph) -> list[Json]:
            graph.require_id(text_of(id, "the id"))
            if depth is None:
                return list(queries.neighbours(graph, id, rel, _DIRECTIONS[direction]))
            return queries.reachable(graph, self.current_schema(), id, rel, _DIRECTIONS[direction], depth)

        return self.look(walk)

    def search(self, text: str, type: str | None = None, limit: int | None = None) -> list[EntityData]:
        from ontobus.bus.guard.queries import search

        text, type, limit = text_of(text, "the text"), _optional(type, "the type"), _count(limit, "limit")
        return self.look(lambda graph: list(islice(search(graph, text, type), limit)))

    def about(self, id_or_name: str) -> Json:
        from ontobus.bus.guard.queries import about

        return self.look(lambda graph: about(graph, self.current_schema(), text_of(id_or_name, "the name")))

    def path(self, source: str, target: str) -> list[Json]:
        from ontobus.bus.guard.queries import path

        return self.look(
            lambda graph: path(graph, self.current_schema(), text_of(source, "from"), text_of(target, "to"))
        )

    def history(
        self,
        id: str | None = None,
        by: str | None = None,
        type: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        follower: str | None = None,
    ) -> "list[HistoryData]":
        from ontobus.bus.guard.history import history
        from ontobus.bus.session.followers import Mark

        id = None if id is None else text_of(id, "the id")
        selection, limit = _selection(by, type, since, until), _count(limit, "limit")
        if follower is None:
            return self.look(lambda graph: history(graph, id, selection, limit))
        mark = self._followers.mark_of(text_of(follower, "the follower"))

        def read_on(view: StoredView) -> "tuple[list[HistoryData], Mark]":
            wanted = mark.onwards(view, selection) if mark else selection
            return history(VisibleGraph(view, self.guard), id, wanted, limit), Mark.of(view)

        found, end = self.guarded("read", lambda: self.store.read(read_on))
        self._followers.move(follower, end)
        return found

    @cached_property
    def _followers(self) -> "Followers":
        from ontobus.bus.session.followers import Followers

        return Followers()

    def export(self) -> tuple[list[EntityData], list[RelationData]]:
        return self.look(lambda graph: (list(self.found(graph, None, Where())), list(self.links(graph))))

    def links(self, graph: VisibleGraph) -> Iterable[RelationData]:
        """The relations from which `export` answers."""
        return graph.all_relations()

    @contextmanager
    def streamed(self, call: Streamable, *arguments: Any) -> Iterator[list[Iterator[Any]]]:
        from ontobus.bus.session.spool import Spool

        with closing(Spool()) as spool:
            if call == "query":
                yield [iter(self._query(spool, *arguments))]
            elif call == "export":
                yield self.look(
                    lambda graph: [
                        spool.keep(self.found(graph, None, Where())),
                        spool.keep(self.links(graph)),
                    ]
                )
            elif call == "memory_read":
                from ontobus.bus.memory.view import look_by_name

                yield list(map(iter, look_by_name(self, lambda view: view.everything(spool.keep))))
            else:
                raise InvalidInput("only query, export and memory_read can be streamed")

    def violations(self) -> tuple[list[str], list[str]]:
        from ontobus.bus.guard.violations import visible_violations
        from ontobus.graph.schema.violation import errors_and_warnings

        schema = self.current_schema().base
        if schema.error:
            raise schema.error
        found = self.guarded(
            "read", lambda: self.store.read(lambda view: list(visible_violations(schema, view, self.guard)))
        )
        return errors_and_warnings(found)

    def inbox(
        self,
        type: str | None = None,
        limit: int | None = None,
        wait: float = 0,
        skip: Collection[str] = (),
        count: bool = False,
    ) -> "InboxPage":
        type, limit = _optional(type, "the type"), _count(limit, "limit")
        if not isinstance(wait, int | float) or not wait >= 0:
            raise InvalidInput("wait must be a number of seconds, 0 or more")

        def page(view: StoredView) -> "InboxPage":
            if type is not None:
                self.guard.require("read", type)
            found = self.inbox_in(view).page(view, type, limit, set(skip), count=count)
            for event in found["events"]:
                self.guard.require("read", event["entity"]["type"])
            return found

        def pull() -> "InboxPage":
            self.start_subscriptions()
            return self.store.read(page)

        found: InboxPage = {"events": [], "more": None}
        for _ in self._wakeups.wakings(wait):
            found = self.guarded("read", pull)
            if found["events"] or found["more"]:
                break
        return found

    def commit(
        self,
        plan: Any,
        ack: Collection[str] = (),
        expect: dict[str, str | None] | None = None,
        claims: Collection[str] = (),
        cause: str | None = None,
        dry_run: bool = False,
    ) -> "Receipt":
        return self.commit_one(self.request(plan, ack, expect, claims, cause), dry_run=dry_run)

    def memory_read(
        self,
        names: list[str] | None = None,
        query: str | None = None,
        types: list[str] | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Json:
        from ontobus.bus.memory.view import look_by_name

        limit, offset = _count(limit, "limit"), _count(offset, "offset")
        return look_by_name(self, lambda view: view.read(names, query, types, limit, offset))

    def memory_write(self, action: str, items: Any, cause: str | None = None) -> list[Json]:
        from ontobus.bus.memory.writes import write

        return write(self, action, items, _optional(cause, "the cause"))

    def memory_changed(self) -> bool:
        self._memory_mark, changed = self.changes_since(self._memory_mark)
        return changed

    def changes_since(self, mark: int | None) -> tuple[int, bool]:
        """Where the log ends now, and whether the caller can see any change after `mark`."""
        from ontobus.bus.memory.view import look_by_name

        return look_by_name(self, lambda view: view.changes_since(mark))

    def project_memory_read(self, project: str) -> str:
        from ontobus.bus.memory.project import read

        return self.guarded("read", lambda: read(self.workspace, self.guard, project))

    def project_memory_append(self, project: str, text: str) -> None:
        from ontobus.bus.memory.project import append

        self.guarded("write", lambda: append(self.workspace, self.guard, project, text))

    def request(self, plan: Any, ack: Any, expect: Any, claims: Any, cause: Any) -> "Request":
        """The arguments of `commit`, checked and parsed."""
        from ontobus.bus.commit.request import Request

        return Request(
            parse_operations(plan),
            _texts(ack, "an event's id"),
            object_of(expect, "the expected versions") if expect else {},
            _texts(claims, "a claim"),
            _optional(cause, "the cause"),
        )


def _selection(by: Any, type: Any, since: Any, until: Any) -> "Selection":
    from ontobus.graph.selection import Selection
    from ontobus.graph.times import parse_end, parse_time

    first = None if since is None else parse_time(text_of(since, "since"), "since")
    last = None if until is None else parse_end(text_of(until, "until"), "until")
    if first and last and first > last:
        raise InvalidInput("since is after until", fix="swap them")
    return Selection(None if by is None else text_of(by, "by"), _optional(type, "the type"), first, last)


def _count(value: Any, what: str) -> int | None:
    if value is not None and (type(value) is not int or not 0 <= value < 1 << 60):
        raise InvalidInput(f"{what} must be a whole number, 0 or more")
    return value


def _optional(value: Any, what: str) -> str | None:
    return None if value is None or value == "" else text_of(value, what)


def _texts(values: Any, what: str) -> tuple[str, ...]:
    if not isinstance(values, list | tuple):
        raise InvalidInput(f"{what} must be given in a list")
    if not values:
        return ()
    return tuple(dict.fromkeys(text_of(value, what) for value in values))
