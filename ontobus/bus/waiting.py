"""Waiting for a store to change."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack

from ontobus.graph.store import Store

POLL_SECONDS = 1.0
"""Network and container mounts send no notifications, so whoever waits also looks this often."""


class Changes:
    """Wakes any number of threads from one subscription to the store, made when it is first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiters: set[threading.Event] = set()
        self._subscription: ExitStack | None = None
        self._is_notified = False
        self._setting_up = threading.Lock()

    def subscribe(self) -> bool:
        """False if no notifications will come, so that only polling notices a change."""
        with self._setting_up:
            if self._subscription is None:
                self._subscription = ExitStack()
                self._is_notified = self._subscription.enter_context(self._store.on_change(self.wake))
            return self._is_notified

    def waiter(self) -> threading.Event:
        """An event that every change sets, until it is given to `dismiss`."""
        waiter = threading.Event()
        self._waiters.add(waiter)
        return waiter

    def dismiss(self, waiter: threading.Event) -> None:
        self._waiters.discard(waiter)

    def wake(self) -> None:
        for waiter in list(self._waiters):
            waiter.set()

    def wakings(self, seconds: float) -> Iterator[None]:
        """Yields at once, and again whenever the store may have changed, until the time is up."""
        deadline = time.monotonic() + seconds
        if self._subscription is None or not seconds:
            yield
            if not seconds:
                return
            self.subscribe()
        waiter = self.waiter()
        try:
            while True:
                waiter.clear()
                yield
                if (left := deadline - time.monotonic()) <= 0:
                    return
                waiter.wait(min(left, POLL_SECONDS))
        finally:
            self.dismiss(waiter)

    def close(self) -> None:
        with self._setting_up:
            if self._subscription is not None:
                self._subscription.close()
            self._subscription = None
