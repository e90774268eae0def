"""Whose rights a call runs under."""

from typing import Any

from ontobus.bus.session import Session, open_session
from ontobus.registry.skill import OPERATOR
from ontobus.support.errors import ContractViolation, InvalidInput
from ontobus.support.workspace import Workspace

_MOST_SESSIONS = 16


class Callers:
    """A connection's sessions. With an identity there is only one. For one thread at a time."""

    def __init__(self, workspace: Workspace, identity: str | None) -> None:
        self.workspace = workspace
        self._sessions: dict[str | None, Session] = {}
        self._own_names = {identity}
        try:
            self._sessions[None] = open_session(identity, workspace)
        except ContractViolation:
            # Under `anonymous: deny`, the calls that name a skill can still be served.
            if identity is not None:
                raise
        else:
            # A sealed skill's identity is its channel, whatever the command line said.
            self._own_names.add(self._sessions[None].describe()["skill"])
        self.is_fixed = self._own_names != {None}

    def session(self, skill: Any = None) -> Session:
        if skill is not None and not isinstance(skill, str):
            raise InvalidInput("skill must be text")
        if self.is_fixed:
            if skill is not None and skill not in self._own_names:
                raise ContractViolation(
                    "this connection's identity is fixed, so a call can't name another", fix="leave out skill"
                )
            return self._sessions[None]
        if skill == OPERATOR:
            raise ContractViolation(
                f"a call can't name {OPERATOR}", fix=f"name a skill, or start the server with --as {OPERATOR}"
            )
        if skill not in self._sessions:
            named = [name for name in self._sessions if name is not None]
            self._sessions[skill] = open_session(skill, self.workspace)
            if len(named) >= _MOST_SESSIONS:
                self._sessions.pop(named[0]).close()
        return self._sessions[skill]

    def close(self) -> None:
        while self._sessions:
            self._sessions.popitem()[1].close()
