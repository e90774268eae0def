"""What the adapters share in reading a tool call: whether it goes to our MCP server, and a patch's files."""

from __future__ import annotations

import re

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


def patched_files(patch: str) -> list[str]:
    """The files that the text of an `apply_patch` call adds, changes, moves or deletes."""
    headers = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$", patch)
    return [header.strip() for header in headers]


def _bare(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
