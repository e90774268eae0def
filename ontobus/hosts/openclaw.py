"""The adapter for OpenClaw, whose plugin passes on each hook's `event` and `context` and applies the answer.

A session's key outlives its conversations, and is all that the event of a subagent's start gives.
"""

import os
import time

from ontobus.bus.hosted.agent import MAIN, Agent
from ontobus.bus.hosted.conversation import Conversation, key_for
from ontobus.bus.hosted.skill_files import is_skill_file
from ontobus.hosts.payload import Answer, Payload
from ontobus.hosts.tool_calls import mcp_answer, patch_denial, server_of

HOST = "openclaw"
_FILE_TOOLS = {"read": False, "grep": False, "write": True, "edit": True}
"""Whether each one writes."""
_SPAWN_SECONDS = 5


def answer(root: str, payload: Payload) -> Answer:
    return _EVENTS[payload.event_name("hook", _EVENTS)](root, payload)


def _agent(root: str, context: Payload) -> Agent:
    """The agent whose event this is. A subagent whose start was never reported has no known actor."""
    key = context.optional_text("sessionKey")
    known = Agent.known_as(root, HOST, key)
    if known and (known.name != MAIN or not context.optional_text("sessionId")):
        return known
    conversation = Conversation(root, key_for(HOST, context.text("sessionId")))
    return Agent(conversation, key if _is_subagent(key) else MAIN)


def _is_subagent(key: str) -> bool:
    return ":subagent:" in key


def _prompt(root: str, payload: Payload) -> Answer:
    context = payload.part("context")
    key, run = context.optional_text("sessionKey"), context.optional_text("runId")
    # A subagent's run may begin before its start is reported.
    deadline = time.monotonic() + _SPAWN_SECONDS
    while _is_subagent(key) and not Agent.known_as(root, HOST, key) and time.monotonic() < deadline:
        time.sleep(0.02)
    agent = _agent(root, context)
    agent.begin_turn(run, carries_on=run.startswith("announce:"))
    if key and agent.name == MAIN:
        agent.answer_to(HOST, key)
    return {"notice": agent.notice()}


def _subagent_start(root: str, payload: Payload) -> Answer:
    key = payload.part("event").text("childSessionKey")
    parent = Agent.known_as(root, HOST, payload.part("context").optional_text("requesterSessionKey"))
    if parent is None:
        # Its parent works in another workspace, whose skills mean nothing here.
        parent = Agent(Conversation(root, key_for(HOST, key)))
        parent.begin_turn("")
    parent.start_subagent(key).answer_to(HOST, key)
    return {}


def _before_tool(root: str, payload: Payload) -> Answer:
    call = payload.part("event")
    tool, arguments = call.text("toolName"), call.part("params")
    agent = _agent(root, payload.part("context"))
    cwd = payload.optional_text("directory") or root
    if tool == "exec" and call.optional_text("toolKind") != "code_mode_exec":
        folder = os.path.join(cwd, os.path.expanduser(arguments.optional_text("workdir")))
        return {"deny": agent.command_denial(arguments.optional_text("command"), folder)}
    if tool in _FILE_TOOLS:
        named = (arguments.optional_text("path") or arguments.optional_text("file_path")).removeprefix("@")
        path = os.path.abspath(os.path.join(cwd, os.path.expanduser(named)))
        if tool == "read" and is_skill_file(path):
            return {"deny": agent.activate(path)}
        return {"deny": agent.file_denial(path, cwd, writes=_FILE_TOOLS[tool])}
    if tool == "apply_patch":
        return {"deny": patch_denial(agent, arguments.optional_text("input"), cwd)}
    return mcp_answer(agent, server_of(tool, "__"), payload.part("servers").fields)


def _shell_environment(root: str, payload: Payload) -> Answer:
    return {"environment": _agent(root, payload.part("context")).environment()}


_EVENTS = {
    "before_prompt_build": _prompt,
    "subagent_spawned": _subagent_start,
    "before_tool_call": _before_tool,
    "resolve_exec_env": _shell_environment,
}
