"""Whose call this is, when it is made inside an agent host."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from ontobus.bus.guard.exposure import Exposure
from ontobus.bus.guarded_store import identify, report_refused_identity
from ontobus.bus.hosted import GENERAL_SKILL
from ontobus.bus.hosted.agent import actor_token
from ontobus.bus.hosted.conversation import Conversation
from ontobus.contracts.contract import WILDCARD
from ontobus.registry.access import Access, resolve
from ontobus.registry.skills.skill import OPERATOR
from ontobus.support.errors import ContractViolation
from ontobus.support.hosting import ACTOR_VARIABLE, HOST_VARIABLE
from ontobus.support.workspace import Workspace

LEVEL = "hosted"
_FOR_CHAT = ("doctor", "validate", "audit", "why", "status", "retry", "watch")


class HostedCall(NamedTuple):
    """A call made inside a host, and the skill as which it acts."""

    access: Access
    conversation: Conversation
    exposure: Exposure
    is_pinned: bool
    """Whether a skill is active, or this is its script, so that no other can be named."""

    def may_stand_in_for_operator(self, workspace: Workspace, command: str, *, repairs: bool) -> bool:
        """Whether a user who only chats gets this one of the operator's commands.

        They go around the guard, so only with no skill active, and where the policy keeps nothing from that.
        """
        if self.is_pinned or self.access.skill != GENERAL_SKILL or not _is_unlimited(self.access):
            return False
        if repairs or not (workspace.has_usual_log and workspace.has_usual_schema):
            return False
        return command in _FOR_CHAT or (command == "schema-append" and not os.path.lexists(workspace.lock))

    def environment(self) -> dict[str, str]:
        """The variables that pin a child process to this call's skill."""
        token = actor_token(self.conversation, str(self.access.path))
        return {HOST_VARIABLE: os.environ.get(HOST_VARIABLE, ""), ACTOR_VARIABLE: token}


def _is_unlimited(access: Access) -> bool:
    has_all = access.may_read(WILDCARD) and access.may_write(WILDCARD)
    is_unheld = access.observed and access.contract is None
    return (has_all or is_unheld) and not access.denied and not access.seal


def hosted_call(workspace: Workspace, named: str | None, token: str | None = None) -> HostedCall:
    """Identify a call. Raises ContractViolation, and tells the audit trail, if it is refused.

    `named` is the skill that the call names, if any. `token` is an MCP call's, else the environment's.
    """
    found = _read_token(os.environ.get(ACTOR_VARIABLE, "") if token is None else token)
    if found is None:
        report_refused_identity(workspace, None, LEVEL)
        raise _no_actor()
    conversation, actor = found
    if actor is None and token is None:
        actor = _skill_of_running_script(workspace)
    identity = actor or (GENERAL_SKILL if named is None else named)
    if OPERATOR in (identity, named):
        report_refused_identity(workspace, OPERATOR, LEVEL)
        raise ContractViolation(
            f"{OPERATOR} can't be named inside an agent host",
            fix="leave it out; the operator's commands are for the user to run in a terminal",
        )
    access = identify(workspace, identity, LEVEL)
    if actor and named is not None and not _names(workspace, named, access):
        report_refused_identity(workspace, access.skill, LEVEL)
        raise _not_the_actor(workspace, named, access)
    exposure = Exposure(workspace, conversation.exposure_file)
    exposure.use(access)
    return HostedCall(access, conversation, exposure, is_pinned=actor is not None)


def _read_token(token: str) -> tuple[Conversation, str | None] | None:
    """The conversation and the actor in a token, or None if it is missing or damaged."""
    try:
        fields = json.loads(token)
        root, key, skill = fields["workspace"], fields["conversation"], fields["skill"]
        if re.fullmatch(r"[\w-]+", key) and os.path.isabs(root) and isinstance(skill, str | None):
            return Conversation(root, key), skill
    except (ValueError, LookupError, TypeError):
        pass
    return None


def _skill_of_running_script(workspace: Workspace) -> str | None:
    from ontobus.bus.hosted.ancestry import skill_of_running_script  # It loads psutil.

    return skill_of_running_script(workspace, in_host=True)


def _names(workspace: Workspace, named: str, access: Access) -> bool:
    """Whether a name or a path stands for this skill, or for a copy that acts as it."""
    from ontobus.bus.hosted.activation import actor_of_script

    try:
        return resolve(workspace, named).path == access.path
    except ContractViolation:
        actor = actor_of_script(workspace, os.path.abspath(named)) if os.path.isfile(named) else None
        return actor is not None and actor.skill == str(access.path)


def _not_the_actor(workspace: Workspace, named: str, access: Access) -> ContractViolation:
    """The refusal of a call that names another skill. A script may name its own, by its file."""
    refusal = f"{access.skill} is the active skill, so this call can't act as"
    if os.path.isfile(named):
        with suppress(ContractViolation):
            owner = resolve(workspace, named).skill
            if owner != GENERAL_SKILL:
                return ContractViolation(
                    f"{refusal} {owner}, whose script it is",
                    fix=f"if this is work for {owner}, activate that skill and then run its script",
                )
    return ContractViolation(f"{refusal} {named[:80]!r}", fix="name no skill: the host says which is acting")


def _no_actor() -> ContractViolation:
    host = os.environ.get(HOST_VARIABLE) or "an agent host"
    return ContractViolation(
        f"this call comes from {host[:40]}, whose hook did not say which skill is acting",
        fix="try once more; then ask the user to run `ontobus doctor` in a terminal",
    )
