"""Who the actor is, as a host's events change it. An adapter only translates its host's events into these."""

from __future__ import annotations

import json

from ontobus.bus.hosted import ACTOR_ARGUMENT
from ontobus.bus.hosted.conversation import Conversation, State, key_for
from ontobus.support.hosting import ACTOR_VARIABLE

MAIN = ""
"""The name of a conversation's own agent. A subagent's is its id in the host."""


class Agent:
    """A conversation's own agent, or one of its subagents. Each has an actor.

    In the conversation's state, an actor is {"skill": its file, "is_bound": whether it has a contract}, or
    None while no skill is active. An agent with no entry under "actors" has no known actor.
    """

    def __init__(self, conversation: Conversation, name: str = MAIN) -> None:
        self.conversation = conversation
        self.name = name

    @classmethod
    def known_as(cls, root: str, host: str, alias: str) -> Agent | None:
        """The agent that `answer_to` gave this id, for hosts whose subagents have sessions of their own."""
        found = Conversation(root, key_for(f"{host}-alias", alias)).read()
        return cls(Conversation(root, found["conversation"]), found["agent"]) if found else None

    def answer_to(self, host: str, alias: str) -> None:
        """Give this agent an id by which `known_as` finds it."""
        with Conversation(self.conversation.root, key_for(f"{host}-alias", alias)) as state:
            # A session that turns out to be a subagent's stays one, whichever event comes first.
            if state.get("agent", MAIN) == MAIN:
                state.update(conversation=self.conversation.key, agent=self.name)

    def begin_turn(self, turn: str, *, carries_on: bool = False) -> None:
        """Start a turn with no skill active, unless it only `carries_on` after background work.

        A host may announce one turn twice, and a subagent's turns all belong to the task that it was given.
        """
        if self.name != MAIN:
            return
        with self.conversation as state:
            actors = state.setdefault("actors", {})
            is_same_turn = carries_on or (turn and turn == state.get("turn"))
            if MAIN not in actors or not is_same_turn:
                actors[MAIN] = None
                state.get("displaced", {}).pop(MAIN, None)
            state["turn"] = turn

    def notice(self) -> str:
        """What the model is told at the start of a turn. Subagents are told nothing."""
        if self.name != MAIN:
            return ""
        from ontobus.bus.hosted.telling import tell

        return tell(self.conversation)

    def activate(self, skill: str, call: str = "") -> str | None:
        """Start a skill, given by its name in the host or by its file. Returns why not, if it is denied."""
        from ontobus.bus.hosted.activation import activate
        from ontobus.support.errors import ContractViolation

        try:
            actor = activate(self.conversation, skill)
        except ContractViolation as denial:
            return f"ontobus: {denial}"
        with self.conversation as state:
            actors = state.setdefault("actors", {})
            current = actors.setdefault(self.name, None)
            if call:
                state.setdefault("displaced", {})[self.name] = {"call": call, "actor": current}
            if actor and (actor.is_bound or not current or not current["is_bound"]):
                actors[self.name] = actor._asdict()
        return None

    def end_activation(self, call: str | None, *, stays: bool) -> None:
        """End the call that started a skill, or any such call if `call` is None.

        A skill that ran in a fork, or never started, doesn't stay: it gives the turn back.
        """
        if self.name not in self.conversation.read().get("displaced", ()):
            return
        with self.conversation as state:
            displaced = state["displaced"].get(self.name)
            if displaced and call in (None, displaced["call"]):
                del state["displaced"][self.name]
                if not stays:
                    state["actors"][self.name] = displaced["actor"]

    def start_subagent(self, name: str) -> Agent:
        """A new subagent, which starts as this agent's actor."""
        with self.conversation as state:
            actors = state.setdefault("actors", {})
            if self.name in actors:
                actors[name] = actors[self.name]
        return Agent(self.conversation, name)

    def token(self, state: State | None = None) -> str:
        """What a command or an MCP call carries to act as the present actor. Empty if that is not known."""
        actors = (self.conversation.read() if state is None else state).get("actors", {})
        if self.name not in actors:
            return ""
        actor = actors[self.name]
        return actor_token(self.conversation, actor and actor["skill"])

    def environment(self, token: str | None = None) -> dict[str, str]:
        """The variables for a shell command."""
        actor = self.token() if token is None else token
        return {ACTOR_VARIABLE: actor, "ONTOBUS_WORKSPACE": self.conversation.root}

    def mcp_arguments(self) -> dict[str, str]:
        return {ACTOR_ARGUMENT: self.token()}

    def file_denial(self, path: str, cwd: str, *, writes: bool) -> str | None:
        """Why a file tool may not touch this path."""
        from ontobus.bus.hosted.guarded_files import file_refusal

        return file_refusal(self.conversation.root, path, cwd, writes=writes)

    def command_denial(self, command: str, cwd: str) -> str | None:
        """Why this shell command may not run."""
        from ontobus.bus.hosted.direct_access import examine_command

        examined = examine_command(self.conversation.root, command, cwd)
        if examined.refusal or not examined.skill_scripts:
            return examined.refusal
        from ontobus.bus.hosted.activation import admit_script
        from ontobus.support.errors import ContractViolation

        try:
            for script in examined.skill_scripts:
                admit_script(self.conversation, script)
        except ContractViolation as denial:
            return f"ontobus: {denial}"
        return None


def actor_token(conversation: Conversation, skill: str | None) -> str:
    """A token that holds the actor itself, so that a command left running never gains a later one."""
    return json.dumps({"skill": skill, "workspace": conversation.root, "conversation": conversation.key})
