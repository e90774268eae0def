"""The variables by which an agent host marks the processes that it starts."""

import os

HOST_VARIABLE = "ONTOBUS_HOST"
"""The marker that `init --host` sets for all that the host starts, whether or not its hooks work."""
ACTOR_VARIABLE = "ONTOBUS_ACTOR"
"""The conversation and its actor, as they stood when the command started."""


def is_hosted() -> bool:
    return bool(os.environ.get(HOST_VARIABLE) or os.environ.get(ACTOR_VARIABLE))
