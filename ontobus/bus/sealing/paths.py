"""Where a path really leads."""

import os
from pathlib import Path

_MOST_LINKS = 40


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def route(path: str | Path) -> list[Path]:
    """Each symlink that the path goes through, then where it ends. None of them need exist.

    Whoever can change one of these can make the path lead elsewhere.
    """
    links: list[Path] = []
    here, ahead = "/", str(Path(path).absolute())
    while ahead:
        name, _, ahead = ahead.partition("/")
        step = os.path.normpath(os.path.join(here, name))
        if len(links) < _MOST_LINKS and os.path.islink(step):
            links.append(Path(step))
            target = os.readlink(step)
            ahead = f"{target}/{ahead}"
            if os.path.isabs(target):
                here = "/"
        else:
            here = step
    return [*links, Path(here)]


def children(folder: Path) -> list[Path]:
    """A folder's entries, or none if it can't be listed."""
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def overlaps(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
