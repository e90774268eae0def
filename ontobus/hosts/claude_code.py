"""The adapter for Claude Code's command hooks. It never answers "allow", and never changes a command."""

import json
import os

from ontobus.bus.hosted.agent import Agent
from ontobus.bus.hosted.conversation import Conversation, key_for
from ontobus.hosts.payload import Answer, Payload
from ontobus.hosts.shell_gate import ShellGate
from ontobus.hosts.tool_calls import any_serves, entries_called, server_of

HOST = "claude-code"
_NEXT_SUBAGENT = "(next)"
"""A stand-in that keeps the actor from the call that asks for a subagent until that starts."""
_FILE_TOOLS = {
    "Read": ("file_path", False),
    "Grep": ("path", False),
    "Write": ("file_path", True),
    "Edit": ("file_path", True),
    "NotebookEdit": ("notebook_path", True),
}
"""Each one's argument that holds the path, and whether it writes."""


def answer(root: str, event: Payload) -> Answer:
    name = event.event_name("hook_event_name", _EVENTS)
    conversation = Conversation(root, key_for(HOST, event.text("session_id")))
    return _EVENTS[name](Agent(conversation, event.optional_text("agent_id")), event)


def _session_start(agent: Agent, event: Payload) -> Answer:
    if file := os.environ.get("CLAUDE_ENV_FILE"):
        with open(file, "ab") as environment:
            environment.write(os.fsencode(ShellGate(agent).environment_lines(HOST)))
    return {}


def _prompt(agent: Agent, event: Payload) -> Answer:
    _begin_turn(agent, event)
    _hand_on(agent)
    notice = agent.notice()
    return _output(event, additionalContext=notice) if notice else {}


def _slash_command(agent: Agent, event: Payload) -> Answer:
    _begin_turn(agent, event)
    if denial := agent.activate(event.text("command_name")):
        return {"decision": "block", "reason": denial}
    _hand_on(agent)
    return {}


def _begin_turn(agent: Agent, event: Payload) -> None:
    ShellGate(agent).settle()
    prompt = event.optional_text("prompt")
    # A hook that wakes the agent sends a notification too, but of no call that the agent made.
    is_report = prompt.startswith("<task-notification>") and "<tool-use-id>" in prompt
    agent.begin_turn(event.optional_text("prompt_id"), carries_on=is_report)


def _subagent_start(agent: Agent, event: Payload) -> Answer:
    """Start a subagent as the last agent that asked for one: the event doesn't name its parent."""
    Agent(agent.conversation, _NEXT_SUBAGENT).start_subagent(event.text("agent_id"))
    return {}


def _before_tool(agent: Agent, event: Payload) -> Answer:
    tool, arguments = event.text("tool_name"), event.part("tool_input")
    cwd = event.optional_text("cwd") or agent.conversation.root
    denial = None
    if tool in ("Bash", "Monitor"):
        denial = agent.command_denial(arguments.optional_text("command"), cwd)
        if not denial:
            is_background = tool == "Monitor" or bool(arguments.fields.get("run_in_background"))
            ShellGate(agent).admit(is_background=is_background)
    elif tool in _FILE_TOOLS:
        field, writes = _FILE_TOOLS[tool]
        denial = agent.file_denial(arguments.optional_text(field) or cwd, cwd, writes=writes)
    elif tool == "Skill":
        ShellGate(agent).settle()
        denial = agent.activate(arguments.text("skill").lstrip("/"), event.optional_text("tool_use_id"))
        _hand_on(agent)
    elif tool in ("Agent", "Task", "Workflow"):
        ShellGate(agent).settle()
        agent.start_subagent(_NEXT_SUBAGENT)
    elif _goes_to_our_server(agent.conversation.root, tool, event.part("mcp_server")):
        return _output(event, updatedInput=arguments.fields | agent.mcp_arguments())
    if denial:
        return _output(event, permissionDecision="deny", permissionDecisionReason=denial)
    return {}


def _hand_on(agent: Agent) -> None:
    """Pass a new actor to what starts with no hook before it: a skill's embedded commands, or its fork."""
    ShellGate(agent).offer()
    agent.start_subagent(_NEXT_SUBAGENT)


def _after_tool(agent: Agent, event: Payload) -> Answer:
    if event.text("tool_name") == "Skill":
        has_failed = event.text("hook_event_name") == "PostToolUseFailure"
        was_forked = event.part("tool_response").fields.get("status") == "forked"
        agent.end_activation(event.optional_text("tool_use_id"), stays=not (has_failed or was_forked))
    return {}


def _after_batch(agent: Agent, event: Payload) -> Answer:
    """Undo what denied calls began. No other event follows a call that the user or a rule has denied."""
    ShellGate(agent).settle()
    agent.end_activation(None, stays=False)
    return {}


def _output(event: Payload, **fields: object) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event.text("hook_event_name"), **fields}}


def _goes_to_our_server(root: str, tool: str, server: Payload) -> bool:
    name = server_of(tool, "__").removeprefix("mcp__")
    source = server.optional_text("source")
    if not name or source in ("plugin", "claudeai"):
        return False
    entries = entries_called(name, _mcp_entries(root))
    # An entry that was given on Claude Code's command line can only be told by its tools.
    return source == "dynamic" or not entries or any_serves(entries, root)


def _mcp_entries(root: str) -> dict[str, object]:
    """The MCP entries that Claude Code loads. A later scope's replaces its namesake."""
    project = os.environ.get("CLAUDE_PROJECT_DIR") or root
    user = _read_config(user_config_file())
    shared = _read_config(os.path.join(project, ".mcp.json"))
    local = user.part("projects").part(project)
    return user.part("mcpServers").fields | shared.part("mcpServers").fields | local.part("mcpServers").fields


def user_config_file() -> str:
    """The file that holds the user's own MCP entries, for all projects and for each."""
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def _read_config(path: str) -> Payload:
    try:
        with open(path, "rb") as file:
            return Payload(json.load(file))
    except (OSError, ValueError):
        return Payload(None)


_EVENTS = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _prompt,
    "UserPromptExpansion": _slash_command,
    "SubagentStart": _subagent_start,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
    "PostToolBatch": _after_batch,
}
