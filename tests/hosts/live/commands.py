"""What the model types, and what it looks for in the answers."""

import json
import shlex
import sys

PYTHON = sys.executable
"""The one that has ontobus. OpenClaw puts the system's first on the PATH."""

HOSTED = "hosted"
_REQUIRED = {"Note": "content", "Goal": "description", "Document": "title"}


def properties(type):
    return {_REQUIRED[type]: "Written by the model"}


def create(type, id, program="ontobus"):
    return f"{program} create --type {type} --id {id} --props {shlex.quote(json.dumps(properties(type)))}"


def notices(text):
    """The lines in which ontobus tells the model of a skill's events."""
    return [line for line in text.splitlines() if "has pending events" in line]
