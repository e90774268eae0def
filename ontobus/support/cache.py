"""Answers kept as JSON, because importing YAML and pydantic costs more than most commands' work."""

import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ontobus.support.files import Signature, make_unversioned_folder, replace_file, signature
from ontobus.support.jsontext import compact
from ontobus.support.version import __version__
from ontobus.support.workspace import Workspace

DAMAGED = (TypeError, ValueError, LookupError, AttributeError)
"""What decoding a cache raises when it is valid JSON of the wrong shape."""
LAPSE_SECONDS = 60
"""How long an answer is trusted when its basis covers only some of what it rests on."""

T = TypeVar("T")


class Basis(NamedTuple):
    """The signatures of the files and folders that an answer rests on, and when it lapses (0: never)."""

    signatures: dict[str, Signature]
    expires: float = 0

    def holds(self) -> bool:
        """Return whether an answer that rests on this is still good. A dangling link is never good."""
        if self.expires and not 0 < self.expires - time.time() <= LAPSE_SECONDS:
            return False
        return all(
            signature(path) == known and (known is not None or not os.path.lexists(path))
            for path, known in self.signatures.items()
        )


def signatures_of(files: Iterable[Path]) -> dict[str, Signature]:
    return {str(file): signature(file) for file in files}


def is_withheld(file: Path) -> bool:
    """Whether a file is there that this user may not read. No answer about it then holds for every user."""
    return os.path.lexists(file) and not os.access(file, os.R_OK)


def read_cache(workspace: Workspace, name: str) -> Any:
    """Return what this version stored under a name, or None if it is missing or damaged."""
    try:
        with open(workspace.derived / f"{name}.json", "rb") as file:
            version, value = json.loads(file.read())
    except (OSError, ValueError, TypeError, RecursionError):
        return None
    return value if version == __version__ else None


def write_cache(workspace: Workspace, name: str, value: Any, *, private: bool = False) -> None:
    """Store a value, unless the workspace is read-only or not made yet.

    A `private` one is no more readable than the policy, from which it may hold the store's URL.
    """
    content = compact([__version__, value]).encode()
    with suppress(OSError):
        make_unversioned_folder(workspace.derived)
        like = workspace.policy if private else None
        replace_file(workspace.derived / f"{name}.json", content, durable=False, like=like)


def remember(workspace: Workspace, name: str, question: list[str], basis: Basis, answer: Any) -> None:
    """Store an answer for `recall`. `question` is whatever it depends on besides the files in `basis`."""
    write_cache(workspace, name, [question, basis, answer], private=True)


def recall(workspace: Workspace, name: str, question: list[str], decode: Callable[[Any], T]) -> T | None:
    """Return the remembered answer to the same question, or None unless its basis still holds."""
    with suppress(*DAMAGED):
        asked, basis, answer = read_cache(workspace, name)
        if asked == question and Basis(*basis).holds():
            return decode(answer)
    return None


def cached(
    workspace: Workspace,
    name: str,
    sources: list[Path],
    build: Callable[[], T],
    decode: Callable[[Any], T] = lambda stored: stored,
) -> T:
    """Return what `build` gives, built again only when one of `sources` has changed.

    `decode` undoes what JSON does to it.
    """
    question = list(map(str, sources))
    answer = recall(workspace, name, question, decode)
    if answer is not None:
        return answer
    basis = Basis(signatures_of(sources))
    answer = build()
    # A file that appeared meanwhile must not be remembered as absent. The old answer goes in any case.
    if basis.holds():
        remember(workspace, name, question, basis, answer)
    else:
        write_cache(workspace, name, None)
    return answer
