"""File notifications for the log. They only hurry a reader, who must poll as well.

The folder is watched, since git and editors replace the file. Opens and closes are not, or readers would wake
each other.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

if sys.platform == "linux":
    from ontobus.graph.log.inotify import notified
else:
    from ontobus.graph.log.observer import notified


@contextmanager
def watching(log: Path, wake: Callable[[], None]) -> Iterator[bool]:
    """Call `wake` when the log changes. Yields False if its folder is missing, or inotify is at its limit."""
    with ExitStack() as cleanup:
        try:
            cleanup.enter_context(notified(log, wake))
        except OSError:
            is_watching = False
        else:
            is_watching = True
        yield is_watching
