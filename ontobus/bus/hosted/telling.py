"""The notice for a turn, from the workspace's own store."""

import sys
from contextlib import closing
from pathlib import Path

from ontobus.bus.hosted.conversation import Conversation
from ontobus.bus.inbox.notices import notice
from ontobus.graph.stores import open_store
from ontobus.registry.policy.loading import load_policy
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace


def tell(conversation: Conversation) -> str:
    """The notice of what the conversation has not been told. A failure costs the notice and nothing else."""
    workspace = Workspace(Path(conversation.root))
    try:
        with closing(open_store(workspace, load_policy(workspace).store)) as store:
            found = notice(workspace, store, conversation.read().get("told"))
    except OntobusError as error:
        print(f"warning: can't tell the agent of its events: {error}", file=sys.stderr)
        return ""
    with conversation as state:
        state["told"] = found.told
    return found.text
