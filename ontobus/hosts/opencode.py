"""The adapter for OpenCode, whose plugin passes on each hook's `input` and `output`."""

import os

from ontobus.bus.hosted.agent import Agent
from ontobus.bus.hosted.conversation import Conversation, key_for
from ontobus.hosts.payload import Answer, Payload
from ontobus.hosts.tool_calls import mcp_answer, patch_denial, server_of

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
    name = event.event_name("hook", _EVENTS)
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
    tool = call.text("tool")
    cwd = event.optional_text("directory") or agent.conversation.root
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
        return {"deny": patch_denial(agent, arguments.optional_text("patchText"), cwd)}
    return mcp_answer(agent, server_of(tool, "_"), event.part("servers").fields)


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
