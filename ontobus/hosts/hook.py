"""One call of a host's hook: read the event, let the host's adapter answer, and print that.

What is imported on the way to an ordinary answer decides how long each of the agent's tool calls waits.
"""

import json
import os
import sys
from importlib import import_module

from ontobus.bus.hosted import is_workspace
from ontobus.hosts.payload import BadEvent, Payload

_HOSTS = ("openclaw", "claude-code", "opencode")
_FAILED = 1
"""The exit code for bad input. At the usual 2, Claude Code would block work that doesn't touch the graph."""


def answer_hook(host: str, workspace: str) -> int:
    """Answer the event on standard input, and return the exit code."""
    try:
        if host not in _HOSTS:
            raise BadEvent(f"no host {host[:40]!r}; use {', '.join(_HOSTS)}")
        payload = _read_payload()
        adapter = import_module(f"ontobus.hosts.{host.replace('-', '_')}")
        answer = adapter.answer(_root(workspace), payload)
    except (BadEvent, OSError, ValueError) as error:  # A path with a NUL or a lone surrogate gives the last.
        print(f"error: ontobus hook: {error}", file=sys.stderr)
        return _FAILED
    if answer:
        print(json.dumps(answer))
    return 0


def _read_payload() -> Payload:
    if sys.stdin is None or sys.stdin.isatty():
        raise BadEvent("it is for an agent host to call; see `ontobus init --help`")
    try:
        fields = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        raise BadEvent(f"its input is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise BadEvent("its input must be one JSON object")
    return Payload(fields)


def _root(workspace: str) -> str:
    root = os.path.realpath(os.path.expanduser(workspace))
    if not is_workspace(root):
        raise BadEvent(f"there is no workspace at {root}; run `ontobus init --host` where it is now")
    return root
