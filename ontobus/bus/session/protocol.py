"""One caller's access to the graph, as every front end uses it. Arguments and results are plain JSON."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol

from ontobus.bus.hosted import is_hosted
from ontobus.bus.sealing import is_inside
from ontobus.graph.model import EntityData, RelationData
from ontobus.graph.tables.projection import Progress
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace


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


def caller_identity(named: str | None) -> str | None:
    return os.environ.get("ONTOBUS_SKILL") if named is None else named


def current_cause() -> str | None:
    """The watcher sets it for a handler, so that writes made beside its transaction stay in the chain."""
    return os.environ.get("ONTOBUS_EVENT") or None


def open_session(
    identity: str | None,
    workspace: Workspace | str | os.PathLike[str] | None,
    *,
    progress: Progress | None = None,
    actor: str | None = None,
) -> Session:
    """`actor` is what an agent host's hook added to an MCP call. Other calls carry it in the environment."""
    identity = caller_identity(identity)
    if is_inside():
        from ontobus.bus.sealing.client import sealed_session

        return sealed_session(identity, workspace)
    from ontobus.bus.session.local import LocalSession

    if not isinstance(workspace, Workspace):
        # A script that names itself belongs to the workspace that it lies in, wherever it was started.
        script = Path(os.path.abspath(identity)).parent if identity and os.path.isfile(identity) else None
        workspace = Workspace.find(workspace, start=script)
    if actor is None and not is_hosted():
        return LocalSession(workspace, identity, progress=progress)
    from ontobus.bus.hosted.calls import hosted_call

    call = hosted_call(workspace, identity, actor)
    return LocalSession(workspace, str(call.access.path), progress=progress, exposure=call.exposure)


def skipped_lines_notice(lines: list[int]) -> str:
    listed = ", ".join(map(str, lines[:5])) + (f" and {len(lines) - 5:,} more" if len(lines) > 5 else "")
    return f"skipped unreadable line{'s' if len(lines) > 1 else ''} {listed} of the log; see `ontobus doctor`"
