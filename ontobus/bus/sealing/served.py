"""A session as a sealed skill may call it."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ontobus.bus.channel import SESSION_CALLS
from ontobus.bus.local import LocalSession
from ontobus.bus.sealing.paths import real
from ontobus.graph.store import Use
from ontobus.registry.access import resolve
from ontobus.registry.policy import load_policy
from ontobus.support.errors import ContractViolation, OntobusError, StoreUnavailable
from ontobus.support.jsontext import Json
from ontobus.support.workspace import POLICY_NAME

CALLS = SESSION_CALLS | {"introduce", "wait"}
_LONGEST_WAIT_SECONDS = 0.5
"""A caller that wants longer asks again, so no thread outlasts its caller by more than this."""


class ServedSession:
    """Its errors never quote the store's or the policy's own, which may hold the store's URL."""

    def __init__(self, session: LocalSession) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *args, **options: self._call(name, *args, **options)

    def introduce(self, identity: str | None, folder: str, workspace: str | None) -> None:
        """Refuses a caller that takes itself for someone else. Passing grants nothing, and is not needed."""
        access = self._call("current_access")
        root = self._session.workspace.root
        if identity is not None and not self._is_own(identity, access.skill, access.path, folder):
            self._session.store.trail.record(
                Use(access.skill, "sealed", "refused", "connect", reason="identity")
            )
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
    ) -> Json:
        """Never waits, since it takes one of the server's few turns. A bad `wait` is still refused."""
        page: Json = self._call("inbox", type, limit, min(wait, 0), skip, count)
        return page

    def wait(self, type: str | None, seconds: float, skip: Collection[str]) -> None:
        self._call("inbox", type, 1, min(seconds, _LONGEST_WAIT_SECONDS), skip)

    def _call(self, name: str, /, *args: Any, **options: Any) -> Any:
        try:
            return getattr(self._session, name)(*args, **options)
        except StoreUnavailable:
            raise StoreUnavailable(
                "the store is unavailable", fix="run `ontobus doctor` outside the sandbox"
            ) from None
        except ContractViolation as error:
            if error.path == POLICY_NAME and not self._is_policy_readable():
                raise ContractViolation(f"everything is refused until {POLICY_NAME} can be read") from None
            raise

    def _is_policy_readable(self) -> bool:
        try:
            load_policy(self._session.workspace)
        except OntobusError:
            return False
        return True

    def _is_own(self, identity: str, name: str, file: Path, folder: str) -> bool:
        if identity in (name, file.parent.name, str(file)):
            return True
        workspace = self._session.workspace
        for start in (folder, workspace.root) if identity.strip() else ():
            place = real(os.path.normpath(os.path.join(start, identity)))
            # Only its own files are looked up, so the answer tells nothing of others.
            if place.is_relative_to(real(file.parent)) and os.path.exists(place):
                return resolve(workspace, str(place)).path == file
        return False
