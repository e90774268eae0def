"""What the adapters share in judging a tool call: whether it goes to our MCP server, and a patch."""

import re

from ontobus.bus.hosted.agent import Agent
from ontobus.hosts.payload import Answer

TOOL_NAMES = (
    *("create_entities", "create_relations", "add_observations"),
    *("delete_entities", "delete_observations", "delete_relations"),
    *("read_graph", "search_nodes", "open_nodes"),
    *("get_contract", "get_schema", "query_entities", "get_entity", "about_entity"),
    *("apply_plan", "read_inbox", "ack_events"),
    *("project_memory_read", "project_memory_append"),
)
"""Our MCP server's tools. Listed again here, since the server takes too long to import."""


def server_of(tool: str, separator: str) -> str:
    """The server's part of a host's name for an MCP tool. Empty if our server has no such tool."""
    for name in TOOL_NAMES:
        if tool.endswith(separator + name):
            return tool.removesuffix(separator + name)
    return ""


def entries_called(server: str, entries: dict[str, object]) -> list[object]:
    """The MCP entries that a server's name could come from: each host replaces punctuation in its own way."""
    if server in entries:
        return [entries[server]]
    return [entry for name, entry in entries.items() if _bare(name) == _bare(server)]


def any_serves(entries: list[object], root: str) -> bool:
    from ontobus.hosts.mcp_entries import serves_workspace

    return any(serves_workspace(entry, root) for entry in entries)


def mcp_answer(agent: Agent, server: str, entries: dict[str, object]) -> Answer:
    """A plugin's answer to a call of that server: the actor's argument, if it serves the workspace."""
    if server and any_serves(entries_called(server, entries), agent.conversation.root):
        return {"arguments": agent.mcp_arguments()}
    return {}


def patch_denial(agent: Agent, patch: str, cwd: str) -> str | None:
    """Why an `apply_patch` call may not add, change, move or delete one of the files that it names."""
    for path in re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$", patch):
        if denial := agent.file_denial(path.strip(), cwd, writes=True):
            return denial
    return None


def _bare(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
