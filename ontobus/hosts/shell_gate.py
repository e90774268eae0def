"""How Claude Code's shell commands get their actor without being rewritten.

A session's agents share one environment file, which each command evaluates as it starts. So it reads a file
of ours, and the hook puts the right actor there before each command. A command may start some time after
its hook, so it also says that it has started, and the actor is not changed while a command has yet to.
"""

import os
import shlex
import time

from ontobus.bus.hosted.agent import Agent
from ontobus.bus.hosted.conversation import State
from ontobus.support.hosting import ACTOR_VARIABLE, HOST_VARIABLE

_PATIENCE_SECONDS = 3
_PAUSE_SECONDS = 0.01


class ShellGate:
    """Hands an agent's actor to its commands. The state's "waiting" lists those admitted but not started."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._conversation = agent.conversation

    def environment_lines(self, host: str) -> str:
        """The lines that make the session's environment file read ours."""
        script = shlex.quote(self._conversation.file("sh"))
        return f"export {HOST_VARIABLE}={host} {ACTOR_VARIABLE}=\nif [ -r {script} ]; then . {script}; fi\n"

    def admit(self, *, is_background: bool) -> None:
        """Give the agent's actor to the command that is about to start.

        If another agent's command is still held up, as by a permission prompt, neither gets an actor.
        """
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            with self._conversation as state:
                token = self._agent.token(state)
                is_free = self._is_free(state, token)
                if is_free or time.monotonic() > deadline:
                    self._show(state, token if is_free else "")
                    command = {"agent": self._agent.name, "token": token, "is_background": is_background}
                    state["waiting"].append(command)
                    return
            time.sleep(_PAUSE_SECONDS)

    def offer(self) -> None:
        """Give the actor to commands that no hook announces, such as those embedded in a skill's text."""
        with self._conversation as state:
            token = self._agent.token(state)
            if self._is_free(state, token):
                self._show(state, token)

    def settle(self) -> None:
        """Forget the agent's commands that have not started: it has moved on, so they were denied.

        Only one that was sent to the background may yet start, and is given time to.
        """
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while any(map(self._is_own, self._conversation.read().get("waiting", ()))):
            with self._conversation as state:
                is_late = time.monotonic() > deadline
                state["waiting"] = [
                    command
                    for command in self._waiting(state)
                    if not self._is_own(command) or (command["is_background"] and not is_late)
                ]
                if not any(map(self._is_own, state["waiting"])):
                    return
            time.sleep(_PAUSE_SECONDS)

    def _is_own(self, command: State) -> bool:
        return bool(command["agent"] == self._agent.name)

    def _is_free(self, state: State, token: str) -> bool:
        return all(command["token"] == token for command in self._waiting(state))

    def _waiting(self, state: State) -> list[State]:
        """The commands that have not started. Each start adds a byte to a file, and counts for the newest."""
        marks = self._conversation.file("started")
        started = os.path.getsize(marks) if os.path.exists(marks) else 0
        waiting: list[State] = state.setdefault("waiting", [])
        newly_started = started - state.get("started", 0)
        del waiting[max(0, len(waiting) - newly_started) :]
        state["started"] = started
        return waiting

    def _show(self, state: State, token: str) -> None:
        """Put the actor in the file that each command reads as it starts."""
        if state.get("shown") == token and os.path.exists(self._conversation.file("sh")):
            return
        state["shown"] = token
        variables = self._agent.environment(token)
        lines = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
        lines.append(f"{{ printf . >>{shlex.quote(self._conversation.file('started'))}; }} 2>/dev/null || :")
        self._conversation.write("sh", "\n".join(lines) + "\n")
