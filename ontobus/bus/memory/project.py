"""A project's MEMORY.md: free text that only grows, kept apart from the graph under the same guard."""

import os
import re
from pathlib import Path
from typing import Any

from ontobus.bus.guard.guard import Guard
from ontobus.contracts.rights import PROJECT_MEMORY
from ontobus.graph.log.encoding import stored_text, wide_encoding
from ontobus.graph.operations import text_of
from ontobus.support import limits
from ontobus.support.decoding import with_plain_line_ends
from ontobus.support.errors import InvalidInput, SchemaViolation, StoreUnavailable
from ontobus.support.files import read_bytes, size_in_words, sync_file, sync_folder
from ontobus.support.locks import FileLock
from ontobus.support.secrets import find_secret
from ontobus.support.workspace import Workspace


def project_file(workspace: Workspace, slug: Any) -> Path:
    """The project's MEMORY.md. Refuses a slug, or a link, that leads out of the project's own folder."""
    if not re.fullmatch(r"\w[\w.-]{0,59}", text_of(slug, "the project")):
        raise InvalidInput(
            "the project must be a plain folder name",
            fix="use up to 60 letters, digits, dots, hyphens and underscores, starting with no dot or hyphen",
        )
    path = Path(os.path.realpath(workspace.root / "projects"), slug, "MEMORY.md")
    if Path(os.path.realpath(path)) != path or (path.exists() and not path.is_file()):
        raise InvalidInput(
            f"projects/{slug}/MEMORY.md is behind a link, or is no regular file",
            fix="put the file itself there",
        )
    return path


def read(workspace: Workspace, guard: Guard, slug: Any) -> str:
    guard.require("read", PROJECT_MEMORY)
    path = project_file(workspace, slug)
    if not path.exists():
        return ""
    content = read_bytes(path, limit=limits.PLAN_BYTES, shown=workspace.shown(path))
    return with_plain_line_ends(stored_text(content))


def append(workspace: Workspace, guard: Guard, slug: Any, text: Any) -> None:
    guard.require("write", PROJECT_MEMORY)
    path = project_file(workspace, slug)
    entry = text_of(text, "text").rstrip("\r\n").encode(errors="replace") + b"\n"
    if len(entry) > limits.RECORD_BYTES:
        raise InvalidInput(f"the text is over the size limit of {size_in_words(limits.RECORD_BYTES)}")
    if kind := find_secret(text):
        raise SchemaViolation(
            f"the text holds a secret: {kind}",
            rule="secrets are never stored",
            fix="keep the secret in a secret store, and note only where it is",
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent.with_name(".locks") / slug):
            _add(path, entry)
    except OSError as error:
        raise StoreUnavailable(f"can't write {workspace.shown(path)}: {error.strerror}") from None


def _add(path: Path, entry: bytes) -> None:
    with open(path, "a+b") as file:
        size = file.tell()
        file.seek(0)
        if wide_encoding(file.read(4)):
            raise InvalidInput(f"{path} is in UTF-16 or UTF-32", fix="save it as UTF-8")
        file.seek(max(size - 1, 0))
        file.write(entry if file.read(1) in (b"", b"\n") else b"\n" + entry)
        file.flush()
        sync_file(file.fileno())
    if not size:
        for folder in path.parents[:3]:
            sync_folder(folder)
