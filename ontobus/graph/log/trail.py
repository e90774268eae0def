"""audit.jsonl: refusals, and each skill's first use of a type each day."""

import json
import zlib
from contextlib import suppress

from ontobus.graph.model import now
from ontobus.graph.store import Use
from ontobus.graph.trail import combined, merged, thinned
from ontobus.support.cache import read_cache, write_cache
from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import replace_file
from ontobus.support.jsontext import Json, compact
from ontobus.support.locks import FileLock
from ontobus.support.workspace import Workspace

_FORMAT_VERSION = 1
_MOST_BYTES = 4 << 20
_MOST_REMEMBERED = 1000


class FileTrail:
    """The audit trail of the file store."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def record(self, use: Use) -> None:
        time = now()
        # A cache tells a fresh process what is in the trail already. Losing it only repeats a line.
        name = f"used-{zlib.crc32(compact(use.skill).encode()):08x}"
        with suppress(OSError, StoreUnavailable):
            if use.outcome == "refused":
                self._append(use, time)
                return
            seen = read_cache(self._workspace, name)
            if not isinstance(seen, list) or seen[:1] != [time[:10]] or not self._workspace.trail.exists():
                seen = [time[:10]]
            if list(use) not in seen:
                self._append(use, time)
                write_cache(self._workspace, name, [seen[0], *seen[1:][-_MOST_REMEMBERED:], use])

    def entries(self) -> list[Json]:
        try:
            with open(self._workspace.trail, "rb") as file:
                # Times are in microseconds, so a line that stands twice was repeated by a merge.
                lines = dict.fromkeys(file.read().splitlines())
                return merged(filter(None, map(_entry, lines)), by_day=True)
        except FileNotFoundError:
            return []

    def merge(self, entries: list[Json]) -> None:
        self._workspace.data.mkdir(parents=True, exist_ok=True)
        with FileLock(self._workspace.locks / "audit"):
            # If that is too much, the next append thins it.
            replace_file(self._workspace.trail, map(_line, combined(self.entries(), entries)))

    def _append(self, use: Use, time: str) -> None:
        if self._workspace.exists():
            self._workspace.data.mkdir(parents=True, exist_ok=True)
        with FileLock(self._workspace.locks / "audit"):
            with open(self._workspace.trail, "a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                gap = b"" if file.read(1) in (b"", b"\n") else b"\n"
                file.write(gap + _line({**use._asdict(), "time": time, "count": 1}))
                size = file.tell()
            if size > _MOST_BYTES:
                replace_file(self._workspace.trail, _fitting(thinned(self.entries())))


def _fitting(entries: list[Json]) -> list[bytes]:
    """The first entries that fill half the file, in order of time."""
    lines, size = [], 0
    for entry in entries:
        line = _line(entry)
        size += len(line)
        if size > _MOST_BYTES // 2:
            break
        lines.append((entry["time"], line))
    return [line for _, line in sorted(lines)]


def _line(entry: Json) -> bytes:
    fields = {name: entry[name] for name in ("time", *Use._fields, "count") if entry[name] is not None}
    return compact({"v": _FORMAT_VERSION, **fields}).encode() + b"\n"


def _entry(line: bytes) -> Json | None:
    """The entry on a line, or None if the line was torn or mangled."""
    with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        stored = json.loads(line)
        entry = {name: stored.get(name) for name in Use._fields}
        if entry["outcome"] and all(value is None or isinstance(value, str) for value in entry.values()):
            time = stored["time"].strip()
            return entry | {"day": time[:10], "time": time, "count": int(stored.get("count", 1))}
    return None
