"""Finds the file that MEMORY_FILE_PATH names. Hosts start a server with no shell to expand it."""

import os
import re
from pathlib import Path

from ontobus.mcp.mirror import Warn, store_folder
from ontobus.support.errors import InvalidInput

_VARIABLE = re.compile(
    r"""
      \$\{ (?:env:)? (?P<braced>[^{}]+?) (?: :- (?P<default>[^{}]*) )? \}
    | \{env: (?P<opencode>\w+) \}
    | \$ (?:env:)? (?P<bare>[A-Za-z_]\w*)
    | (?<![^/\\]) % (?P<windows>[A-Za-z_]\w\w+) %  # Not the escapes of a URL, as in caf%C3%A9.
    """,
    re.VERBOSE | re.ASCII,
)


def memory_path(named: str, warn: Warn) -> Path:
    """Return the file's real path, with variables expanded unless a memory lies at the literal one."""
    path = _real(named)
    if _VARIABLE.search(named):
        if os.path.exists(path) or os.path.exists(store_folder(path)):
            warn(
                f"MEMORY_FILE_PATH is taken literally, with no variable expanded, since a memory is at {path}"
            )
        else:
            named = _VARIABLE.sub(_value, named)
            path = _real(named)
    if named.endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
        raise InvalidInput(
            f"MEMORY_FILE_PATH names {path}, which is not a regular file",
            fix="name a file, such as memory.jsonl",
        )
    return path


def _real(named: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(named)))


def _value(variable: re.Match[str]) -> str:
    name = variable["braced"] or variable["opencode"] or variable["bare"] or variable["windows"]
    value = os.environ.get(name) or variable["default"]
    if value is None:
        raise InvalidInput(
            f"MEMORY_FILE_PATH holds {variable[0]}, which the host has not expanded and is not set here",
            fix=f"write the absolute path, or set {name}; if it is meant literally, make the file first",
        )
    return _VARIABLE.sub(_value, value) if value == variable["default"] else value
