"""The skills whose events wait for an agent. Every turn asks, so the list is cached and needs no scan."""

import os
from typing import Any, NamedTuple

from ontobus.bus.guard.visibility import DeclaredVisibility
from ontobus.bus.inbox.inbox import Inbox
from ontobus.contracts.contract import WILDCARD, Contract
from ontobus.contracts.rights import Rights
from ontobus.graph.events import Feed
from ontobus.graph.where import Test, Where
from ontobus.registry.access import Access
from ontobus.registry.access.access import signed_registry
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.cache import Basis, recall, remember
from ontobus.support.jsontext import compact, digest
from ontobus.support.workspace import Workspace

_CACHE = "listeners"
_GENERAL_SKILL = "ontology"


class Listener(NamedTuple):
    """A skill with events that no handler takes. Its fields are plain JSON, decoded only when needed."""

    skill: str
    subscribes: bool
    """False if it has only the default inbox."""
    types: list[str]
    """Those of its `heard` feeds."""
    heard: list[Any]
    handled: list[Any]
    reads: list[str]
    denied: list[str]
    fingerprint: str = ""
    """Changes whenever the other fields do."""

    def feeds(self) -> tuple[list[Feed], list[Feed]]:
        """Those that are heard of, and those that go to handlers, which come first."""
        return list(map(_feed, self.heard)), list(map(_feed, self.handled))

    def visibility(self) -> DeclaredVisibility:
        contract = Contract(tuple(self.reads))
        return DeclaredVisibility(Rights(contract, frozenset(self.denied)).may_read)


def listeners(workspace: Workspace) -> list[Listener]:
    # A `~` in the policy's `skills` is another folder for each user of the workspace.
    key = [str(workspace.root), os.path.expanduser("~")]
    found = recall(workspace, _CACHE, key, lambda stored: list(map(Listener._make, stored)))
    if found is None:
        basis, found = _survey(workspace)
        remember(workspace, _CACHE, key, basis, found)
    return found


def _survey(workspace: Workspace) -> tuple[Basis, list[Listener]]:
    registry, signatures = signed_registry(workspace)
    found = [
        _listener(Access(workspace, skill.name, skill, None, signatures))
        for skill in registry.active
        if not skill.ambiguous and skill.name not in (OPERATOR, _GENERAL_SKILL)
    ]
    # Exact even in a large workspace: a basis that lapses would have lapsed by most turns.
    return Basis(signatures), [listener for listener in found if listener]


def _listener(access: Access) -> Listener | None:
    contract = access.contract
    if contract is None:
        return None
    subscribes = contract.subscribes is not None
    if not subscribes and WILDCARD in contract.reads:
        return None
    inbox = Inbox(access)
    heard = [
        route.feed
        for route in inbox.routes
        if not route.subscription.command and (subscribes or not access.may_write(route.feed.type))
    ]
    if not heard:
        return None
    listener = Listener(
        inbox.skill,
        subscribes,
        [feed.type for feed in heard],
        heard,
        [route.feed for route in inbox.handled_routes],
        list(contract.reads),
        sorted(access.denied),
    )
    return listener._replace(fingerprint=digest(compact(listener), 4))


def _feed(stored: Any) -> Feed:
    skill, type_name, events, (tests,), start, own = stored
    return Feed(skill, type_name, tuple(events), Where(tuple(map(Test._make, tests))), start, own)
