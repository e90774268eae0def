"""Waiting for a lock whose holder may have long work to do.

The holder's work calls `made_progress` as it goes, which leaves a new sign about once a second. A waiter that
sees the sign change says why it waits, and goes on waiting. No thread of its own gives the signs, so a holder
that is stuck or stopped gives none.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ontobus.support.errors import StoreUnavailable
from ontobus.support.progress import Done

T = TypeVar("T")
Post = Callable[[str], None]
"""Puts a sign where the waiters for one lock can read it."""

LOGGER = "ontobus.waiting"
_DEFAULT_PATIENCE = 60.0
_SECONDS_BETWEEN_SIGNS = 1.0
_SECONDS_BETWEEN_NOTICES = 10.0


def lock_patience() -> float:
    """How many seconds to wait for a lock."""
    limit = _set_limit()
    return _DEFAULT_PATIENCE if limit is None else limit


def _set_limit() -> float | None:
    try:
        return float(os.environ["ONTOBUS_LOCK_TIMEOUT"])
    except (KeyError, ValueError):
        return None


def tell_why(reason: str) -> None:
    """Say why a call takes long. Where logging is not set up, that goes to stderr."""
    import logging

    logging.getLogger(LOGGER).warning(reason)


class Wait:
    """One wait for a lock. Each method takes the seconds that it has lasted.

    Patience counts from the holder's last sign of progress. ONTOBUS_LOCK_TIMEOUT instead limits the whole
    wait, since whoever sets it counts on an answer by then.
    """

    def __init__(self, lock: str) -> None:
        self._lock = lock
        self._sign = ""
        self._activity = ""
        self._progress_at = 0.0
        self._next_notice = 0.0

    def seconds_left(self, waited: float) -> float:
        limit = _set_limit()
        if limit is None:
            limit = self._progress_at + _DEFAULT_PATIENCE
        return limit - waited

    def see(self, sign: str, waited: float) -> None:
        """Take note of the holder's present sign."""
        if not sign or sign == self._sign:
            return
        self._sign, self._progress_at = sign, waited
        self._activity = "".join(filter(str.isprintable, sign.partition(" ")[2])).strip()
        if waited >= self._next_notice:
            self._next_notice = waited + _SECONDS_BETWEEN_NOTICES
            tell_why(f"waiting for {self._lock}: {self._activity}")

    def failure(self) -> StoreUnavailable:
        message = f"another process has held {self._lock} for over {lock_patience():g} s"
        fix = "try again, end that process, or raise ONTOBUS_LOCK_TIMEOUT"
        if self._activity and _set_limit() is None:
            message += f" with no progress; last, {self._activity}"
        elif self._activity:
            message += f"; {self._activity}"
            fix = "try again, or unset ONTOBUS_LOCK_TIMEOUT to wait for as long as that makes progress"
        return StoreUnavailable(message, fix=fix)


class _Holder(threading.local):
    """The locks that this thread holds, and what it is doing."""

    def __init__(self) -> None:
        self.posts: list[Post] = []
        self.tasks: list[str] = []
        self.next_sign = 0.0
        self.signs = 0


_holder = _Holder()


def show_progress(post: Post) -> list[Post]:
    """Have this thread's progress posted, until `post` is removed from the list that this returns."""
    posts = _holder.posts
    if not posts:
        _holder.next_sign = time.monotonic() + _SECONDS_BETWEEN_SIGNS
    posts.append(post)
    return posts


def made_progress() -> None:
    """Note one step of work. It costs next to nothing, unless a sign is due."""
    if not _holder.posts or time.monotonic() < _holder.next_sign:
        return
    _holder.next_sign = time.monotonic() + _SECONDS_BETWEEN_SIGNS
    _holder.signs += 1
    sign = f"{_holder.signs} process {os.getpid()} is {', '.join(_holder.tasks) or 'writing'}"
    for post in _holder.posts:
        post(sign)


def progressing(items: Iterable[T]) -> Iterator[T]:
    """The items, each of which counts as a step of work."""
    for item in items:
        made_progress()
        yield item


@contextmanager
def working_on(task: str, total: int = 1) -> Iterator[Done]:
    """Name this thread's work in its signs. Yields a function to call with how much of `total` is done."""
    tasks = _holder.tasks
    place = len(tasks)

    def done(amount: int) -> None:
        tasks[place] = f"{task} ({100 * amount // max(total, 1)}%)"

    try:
        tasks.append(task)
        yield done
    finally:
        del tasks[place:]
