"""Editing the policy or the schema, and taking such an edit back from a file that has changed since."""

from pathlib import Path
from typing import Any

from ontobus.adoption.journal import Journal, SettingsEdit
from ontobus.graph.model import listed
from ontobus.registry.editing.settings import Change, changed_text, settings_in
from ontobus.registry.policy.parsing import editing_settings
from ontobus.registry.policy.policy import DEFAULT_FOLDERS
from ontobus.support.files import replace_file
from ontobus.support.jsontext import Json
from ontobus.support.workspace import Workspace
from ontobus.support.yamledit import encoded_like

_LISTS = {"skills": list(DEFAULT_FOLDERS), "observe": []}
"""The policy's lists, each with what it means when it is absent."""
_BY_SKILL = ("contracts", "programs", "sealed")


def edit_settings(workspace: Workspace, file: Path, change: Change, journal: Journal | None = None) -> None:
    """Change the file, keeping its comments. With a journal, the edit is noted there first."""
    with editing_settings(workspace):
        before = settings_in(workspace, file)
        after = change(before)
        keys = changed_keys(before, after)
        if not keys:
            return
        text = changed_text(workspace, file, change)
        if journal:
            old, new = ({key: data[key] for key in keys if key in data} for data in (before, after))
            journal.settings.append(SettingsEdit(workspace.shown(file), old, new))
            journal.save(workspace)
        replace_file(file, encoded_like(file, text))


def changed_keys(before: Json, after: Json) -> list[str]:
    """Return the top-level keys whose values differ. An absent key counts as null."""
    return [key for key in before | after if before.get(key) != after.get(key)]


def with_items(policy: Json, key: str, items: list[str]) -> Json:
    """Return the policy with more items in one of its lists."""
    present = _items(policy, key)
    missing = [item for item in dict.fromkeys(items) if item not in present]
    return {**policy, key: present + missing} if missing else policy


def with_entries(policy: Json, key: str, entries: Json) -> Json:
    """Return the policy with these entries in one of its mappings by skill."""
    return {**policy, key: _entries(policy, key) | entries} if entries else policy


def reverted(current: Json, edits: list[SettingsEdit]) -> Json:
    """Return the data without those edits. Whatever someone has changed since stays as they left it."""
    result = dict(current)
    for edit in reversed(edits):
        for key in edit.before | edit.after:
            value = _reverted_value(result, key, edit)
            if value is None:
                result.pop(key, None)
            else:
                result[key] = value
    # A contract that stays would otherwise belong to no skill.
    needed = _entries(result, "contracts").keys() | _entries(result, "sealed").keys()
    programs = {name: path for name, path in _entries(current, "programs").items() if name in needed}
    return with_entries(result, "programs", programs)


def _reverted_value(current: Json, key: str, edit: SettingsEdit) -> Any:
    if current.get(key) == edit.after.get(key):
        return edit.before.get(key)
    if key in _LISTS and key in current:
        before, after = _items(edit.before, key), _items(edit.after, key)
        kept = [item for item in _items(current, key) if item in before or item not in after]
        return kept + [item for item in before if item not in after and item not in kept]
    if key in _BY_SKILL:
        old, new = _entries(edit.before, key), _entries(edit.after, key)
        entries = {}
        for name, value in _entries(current, key).items():
            if name not in new or new[name] != value:
                entries[name] = value
            elif name in old:
                entries[name] = old[name]
        return entries or None
    return current.get(key)


def _items(policy: Json, key: str) -> list[str]:
    return list(_LISTS[key] if policy.get(key) is None else listed(policy[key]))


def _entries(policy: Json, key: str) -> Json:
    """One of the mappings by skill. `sealed` may be written as a list of names."""
    written = policy.get(key) or {}
    return written if isinstance(written, dict) else {name: {} for name in listed(written)}
