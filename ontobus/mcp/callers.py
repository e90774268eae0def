"""Whose rights a call runs under."""

from typing import Any

from ontobus.bus.api.opening import open_session
from ontobus.bus.sealing import is_inside
from ontobus.bus.session.local import LocalSession
from ontobus.bus.session.protocol import Session
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.errors import ContractViolation, InvalidInput
from ontobus.support.hosting import is_hosted
from ontobus.support.workspace import Workspace

_MOST_SESSIONS = 16
_Key = tuple[str | None, ...]
"""A call's skill and actor."""
_OWN: _Key = (None, None)
_ONLOOKER: _Key = ()


class Callers:
    """A connection's sessions. With an identity there is only one. For one thread at a time.

    Under an agent host's marker there is no anonymous session: each call carries the host's actor.
    """

    def __init__(self, workspace: Workspace, identity: str | None) -> None:
        self.workspace = workspace
        self.is_hosted = identity is None and is_hosted() and not is_inside()
        self._sessions: dict[_Key, Session] = {}
        self._own_names = {identity}
        if not self.is_hosted:
            self._open_own(identity)
        self.is_fixed = self._own_names != {None}

    def session(self, skill: Any = None, actor: Any = None) -> Session:
        """`skill` is the one that the call names, and `actor` what the host's hook added to it."""
        if skill is not None and not isinstance(skill, str):
            raise InvalidInput("skill must be text")
        if self.is_fixed:
            if skill is not None and skill not in self._own_names:
                raise ContractViolation(
                    "this connection's identity is fixed, so a call can't name another", fix="leave out skill"
                )
            return self._sessions[_OWN]
        key = (skill, None if actor is None else str(actor))
        if skill == OPERATOR and actor is None and not self.is_hosted:
            raise ContractViolation(
                f"a call can't name {OPERATOR}", fix=f"name a skill, or start the server with --as {OPERATOR}"
            )
        if key not in self._sessions:
            others = [other for other in self._sessions if other not in (_OWN, _ONLOOKER)]
            self._sessions[key] = open_session(skill, self.workspace, actor=key[1])
            if len(others) >= _MOST_SESSIONS:
                self._sessions.pop(others[0]).close()
        return self._sessions[key]

    def onlooker(self) -> Session:
        """The session with which the server itself loads the graph and notices changes."""
        if not self.is_hosted:
            return self.session()
        if _ONLOOKER not in self._sessions:
            self._sessions[_ONLOOKER] = LocalSession(self.workspace, OPERATOR)
        return self._sessions[_ONLOOKER]

    def close(self) -> None:
        while self._sessions:
            self._sessions.popitem()[1].close()

    def _open_own(self, identity: str | None) -> None:
        try:
            self._sessions[_OWN] = open_session(identity, self.workspace)
        except ContractViolation:
            # Under `anonymous: deny`, the calls that name a skill can still be served.
            if identity is not None:
                raise
        else:
            # A sealed skill's identity is its channel, whatever the command line said.
            self._own_names.add(self._sessions[_OWN].describe()["skill"])
