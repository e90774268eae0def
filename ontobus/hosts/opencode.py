"""The adapter for OpenCode, whose plugin passes on each hook's `input` and `output`."""

from __future__ import annotations

import os

from ontobus.bus.hosted import ACTOR_ARGUMENT
from ontobus.bus.hosted.agent import Agent
from ontobus.bus.hosted.conversation import Conversation, key_for
from ontobus.hosts.payload import Payload, unknown_event
from ontobus.hosts.tool_calls import any_serves, entries_called, patched_files, server_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ontobus.hosts.payload import Answer

HOST = "opencode"
_FILE_TOOLS = {
    "read": ("filePath", False),
    "grep": ("path", False),
    "write": ("filePath", True),
    "edit": ("filePath", True),
    "multiedit": ("filePath", True),
}
"""Each one's argument that holds the path, and whether it writes."""


def answer(root: str, event: Payload) -> Answer:
    name = event.text("hook")
    if name not in _EVENTS:
        raise unknown_event(name)
    return _EVENTS[name](_agent(root, event.part("input").text("sessionID")), event)


def _agent(root: str, session: str) -> Agent:
    return Agent.known_as(root, HOST, session) or Agent(Conversation(root, key_for(HOST, session)))


def _message(agent: Agent, event: Payload) -> Answer:
    agent.begin_turn(event.optional_text("turn"), carries_on=bool(event.fields.get("synthetic")))
    return {"notice": agent.notice()}


def _slash_command(agent: Agent, event: Payload) -> Answer:
    agent.begin_turn(event.optional_text("turn"))
    return {"deny": agent.activate(event.part("input").text("command"))}


def _subagent_start(agent: Agent, event: Payload) -> Answer:
    session = event.part("input").text("sessionID")
    parent = _agent(agent.conversation.root, event.part("input").text("parentID"))
    parent.start_subagent(session).answer_to(HOST, session)
    return {}


def _before_tool(agent: Agent, event: Payload) -> Answer:
    call, arguments = event.part("input"), event.part("output").part("args")
    tool, root = call.text("tool"), agent.conversation.root
    cwd = event.optional_text("directory") or root
    if tool == "bash":
        folder = os.path.join(cwd, arguments.optional_text("workdir"))
        denial = agent.command_denial(arguments.optional_text("command"), folder)
        return {"deny": denial, "environment": agent.environment()}
    if tool == "skill":
        return {"deny": agent.activate(arguments.text("name"), call.optional_text("callID"))}
    if tool in _FILE_TOOLS:
        field, writes = _FILE_TOOLS[tool]
        return {"deny": agent.file_denial(arguments.optional_text(field) or cwd, cwd, writes=writes)}
    if tool in ("apply_patch", "patch"):
        for path in patched_files(arguments.optional_text("patchText")):
            if denial := agent.file_denial(path, cwd, writes=True):
                return {"deny": denial}
    server = server_of(tool, "_")
    if server and any_serves(entries_called(server, event.part("servers").fields), root):
        return {"arguments": {ACTOR_ARGUMENT: agent.token()}}
    return {}


def _skill_failed(agent: Agent, event: Payload) -> Answer:
    agent.end_activation(event.part("input").text("callID"), stays=False)
    return {}


def _shell_environment(agent: Agent, event: Payload) -> Answer:
    return {"environment": agent.environment()}


_EVENTS = {
    "chat.message": _message,
    "command.execute.before": _slash_command,
    "session.created": _subagent_start,
    "tool.execute.before": _before_tool,
    "skill.failed": _skill_failed,
    "shell.env": _shell_environment,
}
