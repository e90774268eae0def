"""Whether a handler has left something running in its worker, which ending the worker would cut short."""

import os
import threading
from contextlib import suppress


def has_background_work() -> bool:
    return any(map(_is_at_work, threading.enumerate())) or _has_other_processes()


def _is_at_work(thread: threading.Thread) -> bool:
    """Whether it is one that Python would wait for at its exit. Those of asyncio's pool only stand by."""
    is_helper = thread.daemon or thread.name.startswith("asyncio_")
    return not is_helper and thread is not threading.main_thread()


def _has_other_processes() -> bool:
    """Whether a child of this worker, or another member of its process group, is running."""
    import psutil

    worker = os.getpid()
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            is_ours = os.getpgid(process.pid) == worker or process.ppid() == worker
            if is_ours and process.pid != worker and process.status() != psutil.STATUS_ZOMBIE:
                return True
    return False
