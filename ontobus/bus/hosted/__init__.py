"""Calls made inside an agent host, where the host and not the caller says which skill is acting."""

import os

ACTOR_ARGUMENT = "ontobus_actor"
"""The argument in which an MCP call carries its conversation and its actor."""

GENERAL_SKILL = "ontology"
"""The skill that acts while no other does."""


def is_workspace(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, sign)) for sign in ("ontobus.yaml", "memory/ontology"))
