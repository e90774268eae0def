"""OpenCode's wiring: a plugin in .opencode/plugins, and an entry in the project's configuration."""

import os

from ontobus.hosts.wiring.config import Config
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.plugin import plugin_settings, plugin_text
from ontobus.hosts.wiring.servers import Servers
from ontobus.support.errors import InvalidInput

HOST = "opencode"
NEXT_STEP = "Restart OpenCode in this folder."
FILES = (".opencode/plugins/ontobus.js", "opencode.json")

_CONFIGS = (".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json")
"""OpenCode merges all that exist, and the earlier of these wins."""


def is_wired(edits: Edits) -> bool:
    return plugin_settings(edits.read(edits.workspace.root / FILES[0])) is not None


def wire(edits: Edits) -> list[str]:
    """Gives the folders of skills that only the host's configuration names."""
    plugin = edits.workspace.root / FILES[0]
    if edits.read(plugin) is not None and not is_wired(edits):
        raise InvalidInput(f"{FILES[0]} exists already, and is not ours", fix="rename it")
    config = _config(edits)
    Servers(config, HOST, former=_former_roots(edits)).wire()
    config.save()
    settings = {"command": edits.record.command, "workspace": str(edits.workspace.root)}
    edits.put_file(plugin, plugin_text(HOST, settings), "the plugin")
    return []


def unwire(edits: Edits) -> None:
    config = _config(edits)
    Servers(config, HOST, former=_former_roots(edits)).unwire()
    config.save()
    if is_wired(edits):
        edits.take_file(edits.workspace.root / FILES[0], "the plugin")


def _config(edits: Edits) -> Config:
    paths = [edits.workspace.root / name for name in _CONFIGS]
    return Config(edits, *(list(filter(os.path.lexists, paths)) or paths[-1:]))


def _former_roots(edits: Edits) -> list[str]:
    settings = plugin_settings(edits.read(edits.workspace.root / FILES[0])) or {}
    return [str(root) for root in (edits.record.root, settings.get("workspace")) if root]
