"""A memory file's own store, where a change to a long list of observations is logged without the list.

A workspace's log repeats the whole list each time, since `ontology.py` can follow nothing else.
"""

from pathlib import Path

from ontobus.graph.model import OBSERVATIONS
from ontobus.graph.operations import Operation
from ontobus.registry.policy.policy import OLD_RELEASE_NOTICE
from ontobus.support.files import replace_file
from ontobus.support.jsontext import compact
from ontobus.support.workspace import Workspace

STORE_SUFFIX = ".ontobus"

_LONGEST_REPEATED_BYTES = 2048
"""A store that has only shorter lists stays one that 0.1.0 can use."""
_POLICY = f"""\
# This store needs ontobus 0.2.0 or later. 0.1.0 would skip some of its records, and then save the memory
# file without their observations. So keep the key below: 0.1.0 doesn't know it, and refuses the store.
# To go back to 0.1.0, stop the servers and delete this whole folder: the memory file has the graph.
{OLD_RELEASE_NOTICE}: true
""".encode()


def mirror_folder(workspace: Workspace) -> Path:
    return workspace.root / "mirror"


def is_own_store(workspace: Workspace) -> bool:
    """Whether the workspace is a memory file's store."""
    return (
        workspace.has_usual_log
        and workspace.root.name.endswith(STORE_SUFFIX)
        and mirror_folder(workspace).is_dir()
    )


def economised(workspace: Workspace, operations: list[Operation]) -> list[Operation]:
    """The operations, with leave to log long lists in part if this is a memory file's store."""
    if (
        any(map(_sets_long_list, operations))
        and is_own_store(workspace)
        and _shuts_out_old_release(workspace)
    ):
        return [step._replace(may_be_partial=_sets_long_list(step)) for step in operations]
    return operations


def _sets_long_list(step: Operation) -> bool:
    return step.op == "update" and len(compact(step.properties.get(OBSERVATIONS))) > _LONGEST_REPEATED_BYTES


def _shuts_out_old_release(workspace: Workspace) -> bool:
    """Give the store the policy that does so. False if it has one of its owner's, or that fails."""
    try:
        if not workspace.policy.exists():
            replace_file(workspace.policy, _POLICY)
        return workspace.policy.read_bytes() == _POLICY
    except OSError:
        return False
