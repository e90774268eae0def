"""Starting a program as a skill."""

import os

from ontobus.registry.access import Access, resolve
from ontobus.support.errors import ContractViolation
from ontobus.support.hosting import ACTOR_VARIABLE, HOST_VARIABLE
from ontobus.support.workspace import Workspace


def skill_environment(workspace: Workspace, access: Access) -> dict[str, str]:
    """This process's variables, with the skill's identity in place of any that an agent host gave it."""
    kept = {name: value for name, value in os.environ.items() if name not in (HOST_VARIABLE, ACTOR_VARIABLE)}
    return kept | identity_environment(workspace, access)


def identity_environment(workspace: Workspace, access: Access) -> dict[str, str]:
    """Return the variables that name the workspace and the skill: by its path, if its name won't do."""
    try:
        is_named = resolve(workspace, access.skill).path == access.path
    except ContractViolation:
        is_named = False
    identity = access.skill if is_named else access.path
    return {"ONTOBUS_SKILL": str(identity), "ONTOBUS_WORKSPACE": str(workspace.root)}
