"""The logs that compactions have replaced. Each is gzipped JSON lines, in canonical form and with ids."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ontobus.graph.records import Record, encode, provenance
from ontobus.graph.store import Archives
from ontobus.support.errors import StoreUnavailable
from ontobus.support.waiting import progressing

if TYPE_CHECKING:
    from ontobus.graph.revision import Revision

_COMPRESSION_LEVEL = 6


def packed(records: Iterable[Record]) -> bytes:
    content = io.BytesIO()
    with gzip.GzipFile(fileobj=content, mode="wb", compresslevel=_COMPRESSION_LEVEL, mtime=0) as file:
        file.writelines(f"{encode(record)}\n".encode() for record in records)
    return content.getvalue()


def archived(archives: Archives, name: str) -> Iterator[Record]:
    """An archive's records. Raises StoreUnavailable if it is damaged."""
    content = archives.read(name)
    try:
        with gzip.open(io.BytesIO(content)) as file:
            yield from map(json.loads, progressing(file))
    except (OSError, EOFError, ValueError, zlib.error):
        raise StoreUnavailable(
            f"the archive {archives.place_of(name)} is damaged", fix="restore it from a backup, or delete it"
        ) from None


def has_archived(archives: Archives, record: Record) -> bool:
    """Whether an archive has a record with this one's id."""
    ids = (provenance(one)["id"] for name in archives.names() for one in archived(archives, name))
    return provenance(record)["id"] in ids


def count_concerned(archives: Archives, revision: "Revision") -> dict[str, int]:
    """By name, how many records a revision concerns in each archive that has any."""
    counts = {name: sum(map(revision.concerns, archived(archives, name))) for name in archives.names()}
    return {name: count for name, count in counts.items() if count}


def revised(archives: Archives, name: str, revision: "Revision") -> bytes:
    return packed(revision.applied_to(archived(archives, name)))
