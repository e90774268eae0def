"""Claude Code's wiring: hooks and the marker in .claude/settings.json, and an entry in .mcp.json."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ontobus.hosts.wiring.config import Config
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.servers import Servers
from ontobus.hosts.wiring.spans import Keys
from ontobus.registry.skills.host_folders import config_folder
from ontobus.support.errors import InvalidInput
from ontobus.support.hosting import HOST_VARIABLE

HOST = "claude-code"
HOOKS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "UserPromptExpansion": None,
    "SubagentStart": None,
    "PreToolUse": "Skill|Agent|Task|Workflow|Bash|Monitor|Read|Grep|Write|Edit|NotebookEdit|mcp__.*",
    "PostToolUse": "Skill",
    "PostToolUseFailure": "Skill",
    "PostToolBatch": None,
}
"""The events for which the hook is called, each with its matcher."""

NEXT_STEP = "Restart Claude Code in this folder, and approve the project's MCP server if it asks."
_SETTINGS = ".claude/settings.json"
_MCP = ".mcp.json"
FILES = [_SETTINGS, _MCP]
_NOT_JSON = "Claude Code may ignore a file that is not plain JSON; take out comments and spare commas"


def is_wired(edits: Edits) -> bool:
    if b"hook claude-code" not in (edits.read(edits.workspace.root / _SETTINGS) or b""):
        return False
    return any(_our_hooks(_config(edits, _SETTINGS)))


def wire(edits: Edits) -> list[str]:
    settings, mcp = _config(edits, _SETTINGS), _config(edits, _MCP)
    names = _servers(settings, mcp).wire()
    settings.require(("env",), dict)
    settings.put(("env", HOST_VARIABLE), HOST, f"env.{HOST_VARIABLE}")
    command = shlex.join([*edits.record.command, "hook", HOST, "--workspace", str(edits.workspace.root)])
    _remove_hooks(settings, keep_current=True)
    present = {keys[1]: keys for keys, _ in _our_hooks(settings)}
    for event, matcher in HOOKS.items():
        if event in present:
            settings.put((*present[event], "command"), command, "the hooks")
            continue
        group: dict[str, Any] = {"matcher": matcher} if matcher else {}
        group["hooks"] = [{"type": "command", "command": command}]
        settings.add(("hooks", event), group, "the hooks")
    _warn_if_switched_off(edits, settings, names)
    for config in (settings, mcp):
        if not config.tops[0].is_plain_json:
            config.warn("host-config-not-json", (), _NOT_JSON)
        config.save()
    return []


def unwire(edits: Edits) -> None:
    settings, mcp = _config(edits, _SETTINGS), _config(edits, _MCP)
    _servers(settings, mcp).unwire()
    _remove_hooks(settings, keep_current=False)
    if settings.get(("env", HOST_VARIABLE)) == HOST:
        settings.take(("env", HOST_VARIABLE), f"env.{HOST_VARIABLE}")
    settings.save()
    mcp.save()


def _config(edits: Edits, name: str) -> Config:
    return Config(edits, edits.workspace.root / name)


def _our_hooks(settings: Config) -> Iterator[tuple[Keys, str]]:
    """Where each hook of ours stands, and the workspace that it names."""
    for event in settings.mapping(("hooks",)):
        groups = settings.get(("hooks", event))
        for number, group in enumerate(groups if isinstance(groups, list) else []):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for index, hook in enumerate(hooks if isinstance(hooks, list) else []):
                words = _words(hook)
                if words[-4:-1] == ["hook", HOST, "--workspace"] and "ontobus" in " ".join(words[:-4]):
                    yield ("hooks", event, number, "hooks", index), words[-1]


def _words(hook: Any) -> list[str]:
    with suppress(ValueError):
        if isinstance(hook, dict) and isinstance(hook.get("command"), str):
            return shlex.split(hook["command"])
    return []


def _servers(settings: Config, mcp: Config) -> Servers:
    return Servers(mcp, HOST, former=[mcp.edits.record.root, *(root for _, root in _our_hooks(settings))])


def _remove_hooks(settings: Config, *, keep_current: bool) -> None:
    """Take our hooks out. With `keep_current`, one with the right matcher stays for each event of ours."""
    kept = set()
    # From the end, so that the indexes of the rest hold.
    for keys, _ in reversed(list(_our_hooks(settings))):
        event, group = str(keys[1]), settings.get(keys[:3])
        is_current = event in HOOKS and (group.get("matcher") or None) == HOOKS[event]
        if keep_current and is_current and event not in kept:
            kept.add(event)
            continue
        what = "outdated hooks" if keep_current else "the hooks"
        settings.take(keys[:3] if len(group["hooks"]) == 1 else keys, what)


def _warn_if_switched_off(edits: Edits, settings: Config, servers: list[str]) -> None:
    layers = [settings]
    # These two are not ours to edit, so one that can't be read stops nothing.
    with suppress(InvalidInput):
        layers.insert(0, _config(edits, ".claude/settings.local.json"))
    with suppress(InvalidInput):
        layers.append(Config(edits, config_folder(HOST) / "settings.json"))
    deciding = next((layer for layer in layers if layer.get(("disableAllHooks",)) is not None), settings)
    if deciding.get(("disableAllHooks",)):
        message = "disableAllHooks switches the hooks off, so every graph call is refused; set it to false"
        deciding.warn("host-switched-off", ("disableAllHooks",), message)
    for layer in layers:
        disabled = layer.get(("disabledMcpjsonServers",))
        for name in servers:
            if isinstance(disabled, list) and name in disabled:
                message = f"the MCP entry {name} is switched off; take it out of disabledMcpjsonServers"
                layer.warn("host-switched-off", ("disabledMcpjsonServers",), message)
