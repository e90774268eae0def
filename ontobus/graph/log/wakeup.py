"""File notifications for the log. They only hurry a reader, who must poll as well."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from watchdog.events import (
    FileCreatedEvent,
    FileModifiedEvent,
    FileMovedEvent,
    FileSystemEvent,
    FileSystemEventHandler,
)
from watchdog.observers import Observer


class _Waker(FileSystemEventHandler):
    """Calls `wake` for each change to the log."""

    def __init__(self, log: Path, wake: Callable[[], None]) -> None:
        self._log = str(log)
        self._wake = wake

    def dispatch(self, event: FileSystemEvent) -> None:
        if self._log in (event.src_path, event.dest_path):
            self._wake()


@contextmanager
def watching(log: Path, wake: Callable[[], None]) -> Iterator[bool]:
    """Call `wake` when the log changes. Yields False if its folder is missing, or inotify is at its limit."""
    observer, process = Observer(), os.getpid()
    try:
        # The folder, since git and editors replace the file. Not opens and closes, or readers would wake
        # each other.
        changes: list[type[FileSystemEvent]] = [FileModifiedEvent, FileCreatedEvent, FileMovedEvent]
        observer.schedule(_Waker(log, wake), str(log.parent), event_filter=changes)
        observer.start()
    except OSError:
        is_watching = False
    else:
        is_watching = True
    try:
        yield is_watching
    finally:
        # A forked child shares the watch with its parent, and must leave it in place.
        if is_watching and process == os.getpid():
            observer.stop()
            observer.join()
