"""Pausing Python's collector of cycles, for work that makes many objects and no cycles."""

import gc


class CollectorPause:
    """A context within which the collector doesn't run. It would only scan the same objects again and again.

    The pause is the whole process's, so it is for short work. A program that turned it off keeps it off.
    """

    def __enter__(self) -> None:
        self._was_running = gc.isenabled()
        if self._was_running:
            gc.disable()

    def __exit__(self, *error: object) -> None:
        if self._was_running:
            gc.enable()
