"""The MCP memory servers in hosts' configurations, and pointing their entries at the workspace."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ontobus.adoption.agenda import Agenda
from ontobus.adoption.journal import Journal, MovedEntry
from ontobus.hosts.claude_code import user_config_file
from ontobus.hosts.mcp_entries import command_of, environment_of, path_in_entry, serves_workspace
from ontobus.hosts.wiring import openclaw, opencode
from ontobus.hosts.wiring.config import Config
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.record import Record
from ontobus.hosts.wiring.spans import Keys
from ontobus.mcp.hosts import SERVERS_KEYS, server_entry
from ontobus.mcp.installation import lasting_command
from ontobus.registry.skills.host_folders import config_folder
from ontobus.support.errors import InvalidInput
from ontobus.support.hosting import HOST_VARIABLE
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace

_SCOPES = {
    "claude-code": ("local", "project", "user"),
    "opencode": ("project", "user"),
    "openclaw": ("host",),
}
"""Where each host keeps entries. Of two with one name, the earlier is used."""
_MEMORY_SERVER = re.compile(r"server-memory|(^|/)mcp/memory(:|$)|src/memory/dist/index\.js")
_CONTAINERS = ("docker", "podman")
_FILE_VARIABLE = "MEMORY_FILE_PATH"
_LAUNCH_KEYS = ("command", "args", "env", "environment", "cwd")


class MemoryServer(NamedTuple):
    """An entry that starts the memory server, or ontobus on a memory file."""

    host: str
    scope: str
    name: str
    config: Path
    entry: Json


def find_memory_servers(agenda: Agenda, hosts: list[str]) -> Iterator[MemoryServer]:
    edits = Edits(agenda.workspace, Record())
    for host in hosts:
        seen = set()
        for scope in _SCOPES[host]:
            try:
                config, keys = _entries_of(edits, host, scope)
                entries = config.mapping(keys)
            except InvalidInput as error:
                message = f"this was not searched for memory servers: {error.message}"
                agenda.warn("host-config-unreadable", error.path or "", message)
                continue
            for name, entry in entries.items():
                if name not in seen and _is_memory_server(agenda.workspace, entry):
                    yield MemoryServer(host, scope, name, config.file_of((*keys, name)), entry)
                seen.add(name)


def memory_file_of(workspace: Workspace, server: MemoryServer) -> Path:
    """Return the file that the server keeps its graph in. Raises InvalidInput unless that is certain."""
    words = command_of(server.entry)
    fix = f"give the entry the file's absolute path as {_FILE_VARIABLE}, and run this again"
    if Path(words[0]).stem in _CONTAINERS:
        raise InvalidInput("its file is in a container", fix="copy the file out, and use `ontobus import`")
    named = path_in_entry(server.entry, environment_of(server.entry).get(_FILE_VARIABLE, ""), workspace.root)
    if "${" in named or "{env:" in named:
        raise InvalidInput(f"its {_FILE_VARIABLE} holds a variable that is not set here", fix=fix)
    if os.path.isabs(named):
        return Path(os.path.realpath(named))
    # The memory server starts a relative path from its own package, though few people mean that.
    places = [package / name for package in _packages(words) for name in _file_names(named)]
    if named:
        places.append(workspace.root / named)
    files = sorted({Path(os.path.realpath(place)) for place in places if place.is_file()})
    if len(files) != 1:
        found = f"could be {' or '.join(map(str, files))}" if files else "was not found"
        raise InvalidInput(f"its file {found}", fix=fix)
    return files[0]


def move_entry(agenda: Agenda, journal: Journal, server: MemoryServer) -> None:
    """Have the entry serve the workspace. One that serves all of a user's projects is only overridden."""
    workspace = agenda.workspace
    scope = "project" if server.scope == "user" else server.scope
    moved = MovedEntry(server.host, scope, server.name, str(workspace.root))
    command = [*lasting_command(), "mcp", "--workspace", str(workspace.root)]
    entry = {key: value for key, value in server.entry.items() if key not in _LAUNCH_KEYS}
    entry |= server_entry(server.host, command, {HOST_VARIABLE: server.host})

    def planned(record: Record) -> Edits:
        edits = Edits(workspace, record)
        config, keys = _entries_of(edits, moved.host, moved.scope)
        config.swap((*keys, moved.name), entry, "the MCP entry")
        config.save()
        return edits

    def move() -> None:
        edits = planned(journal.files)
        # Taking an entry back twice would delete the user's own.
        earlier = [one for one in journal.entries if replace(one, root=moved.root) != moved]
        journal.entries = [*earlier, moved]
        journal.save(workspace)
        edits.apply()

    agenda.add_files_of(
        planned(Record()), "move-memory", f"have the MCP entry {moved.name} serve the workspace"
    )
    agenda.then(move)


def restore_entries(agenda: Agenda, journal: Journal) -> None:
    workspace = agenda.workspace
    moved_back = []
    for moved in journal.entries:
        config, keys = _entries_of(Edits(workspace, Record()), moved.host, moved.scope, moved.root)
        keys = (*keys, moved.name)
        if any(serves_workspace(config.get(keys), root) for root in (str(workspace.root), moved.root)):
            agenda.add("restore-memory", config.file_of(keys), f"put back the MCP entry {moved.name}")
            moved_back.append(moved)

    def restore() -> None:
        for moved in moved_back:
            edits = Edits(workspace, journal.files)
            config, keys = _entries_of(edits, moved.host, moved.scope, moved.root)
            config.take((*keys, moved.name), "the MCP entry")
            config.save()
            edits.apply()

    agenda.then(restore)


def _entries_of(edits: Edits, host: str, scope: str, former_root: str = "") -> tuple[Config, Keys]:
    """A host's configuration for one scope, and where it keeps MCP entries, or did before a move."""
    keys = SERVERS_KEYS[host]
    root = edits.workspace.root
    if host == openclaw.HOST:
        return openclaw.configuration(edits), keys
    if host == opencode.HOST and scope == "project":
        return opencode.configuration(edits), keys
    if host == opencode.HOST:
        return Config(edits, *(config_folder(host) / name for name in opencode.CONFIG_NAMES)), keys
    if scope == "project":
        return Config(edits, root / ".mcp.json"), keys
    config = Config(edits, Path(user_config_file()))
    return config, keys if scope == "user" else ("projects", former_root or str(root), *keys)


def _is_memory_server(workspace: Workspace, entry: object) -> bool:
    if not isinstance(entry, dict) or entry.get("enabled") is False or entry.get("disabled") is True:
        return False
    words = command_of(entry)
    if any(_MEMORY_SERVER.search(word) for word in words):
        return True
    is_ours = "mcp" in words and any(Path(word).name == "ontobus" for word in words)
    has_file = _FILE_VARIABLE in environment_of(entry) and "--workspace" not in words
    return is_ours and has_file and not serves_workspace(entry, str(workspace.root))


def _packages(words: list[str]) -> list[Path]:
    """The folders in which the memory server's code may lie: where the command says, or in npx's cache."""
    programs = [shutil.which(word) or word for word in words if _MEMORY_SERVER.search(word)]
    named = [Path(os.path.realpath(program)).parent for program in programs if os.path.isfile(program)]
    cache = Path(os.environ.get("NPM_CONFIG_CACHE") or Path.home() / ".npm", "_npx")
    return named or sorted(cache.glob("*/node_modules/@modelcontextprotocol/server-memory/dist"))


def _file_names(named: str) -> list[str]:
    return [named] if named else ["memory.jsonl", "memory.json"]
