"""The dispatcher's end of a worker: starting it, feeding it, and killing it when it is late."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ontobus.bus.api.transaction import Staged
from ontobus.bus.dispatch.jobs import Failure, Job, Result
from ontobus.bus.sealing.sandbox import sealed
from ontobus.bus.sealing.served import ServedSession
from ontobus.bus.session.channel import Channel, ChannelBroken, SealedChannel
from ontobus.bus.session.local import LocalSession
from ontobus.bus.session.protocol import SESSION_CALLS
from ontobus.bus.session.remote import answer
from ontobus.registry.access import Access
from ontobus.registry.access.environment import skill_environment
from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import signature
from ontobus.support.jsontext import Json

_STARTUP_SECONDS = 60.0
_GATHERING_SECONDS = 0.001
"""Results that come this close together share one sync."""
_RESULTS_A_SYNC = 50
"""Fewer than a batch, so that we commit while the worker works."""
_HANDLER_CALLS = frozenset(name for name, effect in SESSION_CALLS.items() if effect == "read")
"""A handler's writes are staged, and committed with its acknowledgement. A wait would stall delivery."""
_STDERR = 2


def fingerprint(access: Access) -> object:
    """What a worker was started with. When this changes, its code or confinement is out of date."""
    assert access.path is not None
    handlers = [one.handler for one in (access.contract and access.contract.subscribes) or () if one.handler]
    return (
        access.path,
        access.seal,
        [signature(access.path.parent / name.rpartition(":")[0]) for name in handlers],
    )


class WorkerProcess:
    """A running process in which one skill's handlers are called, sealed if the policy says so."""

    def __init__(self, session: LocalSession, access: Access) -> None:
        assert access.path is not None
        self.fingerprint = fingerprint(access)
        self._session = session
        self._reads = ServedSession(session) if access.seal else session
        ours, theirs = socket.socketpair()
        self._channel = SealedChannel(ours) if access.seal else Channel(ours)
        with ExitStack() as cleanup, theirs:
            cleanup.callback(self._channel.close)
            self._process = cleanup.enter_context(_started(session, access, theirs.fileno()))
            self._cleanup = cleanup.pop_all()
        with suppress(ChannelBroken):
            if self._channel.receive(_STARTUP_SECONDS):
                return
        self.close()
        raise StoreUnavailable(f"the worker for {access.skill} did not start")

    def serves(self, session: LocalSession) -> bool:
        """Whether the process is alive, and its reads are answered by this session."""
        return session is self._session and self._process.poll() is None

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
            self._channel.send({"deliver": batch}, timeout=_STARTUP_SECONDS)
            for current in jobs:
                message = self._await(current.route.subscription.timeout, flush)
                if "idle" in message and current is not jobs[0]:
                    return
                results.append((current, _outcome(message)))
                if len(results) == _RESULTS_A_SYNC:
                    flush()
            current = None
            if "idle" not in self._await(_STARTUP_SECONDS, flush):
                raise ChannelBroken("it sent more results than events")
        except (ChannelBroken, TimeoutError) as error:
            self.close()
            if current:
                results.append((current, self._failure(current, error)))
        except BaseException:
            # The worker is ahead of us by an unknown number of events.
            self.close()
            results.clear()
            raise
        finally:
            flush()

    def close(self) -> None:
        self._cleanup.close()

    def _await(self, seconds: float, flush: Callable[[], None]) -> Json:
        """The worker's next message that is not a read. Time that we spend committing is not its fault."""
        message = self._channel.receive(_GATHERING_SECONDS)
        if message is not None and "call" not in message:
            return message
        # A handler that reads must see what the earlier ones wrote.
        flush()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            message = message or self._channel.receive(deadline - time.monotonic())
            if message is None:
                break
            if "call" not in message:
                return message
            self._channel.send(answer(self._reads, message, _HANDLER_CALLS), timeout=seconds)
            message = None
        raise TimeoutError

    def _failure(self, job: Job, error: Exception) -> Failure:
        if isinstance(error, TimeoutError):
            return Failure("Timeout", f"stopped after {job.route.subscription.timeout:g} s")
        return Failure("WorkerDied", f"{error} (status {self._process.returncode})")


@contextmanager
def _started(session: LocalSession, access: Access, channel: int) -> Iterator["subprocess.Popen[Any]"]:
    """Start a worker that talks on the descriptor `channel`. Leaving the block kills it and its children."""
    assert access.path is not None
    command = [sys.executable, "-P", "-m", "ontobus.bus.dispatch.worker", str(channel)]
    # What a handler prints must not mix with the watcher's own lines.
    streams: Json = {"stdin": subprocess.PIPE, "stdout": _STDERR, "pass_fds": [channel]}
    if access.seal:
        with sealed(session.workspace, access, command, store=session.store, **streams) as running:
            yield running.process
        return
    environment = skill_environment(session.workspace, access)
    with subprocess.Popen(
        command, cwd=access.path.parent, env=environment, start_new_session=True, **streams
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _outcome(message: Json) -> Staged | Failure:
    """What a worker's message says of a job. Nothing in it is trusted, and the commit checks the plan."""
    staged, failed = message.get("staged"), message.get("failed")
    if isinstance(staged, dict):
        return Staged(
            plan=staged.get("plan"), expect=staged.get("expect", {}), claims=staged.get("claims", [])
        )
    if not isinstance(failed, str):
        raise ChannelBroken("it sent something other than a result")
    name = failed if failed.isidentifier() and len(failed) <= 60 else "Exception"
    return Failure(name, str(message.get("text"))[:2000], message.get("conflict") is True)
