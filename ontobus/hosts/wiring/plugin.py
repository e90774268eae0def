"""The one JavaScript file that OpenCode or OpenClaw loads."""

import json
import re
from pathlib import Path

from ontobus.support.jsontext import Json

_SOURCES = Path(__file__).parent.with_name("plugins")
_SIGNATURE = "// Written by `ontobus init --host"


def plugin_text(host: str, settings: Json) -> bytes:
    header = f"{_SIGNATURE} {host}`, which replaces any edits. Add --remove to take it out.\n"
    parts = [f"{header}const SETTINGS = {json.dumps(settings)};\n"]
    parts += [(_SOURCES / name).read_text(encoding="utf-8") for name in ("bridge.js", f"{host}.js")]
    return "\n".join(parts).encode()


def plugin_settings(content: bytes | None) -> Json | None:
    """The settings in a plugin, or None if it is not one of ours."""
    text = (content or b"").decode("utf-8-sig", "replace")
    if not text.startswith(_SIGNATURE):
        return None
    found = re.search(r"(?m)^const SETTINGS = (\{.*\});\s*$", text)
    try:
        return dict(json.loads(found[1])) if found else {}
    except ValueError:
        return {}
