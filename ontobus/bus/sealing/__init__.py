"""Running a skill under bubblewrap, with a channel to its parent as its only way to the graph."""

import os

from ontobus.support.errors import ContractViolation

CHANNEL_PATH = "/run/ontobus/channel"


def is_inside() -> bool:
    """Whether this process is sealed. The channel tells, whatever becomes of the environment."""
    return os.path.exists(CHANNEL_PATH)


def refuse_inside(what: str) -> None:
    if is_inside():
        raise ContractViolation(
            f"a sealed skill may not use {what}", fix="run it outside the sandbox, as the operator"
        )
