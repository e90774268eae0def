"""The files beside the log that tell git how to merge it, and to leave out its backups."""

from fnmatch import fnmatchcase
from pathlib import Path

from ontobus.support.files import replace_file

ATTRIBUTES_NAME = ".gitattributes"
IGNORE_NAME = ".gitignore"
_MERGED = ("graph.jsonl", "audit.jsonl")
_IGNORED = ("graph.rejected", "graph.jsonl.*.bak")


def declare_union_merge(folder: Path) -> Path | None:
    """Add the lines that are missing, and return the file if any were. What it says of merging stays."""
    file = folder / ATTRIBUTES_NAME
    decided = [words[0] for words in _lines_of(file) if any("merge" in word for word in words[1:])]
    return _append(file, [f"{name} merge=union" for name in _unmatched(_MERGED, decided)])


def declare_ignored(folder: Path) -> Path | None:
    """As `declare_union_merge`, for what doesn't belong in git. A line that keeps one with `!` stays."""
    file = folder / IGNORE_NAME
    decided = [words[0].removeprefix("!") for words in _lines_of(file) if words]
    return _append(file, _unmatched(_IGNORED, decided))


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


def _lines_of(file: Path) -> list[list[str]]:
    return [line.split() for line in _content(file).decode("utf-8-sig", "replace").splitlines()]


def _unmatched(names: tuple[str, ...], patterns: list[str]) -> list[str]:
    return [name for name in names if not any(fnmatchcase(name, one.lstrip("/")) for one in patterns)]


def _append(file: Path, lines: list[str]) -> Path | None:
    if not lines:
        return None
    content = _content(file)
    if content and not content.endswith(b"\n"):
        content += b"\n"
    replace_file(file, content + "".join(f"{line}\n" for line in lines).encode())
    return file
