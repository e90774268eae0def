"""One caller's access to the graph, as every front end uses it, and the table of its calls.

A new call is declared here with its effect, and answered in `local.py`. The channel, the sealed server and
the handlers' allow-list all follow from the table. Arguments and results are plain JSON.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from ontobus.graph.model import EntityData, RelationData
from ontobus.support.jsontext import Json
from ontobus.support.wording import some

if TYPE_CHECKING:
    from ontobus.bus.commit.request import Receipt
    from ontobus.bus.guard.history import HistoryData
    from ontobus.bus.inbox.inbox import InboxPage

Effect = Literal["read", "wait", "write"]
"""`wait` is a read that may block until something is written."""
Streamable = Literal["query", "export", "memory_read"]
_Method = TypeVar("_Method", bound=Callable[..., Any])

SESSION_CALLS: dict[str, Effect] = {}
"""Every call that may cross a channel, by name. A method that is not marked with `call` never does."""


def call(effect: Effect) -> Callable[[_Method], _Method]:
    """Enter a method of `Session` in the table of calls."""

    def enter(method: _Method) -> _Method:
        SESSION_CALLS[method.__name__] = effect
        return method

    return enter


class Session(Protocol):
    """What one caller may ask of the graph, whether the store is in this process or across a channel."""

    @call("read")
    def describe(self) -> Json:
        """Who the caller is: `skill`, `level`, and `contract` as it is in force."""

    @call("read")
    def schema(self) -> Json:
        """The types, relations and constraints that are in force."""

    @call("read")
    def warnings(self) -> list[str]:
        """Why the caller's reads may show less than it expects."""

    @call("read")
    def get(self, id: str) -> EntityData: ...

    @call("read")
    def query(
        self,
        type: str | None,
        where: Any,
        limit: int | None = None,
        offset: int = 0,
        order: str | None = None,
    ) -> list[EntityData]: ...

    @call("read")
    def doubts(
        self,
        type: str | None,
        where: Any = None,
        order: str | None = None,
        rel: str | None = None,
        *,
        found: bool,
    ) -> list[str]:
        """Why a read with these arguments may be mistyped. `found` is whether it gave anything."""

    @call("read")
    def lookup(self, type: str, match: Json, staged: Any = None) -> tuple[EntityData | None, bool]:
        """What `ensure` would find and reply after the `staged` steps, and whether that is all of it."""

    @call("read")
    def related(self, id: str, rel: str | None, direction: str, depth: int | None = None) -> list[Json]: ...

    @call("read")
    def search(self, text: str, type: str | None = None, limit: int | None = None) -> list[EntityData]: ...

    @call("read")
    def about(self, id_or_name: str) -> Json: ...

    @call("read")
    def path(self, source: str, target: str) -> list[Json]: ...

    @call("read")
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
        """The last `limit` events that fit. A `follower` is a name, and gets those since it last asked."""

    @call("read")
    def export(self) -> tuple[list[EntityData], list[RelationData]]: ...

    @call("read")
    def violations(self) -> tuple[list[str], list[str]]:
        """What breaks the workspace's schema among what the caller sees: the errors, and the warnings."""

    @call("wait")
    def inbox(
        self,
        type: str | None = None,
        limit: int | None = None,
        wait: float = 0,
        skip: Collection[str] = (),
        count: bool = False,
    ) -> "InboxPage":
        """The pending events but for the ids in `skip`, after waiting up to `wait` seconds for a first."""

    @call("write")
    def commit(
        self,
        plan: Any,
        ack: Collection[str] = (),
        expect: dict[str, str | None] | None = None,
        claims: Collection[str] = (),
        cause: str | None = None,
        dry_run: bool = False,
    ) -> "Receipt":
        """Apply one transaction, all or nothing. `commit.request.Request` explains the arguments."""

    @call("read")
    def memory_read(
        self,
        names: list[str] | None = None,
        query: str | None = None,
        types: list[str] | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Json:
        """`entities` and `relations` in the memory server's form, and whether `more` lie past the limit."""

    @call("write")
    def memory_write(self, action: str, items: Any, cause: str | None = None) -> list[Json]:
        """One of the memory server's writes, by its tool's name. Gives the items that were new."""

    @call("read")
    def memory_changed(self) -> bool:
        """Whether anything that the caller may see has changed since it last asked."""

    @call("read")
    def project_memory_read(self, project: str) -> str: ...

    @call("write")
    def project_memory_append(self, project: str, text: str) -> None: ...

    def streamed(self, call: Streamable, *arguments: Any) -> AbstractContextManager[list[Iterator[Any]]]:
        """The lists in a call's answer, each as an iterator, for an answer that may not fit in memory.

        All is read at one moment before the block begins, so a slow reader holds up nobody. `query` needs
        all its arguments, and `memory_read` takes none. A handler's session has no such method.
        """

    def close(self) -> None: ...


def skipped_lines_notice(lines: list[int]) -> str:
    """The warning that a read gives where the log has lines that can't be read."""
    listed = some(list(map(str, lines)), 5)
    noun = "lines" if len(lines) > 1 else "line"
    return f"skipped unreadable {noun} {listed} of the log; see `ontobus doctor`"
