"""The folders that an entry of the policy's `skills` stands for. It may be a glob."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ontobus.registry.skills.plugin_versions import newest_first
from ontobus.support.files import Signature, signature
from ontobus.support.workspace import Workspace

SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", ".venv", "site-packages", "__pycache__", "__MACOSX"}
)
"""Neither a wildcard nor the scanner enters these."""
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
"""A folder that holds one of these is a Python environment."""

_WILD = re.compile(r"[*?]|\[.+\]")
_ANY_DEPTH = "**"


class Glob(NamedTuple):
    """One entry of `skills`: the absolute folder before its first wildcard, and the `parts` after it."""

    base: str
    parts: tuple[str, ...]

    @property
    def literal(self) -> str:
        """The path that it is if no character is taken for a wildcard."""
        return os.path.join(self.base, *self.parts)

    def could_overlap(self, folder: Path) -> bool:
        """Whether a match could ever lie in that folder, or hold it. `folder` is given without links."""
        base = Path(os.path.realpath(self.base))
        if not folder.is_relative_to(base):
            return base.is_relative_to(folder)
        for name, part in zip(folder.relative_to(base).parts, self.parts, strict=False):
            if not _matches(name, part):
                return False
            if part == _ANY_DEPTH:
                break
        return True


class Folders(NamedTuple):
    """Folders to search, in order; they need not exist. `signatures` covers all that decided the matches."""

    paths: list[str]
    signatures: dict[str, Signature]


def glob_of(workspace: Workspace, entry: str) -> Glob:
    """Return an entry's Glob. The workspace's own path and the home folder's hold no wildcards."""
    parts = Path(os.path.normpath(entry)).parts
    first = next((index for index, part in enumerate(parts) if _WILD.search(part)), None)
    if first is None:
        return Glob(_absolute(workspace, entry), ())
    # With a leading `./`, a `~` is a folder's name.
    start = "." if entry.startswith(".") else ""
    return Glob(_absolute(workspace, os.path.join(start, *parts[:first])), parts[first:])


def expand(globs: Sequence[Glob]) -> Folders:
    """Return the folders that globs match. An existing folder's literal name stands for it alone."""
    paths: list[str] = []
    signatures: dict[str, Signature] = {}
    for glob in globs:
        signatures[glob.literal] = signature(glob.literal)
        if not glob.parts or os.path.lexists(glob.literal):
            paths.append(glob.literal)
        else:
            paths += _matches_under(glob.base, glob.parts, signatures)
    return Folders(paths, signatures)


def _absolute(workspace: Workspace, entry: str) -> str:
    return os.path.normpath(workspace.root / os.path.expanduser(entry))


def _matches_under(folder: str, parts: tuple[str, ...], signatures: dict[str, Signature]) -> Iterator[str]:
    """Yield the folders that `parts` match, adding whatever decided that to `signatures`."""
    if not parts:
        signatures.setdefault(folder, signature(folder))
        if not os.path.isfile(folder):
            yield folder
        return
    part, rest = parts[0], parts[1:]
    if not _WILD.search(part):
        yield from _matches_under(os.path.join(folder, part), rest, signatures)
        return
    signatures.setdefault(folder, signature(folder))
    try:
        names = [name for name in os.listdir(folder) if _matches(name, part)]
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield folder  # The scanner fails on it too, and says so.
        return
    children = [os.path.join(folder, name) for name in names]
    children = newest_first(list(filter(os.path.isdir, children)), signatures)
    if part == _ANY_DEPTH:
        yield from _matches_under(folder, rest, signatures)
        children, rest = [child for child in children if not os.path.islink(child)], parts
    for child in children:
        yield from _matches_under(child, rest, signatures)


def _matches(name: str, part: str) -> bool:
    """Return whether a name fits one part of a glob. As in a shell, a wildcard skips hidden names."""
    if name == part:
        return True
    if name in SKIPPED_FOLDERS or (name.startswith(".") and not part.startswith(".")):
        return False
    return fnmatchcase(name, part)
