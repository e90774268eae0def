"""The dispatcher's end of a worker: feeding it, answering its reads, and killing it when it is late."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, get_args

from ontobus.bus.api.transaction import Staged
from ontobus.bus.api.verdicts import LONGEST_RETRY_SECONDS
from ontobus.bus.dispatch.jobs import LONGEST_TEXT, Failure, FailureKind, Job, Result, Unloadable
from ontobus.bus.session.channel import Channel, ChannelBroken
from ontobus.bus.session.protocol import SESSION_CALLS
from ontobus.bus.session.remote import answer
from ontobus.contracts.contract import Subscription
from ontobus.graph.store import Store
from ontobus.rules.values import is_number
from ontobus.support.errors import StoreUnavailable
from ontobus.support.jsontext import Json

STARTUP_SECONDS = 60.0
_LEAVING_SECONDS = 10.0
_GATHERING_SECONDS = 0.001
"""Results that come this close together share one sync."""
_RESULTS_A_SYNC = 125
"""Fewer than a batch, so that we commit while the worker works."""
_LOOKS_AT_THE_LOCK = 10
"""How often, within its time limit, a silent handler is checked for waiting on another writer."""
_HANDLER_CALLS = frozenset(name for name, effect in SESSION_CALLS.items() if effect == "read")
"""A handler's writes are staged, and committed with its acknowledgement. A wait would stall delivery."""


class WorkerProcess:
    """A running process in which one skill's handlers are called, one at a time.

    `reads` answers their reads. `kill` ends the process with its children, and gives its status.
    """

    def __init__(self, channel: Channel, reads: object, store: Store, kill: Callable[[], int | None]) -> None:
        self._channel = channel
        self._reads = reads
        self._store = store
        self._kill = kill
        self._is_closed = False
        self._status: int | None = None

    def load(self, subscriptions: Sequence[Subscription], place: Json) -> None:
        """Have it move to its `place` and load these handlers. Raises Unloadable, and is then closed."""
        seconds = max(STARTUP_SECONDS, *(one.timeout for one in subscriptions))
        try:
            self._channel.send({"load": [one.command for one in subscriptions], **place}, timeout=seconds)
            self._await(seconds, lambda: None)
        except (ChannelBroken, TimeoutError) as error:
            self.close()
            how = f"took over {seconds:g} s"
            if isinstance(error, ChannelBroken):
                how = f"ended the worker with status {self._status}"
            raise Unloadable(f"loading the handlers {how}", fix="do such work inside a handler") from None
        except BaseException:
            self.close()
            raise

    def is_ready(self) -> bool:
        """Whether it is alive and silent, as it should be between batches."""
        with suppress(ChannelBroken):
            return not self._is_closed and self._channel.receive(0) is None
        return False

    def ask_to_leave(self) -> bool:
        """Have it end as a program does. False if it stays for what a handler left running; else close it."""
        with suppress(ChannelBroken):
            if self.is_ready():
                self._channel.send({"leave": True}, timeout=_LEAVING_SECONDS)
                return self._channel.receive(_LEAVING_SECONDS) != {"background": True}
        return True

    def deliver(self, jobs: list[Job], settle: Callable[[list[Result]], None]) -> None:
        """Hand over the jobs, and `settle` the results of as many as the worker gets through."""
        results: list[Result] = []

        def flush() -> None:
            ready, results[:] = results[:], []
            if ready:
                settle(ready)

        current = None
        try:
            batch = [[job.route.subscription.command, job.event] for job in jobs]
            self._channel.send({"deliver": batch}, timeout=STARTUP_SECONDS)
            for current in jobs:
                message, seconds = self._await(current.route.subscription.timeout, flush)
                if "idle" in message and current is not jobs[0]:
                    return
                results.append(Result(current, _outcome(message), seconds))
                if len(results) == _RESULTS_A_SYNC:
                    flush()
            current = None
            if "idle" not in self._await(STARTUP_SECONDS, flush)[0]:
                raise ChannelBroken("it sent more results than events")
        except (ChannelBroken, TimeoutError) as error:
            self.close()
            if current:
                results.append(Result(current, self._failure(current, error)))
        except Unloadable:
            self.close()
            raise
        except BaseException:
            # The worker is ahead of us by an unknown number of events.
            self.close()
            results.clear()
            raise
        finally:
            flush()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._status = self._kill()
            self._channel.close()

    def _await(self, seconds: float, flush: Callable[[], None]) -> tuple[Json, float]:
        """The worker's next message that is not a read, and how long it took.

        Time that we spend committing, or that anyone spends waiting for the store, is not the worker's.
        """
        message = self._channel.receive(_GATHERING_SECONDS)
        if message is None or "call" in message:
            # A handler that reads must see what the earlier ones wrote.
            flush()
        started = time.monotonic()
        while message is None or "call" in message:
            left = started + seconds - time.monotonic()
            if left <= 0:
                raise TimeoutError
            started += self._answer(message, seconds) if message else 0
            message = self._channel.receive(min(left, seconds / _LOOKS_AT_THE_LOCK))
            if message is None:
                started += self._wait_for_the_store()
        if "unloadable" in message:
            raise _unloadable(message["unloadable"])
        return message, time.monotonic() - started

    def _answer(self, read: Json, seconds: float) -> float:
        """Answer a read, and return how long we waited meanwhile."""
        began, worked = time.monotonic(), time.thread_time()
        reply = answer(self._reads, read, _HANDLER_CALLS)
        waited = (time.monotonic() - began) - (time.thread_time() - worked)
        self._channel.send(reply, timeout=seconds)
        return max(waited, 0)

    def _wait_for_the_store(self) -> float:
        """How long another writer keeps the lock from now. A handler's own connection would wait as long."""
        began = time.monotonic()
        try:
            self._store.write(lambda view: ([], None))
        except StoreUnavailable:
            # The handler itself may be the one that never lets go.
            return 0
        return time.monotonic() - began

    def _failure(self, job: Job, error: Exception) -> Failure:
        if isinstance(error, TimeoutError):
            return Failure("Timeout", f"stopped after {job.route.subscription.timeout:g} s")
        return Failure("WorkerDied", f"{error} (status {self._status})")


def _outcome(message: Json) -> Staged | Failure:
    """What a worker's message says of a job. Nothing in it is trusted, and the commit checks the plan."""
    staged = message.get("staged")
    if isinstance(staged, dict):
        return Staged(
            plan=staged.get("plan"), expect=staged.get("expect", {}), claims=staged.get("claims", [])
        )
    match message.get("failed"):
        case [str(name), str(text), kind, after] if kind in get_args(FailureKind) and _is_wait(after):
            name = name if name.isidentifier() and len(name) <= 60 else "Exception"
            return Failure(name, text[:LONGEST_TEXT], kind, after)
    raise ChannelBroken("it sent something other than a result")


def _is_wait(seconds: Any) -> bool:
    return is_number(seconds) and 0 <= seconds <= LONGEST_RETRY_SECONDS


def _unloadable(said: Any) -> Unloadable:
    match said:
        case [str(message), str() | None as path, int() | None as line, str(fix)]:
            return Unloadable(message[:LONGEST_TEXT], path=path, line=line, fix=fix[:LONGEST_TEXT])
    return Unloadable("the handler can't be loaded")
