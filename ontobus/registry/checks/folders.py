"""Checks that the policy's `skills` names the folders where skills really are."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ontobus.registry.skills.globs import glob_of
from ontobus.registry.skills.host_folders import known_folders, usual_folders
from ontobus.registry.skills.registry import Registry
from ontobus.registry.skills.unscanned import unscanned_folders
from ontobus.support.decoding import encoding_warnings
from ontobus.support.errors import InvalidInput
from ontobus.support.files import read_text
from ontobus.support.findings import Finding
from ontobus.support.wording import counted, some
from ontobus.support.workspace import POLICY_NAME, Workspace

_PLAIN_IN_YAML = re.compile(r"(?:[\w~/]|\.[A-Za-z./])[\w.~/*-]*")


def check_encodings(workspace: Workspace) -> Iterator[Finding]:
    """Warn of stray bytes in the policy, the lock and the schema, where a comment may hold them."""
    for file in (workspace.policy, workspace.lock, workspace.schema):
        if file.is_file():
            with suppress(InvalidInput):
                text = read_text(file)
                yield from encoding_warnings(text, workspace.shown(file))


def check_policy_folders(registry: Registry) -> Iterator[Finding]:
    """Warn of a listed folder that is missing: every check would pass for want of skills.

    A host's folder is listed ahead of its first skill, and a glob ahead of its first match.
    """
    workspace, policy = registry.workspace, registry.policy
    of_hosts = {glob_of(workspace, entry) for entry in (*known_folders(), *usual_folders())}
    for entry in policy.skills:
        glob = glob_of(workspace, entry)
        if not (glob.parts or glob in of_hosts or os.path.lexists(glob.base)):
            message = f"there is no folder {entry}, so none of its skills were checked"
            yield Finding("unknown-name", "warning", POLICY_NAME, policy.lines["skills"], message)


def check_unscanned_folders(registry: Registry) -> Iterator[Finding]:
    policy = registry.policy
    unscanned = unscanned_folders(registry)
    entries = [*policy.skills, *(folder for folder, _ in unscanned)]
    line = f"skills: [{', '.join(map(_as_yaml, entries))}]"
    for folder, skills in unscanned:
        message = (
            f"agent hosts load {counted(len(skills), 'unchecked skill')} from {folder} ({some(skills, 3)}); "
            f"write `{line}` in {POLICY_NAME}"
        )
        yield Finding("unscanned-skills", "warning", POLICY_NAME, policy.lines.get("skills", 1), message)


def _as_yaml(entry: str) -> str:
    if _PLAIN_IN_YAML.fullmatch(entry) and (entry.isalpha() or "/" in entry):
        return entry
    return json.dumps(entry, ensure_ascii=False)
