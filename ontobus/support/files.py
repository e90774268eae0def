"""Reading files as people save them, noticing when they change, and replacing them safely."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISGID
from typing import BinaryIO

from ontobus.support import limits
from ontobus.support.decoding import file_text
from ontobus.support.errors import InvalidInput

Signature = list[int] | None
"""Equal signatures mean an unchanged file. None is a missing one. A list, so that it survives JSON."""

_LATECOMER_LOOKS = 10
_LATECOMER_PAUSE_SECONDS = 0.005
_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.ENOSYS)
_CLOCK_TICK_NS = 20_000_000
_COARSE_CLOCK_TICK_NS = 2_000_000_000


def size_in_words(size: int) -> str:
    return f"{size >> 20} MiB" if size >= 1 << 20 else f"{size >> 10} KiB"


def read_text(path: str | Path, *, limit: int = limits.SETTINGS_BYTES, shown: str | None = None) -> str:
    """Return a file's text, with `\\n` line ends. `shown` is what errors call the file."""
    shown = shown or str(path)
    return file_text(read_bytes(path, limit=limit, shown=shown), shown)


def text_if_any(path: Path, shown: str) -> str:
    """Return the text of a settings file, or nothing if there is no such file."""
    return read_text(path, shown=shown) if os.path.lexists(path) else ""


def read_bytes(path: str | Path, *, limit: int, shown: str) -> bytes:
    """Return a file's content. Raises InvalidInput if it can't be read, or is longer than `limit`."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"can't read {shown}: {error.strerror}") from None
    if len(data) > limit:
        raise InvalidInput(f"{shown} is over the size limit of {size_in_words(limit)}")
    return data


def stat_signature(stat: os.stat_result) -> list[int]:
    return [stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


def is_settled(stat: os.stat_result) -> bool:
    """Return whether another edit would get another time. File clocks can't tell close edits apart."""
    tick = _CLOCK_TICK_NS if stat.st_ctime_ns % 1_000_000_000 else _COARSE_CLOCK_TICK_NS
    # On Windows `st_ctime` is when the file was made, so only `st_mtime` shows an edit.
    now = time.time_ns()
    return abs(now - stat.st_ctime_ns) > tick and abs(now - stat.st_mtime_ns) > tick


def signature(path: str | Path) -> Signature:
    """Return a file's signature; take it before reading. That of one just changed equals no other."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat_signature(stat) if is_settled(stat) else [time.time_ns()]


def sync_file(descriptor: int, *, data_only: bool = False) -> None:
    """Make what was written to a file durable. With `data_only`, its mode and times may follow later."""
    if sys.platform == "darwin":
        import fcntl

        # A plain fsync on macOS leaves the data in the drive's cache, but is all that SMB and others have.
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            os.fsync(descriptor)
    elif data_only and hasattr(os, "fdatasync"):
        os.fdatasync(descriptor)
    else:
        os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a new or renamed file's name durable, where the file system can sync a folder."""
    if os.name == "nt":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync_file(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


def replace_file(
    path: Path,
    content: bytes | Iterable[bytes],
    *,
    durable: bool = True,
    like: Path | None = None,
    let_go: Callable[[], None] | None = None,
    growing: BinaryIO | None = None,
) -> None:
    """Replace a file whole or not at all, keeping any symlink to it, and its mode and owner or `like`'s.

    `let_go` closes the caller's own hold on the file, where the system won't replace one that is open.
    `growing` is that hold, if others append to the file: what is still unread there is carried over.
    """
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            copy_permissions(like or path, draft)
            file.writelines([content] if isinstance(content, bytes) else content)
            if durable:
                file.flush()
                sync_file(file.fileno())
        _carry_over(growing, draft)
        try:
            os.replace(draft, path)
        except PermissionError:
            if let_go is None:
                raise
            let_go()
            os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    # On both sides of the swap, and never across a sync, so that appended lines stay in their order.
    _carry_over(growing, path)
    if durable:
        sync_folder(path.parent)
    _carry_over(growing, path)
    # A program that opened the old file just before the swap may not have had its turn to write yet.
    for _ in range(_LATECOMER_LOOKS if growing else 0):
        time.sleep(_LATECOMER_PAUSE_SECONDS)
        _carry_over(growing, path)


def _carry_over(old: BinaryIO | None, path: Path) -> None:
    if old and not old.closed and (appended := old.read()):
        with open(path, "ab") as file:
            file.write(appended)


def drafts_of(path: Path) -> list[Path]:
    """What `replace_file` left when it was killed, of this file and of those whose names begin with its."""
    beside = path.parent.glob(".*.tmp")
    return [draft for draft in beside if draft.name.startswith(f".{path.name}.")]


def copy_permissions(source: Path, target: Path, *, mask: int = 0o777) -> None:
    """Copy the mode and owner, as far as we may: what is derived from a file should be as private."""
    with suppress(OSError):
        stat = source.stat()
        if hasattr(os, "chown"):
            # Only root can give a file away, but whoever shares the workspace can keep it in the group.
            for owner in (stat.st_uid, -1):
                with suppress(OSError):
                    os.chown(target, owner, stat.st_gid)
                    break
        target.chmod(stat.st_mode & mask)


def make_unversioned_folder(folder: Path) -> None:
    """Make a folder that git ignores. Its parent must exist: reading never creates a workspace."""
    ignore = folder / ".gitignore"
    # A full disk may have left the file empty.
    if ignore.exists() and ignore.stat().st_size:
        return
    with suppress(FileExistsError):
        folder.mkdir()
        copy_permissions(folder.parent, folder, mask=0o777 | S_ISGID)
    try:
        ignore.write_text("*\n")
    except PermissionError:
        # Another user's empty file is no reason to stop working.
        if not ignore.exists():
            raise
