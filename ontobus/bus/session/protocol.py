"""One caller's access to the graph, as every front end uses it. Arguments and results are plain JSON."""

from collections.abc import Collection
from typing import Any, Protocol

from ontobus.graph.model import EntityData, RelationData
from ontobus.support.jsontext import Json


class Session(Protocol):
    def describe(self) -> Json:
        """`skill`, `level`, and `contract` as it is in force."""

    def schema(self) -> Json: ...

    def warnings(self) -> list[str]:
        """Why the caller's reads may show less than it expects."""

    def get(self, id: str) -> EntityData: ...

    def query(
        self,
        type: str | None,
        where: Any,
        limit: int | None = None,
        offset: int = 0,
        order: str | None = None,
    ) -> list[EntityData]: ...

    def lookup(self, type: str, match: Json, staged: Any = None) -> tuple[EntityData | None, bool]:
        """What `ensure` would find and reply after the `staged` steps, and whether that is all of it."""

    def related(self, id: str, rel: str | None, direction: str, depth: int | None = None) -> list[Json]: ...

    def search(self, text: str, type: str | None = None, limit: int | None = None) -> list[EntityData]: ...

    def about(self, id_or_name: str) -> Json: ...

    def path(self, source: str, target: str) -> list[Json]: ...

    def history(self, id: str) -> list[Json]: ...

    def export(self) -> tuple[list[EntityData], list[RelationData]]: ...

    def inbox(
        self,
        type: str | None = None,
        limit: int | None = None,
        wait: float = 0,
        skip: Collection[str] = (),
        count: bool = False,
    ) -> Json:
        """`events`, leaving out the ids in `skip`; and, if `count`, how many `more` lie past the limit."""

    def commit(
        self,
        plan: Any,
        ack: Collection[str] = (),
        expect: dict[str, str | None] | None = None,
        claims: Collection[str] = (),
        cause: str | None = None,
        dry_run: bool = False,
    ) -> Json:
        """`results`, one a step; `names`; `changed`; `acknowledged`; and `warnings`. See commit.Request."""

    def memory_read(
        self,
        names: list[str] | None = None,
        query: str | None = None,
        types: list[str] | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Json:
        """`entities` and `relations` in the memory server's form, and whether `more` lie past the limit."""

    def memory_write(self, action: str, items: Any, cause: str | None = None) -> list[Json]:
        """One of the memory server's writes, by its tool's name. Gives the items that were new."""

    def memory_changed(self) -> bool:
        """Whether anything that the caller may see has changed since it last asked."""

    def project_memory_read(self, project: str) -> str: ...

    def project_memory_append(self, project: str, text: str) -> None: ...

    def close(self) -> None: ...


def skipped_lines_notice(lines: list[int]) -> str:
    listed = ", ".join(map(str, lines[:5])) + (f" and {len(lines) - 5:,} more" if len(lines) > 5 else "")
    return f"skipped unreadable line{'s' if len(lines) > 1 else ''} {listed} of the log; see `ontobus doctor`"
