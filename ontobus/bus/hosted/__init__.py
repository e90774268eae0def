"""Calls made inside an agent host, where the host and not the caller says which skill is acting."""

import os

HOST_VARIABLE = "ONTOBUS_HOST"
"""The marker that `init --host` sets for all that the host starts, whether or not its hooks work."""
ACTOR_VARIABLE = "ONTOBUS_ACTOR"
"""The conversation and its actor, as they stood when the command started."""
ACTOR_ARGUMENT = "ontobus_actor"
"""The same, for an MCP call."""

GENERAL_SKILL = "ontology"
"""The skill that acts while no other does."""
FORBIDDEN_FLOW = "forbid_flows"
"""The `rule` of a refusal that only a new conversation gets past."""


def is_hosted() -> bool:
    return bool(os.environ.get(HOST_VARIABLE) or os.environ.get(ACTOR_VARIABLE))
