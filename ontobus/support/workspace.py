"""Finding a workspace, and where its files are."""

import os
from pathlib import Path

from ontobus.support.errors import InvalidInput

POLICY_NAME = "ontobus.yaml"
DATA_FOLDER = "memory/ontology"
FORWARDING_FILE = "memory/ontology.workspace"
"""Marks a folder whose graph `adopt` has imported, and holds the way from there to that workspace."""
NO_CURRENT_FOLDER = "the current folder no longer exists"
_LOG_NAME = "graph.jsonl"
_SCHEMA_NAME = "schema.yaml"


class Workspace:
    """The paths of a workspace's files. Making one touches nothing; `log` and `schema` may name others."""

    def __init__(self, root: Path, *, log: Path | None = None, schema: Path | None = None) -> None:
        self.root = root
        self._inside = os.path.join(root, "")
        self.policy = root / POLICY_NAME
        self.lock = root / "ontobus.lock"
        self.data = root / DATA_FOLDER
        self.log = log or self.data / _LOG_NAME
        self.schema = schema or self.data / _SCHEMA_NAME
        self.trail = self.data / "audit.jsonl"
        self.derived = self.data / ".ontobus"
        """Indexes and caches. Anyone may delete it at any time, so locks live apart."""
        self.locks = self.data / ".locks"

    @classmethod
    def at(cls, folder: Path) -> "Workspace":
        """The workspace in a folder. For `memory` or `memory/ontology` of another, that is the one above."""
        if not _is_workspace(folder):
            for root in folder.parents[:2]:
                if (root / DATA_FOLDER).is_dir() and (root / DATA_FOLDER).is_relative_to(folder):
                    return cls(root)
        return cls(folder)

    @classmethod
    def find(cls, named: str | os.PathLike[str] | None = None, *, start: Path | None = None) -> "Workspace":
        """The named one, else ONTOBUS_WORKSPACE, else the nearest above `start` or the current folder."""
        named = named or os.environ.get("ONTOBUS_WORKSPACE")
        if named:
            root = Path(os.path.realpath(os.path.expanduser(named)))
            if not root.is_dir():
                raise InvalidInput(
                    f"the workspace {named} is not a folder",
                    fix="check the path, or make it with `ontobus init`",
                )
            return cls.at(root)
        try:
            here = Path.cwd()
        except OSError:
            raise InvalidInput(NO_CURRENT_FOLDER, fix="name a workspace") from None
        for first in filter(None, (start, here)):
            for folder in (first, *first.parents):
                if _is_workspace(folder):
                    return cls(folder)
        return cls(_forwarded_from(start or here) or here)

    @property
    def has_usual_log(self) -> bool:
        """Whether `log` is the workspace's own, and no other file that was named in its place."""
        return self.log == self.data / _LOG_NAME

    @property
    def has_usual_schema(self) -> bool:
        return self.schema == self.data / _SCHEMA_NAME

    def exists(self) -> bool:
        return _is_workspace(self.root)

    def shown(self, path: str | Path) -> str:
        """A path as messages give it: from the root, where it lies inside."""
        return str(path).removeprefix(self._inside)


def _forwarded_from(folder: Path) -> Path | None:
    """The workspace that has taken over the folder's graph, if it is still there."""
    try:
        way = os.fsdecode((folder / FORWARDING_FILE).read_bytes().rstrip(b"\r\n"))
        root = Path(os.path.realpath(folder / way))
    except (OSError, ValueError):
        return None
    return root if _is_workspace(root) else None


def _is_workspace(folder: Path) -> bool:
    if os.path.lexists(folder / POLICY_NAME):
        return True
    # A link that `adopt` left for scripts leads to another folder's graph, whose policy must hold.
    data = folder / DATA_FOLDER
    return os.path.isdir(data) and not (os.path.islink(data) and os.path.lexists(folder / FORWARDING_FILE))
