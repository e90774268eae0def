"""What the registry's caches share: noticing a change, and keeping the store's password private."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ontobus.support.cache import read_cache, write_cache
from ontobus.support.files import Signature, copy_permissions, make_unversioned_folder, signature
from ontobus.support.workspace import Workspace

DAMAGED = (TypeError, ValueError, LookupError, AttributeError)
"""What decoding a cache raises when it is valid JSON of the wrong shape."""

LARGE_WORKSPACE_PATHS = 200
LARGE_WORKSPACE_SECONDS = 60
"""Past that many paths, a stamp covers only some of them, and lapses after this long."""

T = TypeVar("T")


class Stamp(NamedTuple):
    """The signatures of the files and folders that an answer rests on, and when it lapses (0: never)."""

    signatures: dict[str, Signature]
    expires: float

    def holds(self) -> bool:
        if self.expires and not 0 < self.expires - time.time() <= LARGE_WORKSPACE_SECONDS:
            return False
        return all(
            signature(path) == known and (known is not None or not os.path.lexists(path))
            for path, known in self.signatures.items()
        )


def write_private_cache(workspace: Workspace, name: str, value: Any) -> None:
    """No more readable than the policy, from which it may hold the store's URL."""
    file = workspace.derived / f"{name}.json"
    with suppress(OSError):
        make_unversioned_folder(workspace.derived)
        file.touch()
        copy_permissions(workspace.policy, file, mask=0o666)
        write_cache(workspace, name, value)


def cached_settings(
    workspace: Workspace, file: Path, parse: Callable[[], T], decode: Callable[[Any], T]
) -> T:
    """The policy or the lock, parsed again only when its file has changed."""
    known = signature(file)
    with suppress(*DAMAGED):
        stored_signature, stored = read_cache(workspace, file.name)
        if known and stored_signature == known:
            return decode(stored)
    value = parse()
    write_private_cache(workspace, file.name, [known, value])
    return value
