"""A session as a sealed skill may call it."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ontobus.bus.inbox.inbox import InboxPage
from ontobus.bus.sealing.paths import real
from ontobus.bus.session.local import LocalSession
from ontobus.bus.session.protocol import SESSION_CALLS
from ontobus.bus.session.spool import NO_ROOM, PAGE
from ontobus.contracts.skillfile import owned_path
from ontobus.graph.store import Use
from ontobus.registry.access import resolve
from ontobus.registry.policy.policy import INVALID_SETTINGS
from ontobus.support.errors import ContractViolation, InvalidInput, StoreUnavailable

CALLS = {*SESSION_CALLS, "introduce", "wait", "schema_definitions", "begin_stream", "next_page"}
_LONGEST_WAIT_SECONDS = 0.5
"""A caller that wants longer asks again, so no thread outlasts its caller by more than this."""


class ServedSession:
    """The session behind one connection from a sandbox.

    Its errors never quote the store's or the policy's own, which may hold the URL.
    """

    def __init__(self, session: LocalSession) -> None:
        self._session = session
        self._memory_mark: int | None = None
        self._stream = ExitStack()
        self._parts: list[Iterator[Any]] = []

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *args, **options: self._call(name, *args, **options)

    def introduce(self, identity: str | None, folder: str, workspace: str | None) -> None:
        """Refuses a caller that takes itself for someone else. Passing grants nothing, and is not needed."""
        access = self._call("current_access")
        root = self._session.workspace.root
        if identity is not None and not self._is_own(identity, access.skill, access.path, folder):
            self._session.store.trail.record(Use.refused_identity(access.skill, "sealed"))
            raise ContractViolation(
                f"{access.skill} is sealed, so it can't act as anyone else",
                fix=f"name {access.skill}, or leave out --as, ONTOBUS_SKILL and connect's argument",
            )
        if workspace is not None and workspace != str(root):
            raise ContractViolation(
                f"{access.skill} is sealed, so it can't use another workspace than {root}",
                fix="leave out --workspace and ONTOBUS_WORKSPACE",
            )

    def inbox(
        self,
        type: str | None = None,
        limit: int | None = None,
        wait: float = 0,
        skip: Collection[str] = (),
        count: bool = False,
    ) -> InboxPage:
        """The inbox as it is now. Waiting would hold one of the server's few turns, so `wait` does that."""
        page: InboxPage = self._call("inbox", type, limit, min(wait, 0), skip, count)
        return page

    def wait(self, type: str | None, seconds: float, skip: Collection[str]) -> None:
        """Return once an event is pending, or after a short while."""
        self._call("inbox", type, 1, min(seconds, _LONGEST_WAIT_SECONDS), skip)

    def memory_changed(self) -> bool:
        """Whether anything has changed since this connection last asked, rather than the whole sandbox."""
        self._memory_mark, changed = self._call("changes_since", self._memory_mark)
        return bool(changed)

    def schema_definitions(self) -> Any:
        """The skill's name, the workspace's definitions, and those of the skill's own schemas."""
        schema = self._call("guarded", "read", self._session.current_schema)
        own = [one.definitions for one in schema.own]
        return self._session.guard.access.skill, schema.base.definitions, own

    def begin_stream(self, call: Any, *arguments: Any) -> int:
        """Begin `Session.streamed`, and return how many lists it has. A connection has one at a time."""
        self.close()
        with self._discreetly():
            self._parts = self._stream.enter_context(self._session.streamed(call, *arguments))
        return len(self._parts)

    def next_page(self, part: int) -> list[Any]:
        """The next items of one of those lists. There are none once it has ended."""
        if part not in range(len(self._parts)):
            raise InvalidInput("no such list is being streamed")
        return list(islice(self._parts[part], PAGE))

    def close(self) -> None:
        self._parts = []
        self._stream.close()

    def _call(self, name: str, /, *args: Any, **options: Any) -> Any:
        with self._discreetly():
            return getattr(self._session, name)(*args, **options)

    @contextmanager
    def _discreetly(self) -> Iterator[None]:
        try:
            yield
        except StoreUnavailable as error:
            if error.rule == NO_ROOM:
                raise StoreUnavailable(
                    "can't hold a long answer in a temporary file outside the sandbox", fix=error.fix
                ) from None
            raise StoreUnavailable(
                "the store is unavailable", fix="run `ontobus doctor` outside the sandbox"
            ) from None
        except ContractViolation as error:
            if error.rule == INVALID_SETTINGS:
                raise ContractViolation(f"everything is refused until {error.path} can be read") from None
            raise

    def _is_own(self, identity: str, name: str, file: Path, folder: str) -> bool:
        """Whether `identity`, given by a caller in `folder`, names the skill whose file is `file`."""
        owned = Path(owned_path(str(file)))
        if identity in (name, str(file)) or (owned != file and identity == owned.name):
            return True
        if not identity.strip():
            return False
        workspace = self._session.workspace
        for start in (folder, workspace.root):
            place = real(os.path.normpath(os.path.join(start, identity)))
            # Only its own files are looked up, so the answer tells nothing of others.
            if place.is_relative_to(real(owned)) and os.path.exists(place):
                return resolve(workspace, str(place)).path == file
        return False
