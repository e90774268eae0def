"""File notifications on any system, from watchdog."""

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
    """Calls `wake` for each change to one file."""

    def __init__(self, file: Path, wake: Callable[[], None]) -> None:
        self._file = str(file)
        self._wake = wake

    def dispatch(self, event: FileSystemEvent) -> None:
        if self._file in (event.src_path, event.dest_path):
            self._wake()


@contextmanager
def notified(file: Path, wake: Callable[[], None]) -> Iterator[None]:
    """Call `wake` when the file is written or replaced. Raises OSError if its folder can't be watched."""
    observer, process = Observer(), os.getpid()
    changes: list[type[FileSystemEvent]] = [FileModifiedEvent, FileCreatedEvent, FileMovedEvent]
    observer.schedule(_Waker(file, wake), str(file.parent), event_filter=changes)
    observer.start()
    try:
        yield
    finally:
        # A forked child shares the watch with its parent, and must leave it in place.
        if process == os.getpid():
            observer.stop()
            observer.join()
