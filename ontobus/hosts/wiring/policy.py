"""What wiring adds to the policy: the host's folders in `skills`, and `no_contract: observe`."""

import json
import os
from collections.abc import Callable, Collection
from typing import TypeVar

import yaml

from ontobus.hosts.wiring import yamlspans
from ontobus.hosts.wiring.edits import Edits
from ontobus.registry.policy.parsing import parse_policy
from ontobus.registry.policy.policy import DEFAULT_FOLDERS
from ontobus.support import limits
from ontobus.support.decoding import decode, file_text
from ontobus.support.errors import InvalidInput
from ontobus.support.jsontext import Json
from ontobus.support.workspace import POLICY_NAME
from ontobus.support.yamltext import parse_yaml

T = TypeVar("T")

_SKILLS_BEFORE = json.dumps([POLICY_NAME, "skills"])


class PolicyFile:
    """The policy's text and data. Each change is made to both, and `save` checks that they still agree."""

    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._record = edits.record
        self._path = edits.workspace.policy
        content = edits.read(self._path) or b""
        self._data, self._folders = _read(content)
        self._encoding = json.detect_encoding(content)
        self._text = self._original = decode(content)

    def add_folders(self, folders: list[str]) -> None:
        listed = set(map(os.path.normpath, self._folders))
        missing = [folder for folder in dict.fromkeys(folders) if os.path.normpath(folder) not in listed]
        if not missing:
            return
        self._folders += missing
        written = self._edit(yamlspans.source, "skills")
        if written is None:
            self._text = self._edit(yamlspans.add_key, "skills", self._folders)
            self._record.added_keys.append("skills")
        elif self._edit(yamlspans.is_list, "skills"):
            for folder in missing:
                self._text = self._edit(yamlspans.add_item, "skills", folder)
        else:
            self._record.before[_SKILLS_BEFORE] = written
            self._text = self._edit(yamlspans.replace, "skills", json.dumps(self._folders))
        self._record.added_folders += missing
        self._edits.note(self._path, f"added {', '.join(missing)} to `skills`")

    def observe(self) -> None:
        """Let skills with no contract go on working, unless the operator has decided otherwise."""
        if "no_contract" in self._data or os.path.lexists(self._edits.workspace.lock):
            return
        self._text = self._edit(yamlspans.add_key, "no_contract", "observe")
        self._data["no_contract"] = "observe"
        self._record.added_keys.append("no_contract")
        self._edits.note(self._path, "added `no_contract: observe`, so skills with no contract keep working")

    def remove_folders(self, needed: Collection[str]) -> None:
        """Take out the folders that wiring added, but for those that other hosts need."""
        added = self._record.added_folders
        spare = [folder for folder in self._folders if folder in added and folder not in needed]
        if not spare or not self._edit(yamlspans.is_list, "skills"):
            return
        self._folders = [folder for folder in self._folders if folder not in spare]
        self._record.added_folders = [folder for folder in added if folder not in spare]
        self._edits.note(self._path, f"removed {', '.join(spare)} from `skills`")
        before = self._record.before.get(_SKILLS_BEFORE)
        if "skills" in self._record.added_keys and self._folders == list(DEFAULT_FOLDERS):
            self._text = self._edit(yamlspans.remove_key, "skills")
            self._record.added_keys.remove("skills")
        elif before is not None and _read(f"skills: {before}".encode())[1] == self._folders:
            self._text = self._edit(yamlspans.replace, "skills", before)
        else:
            for folder in spare:
                self._text = self._edit(yamlspans.remove_item, "skills", folder)
            if self._edit(yamlspans.source, "skills") == "":
                self._text = self._edit(yamlspans.replace, "skills", "[]")

    def stop_observing(self) -> None:
        if "no_contract" in self._record.added_keys and self._data.get("no_contract") == "observe":
            self._text = self._edit(yamlspans.remove_key, "no_contract")
            del self._data["no_contract"]
            self._edits.note(self._path, "removed `no_contract: observe`")

    def save(self) -> None:
        if self._text == self._original:
            return
        content = self._text.encode(self._encoding, "surrogateescape")
        try:
            is_sound = _read(content) == (self._data, self._folders)
        except InvalidInput:
            is_sound = False
        if not is_sound:
            raise self._cannot()
        if not content and self._edits.was_made(self._path) and not self._path.is_symlink():
            self._edits.delete(self._path)
        else:
            self._edits.write(self._path, content)

    def _edit(self, step: Callable[..., T], *arguments: object) -> T:
        try:
            return step(self._text, *arguments)
        except (yaml.YAMLError, ValueError):
            raise self._cannot() from None

    def _cannot(self) -> InvalidInput:
        return InvalidInput(
            "can't change `skills` and `no_contract` and keep the rest as it is",
            path=POLICY_NAME,
            fix="write them as plain keys with no anchors; no file was changed",
        )


def _read(content: bytes) -> tuple[Json, list[str]]:
    """A policy's other keys, and its folders."""
    text = file_text(content, POLICY_NAME)
    data = parse_yaml(text, path=POLICY_NAME, limit=limits.SETTINGS_BYTES).data or {}
    folders = list(parse_policy(text, POLICY_NAME).skills)
    return {key: value for key, value in data.items() if key != "skills"}, folders
