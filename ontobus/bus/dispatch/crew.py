"""One skill's worker processes: as many as run at once, all forked from one parent."""

import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from ontobus.bus.dispatch.forking import kill_group
from ontobus.bus.dispatch.jobs import Job, Result
from ontobus.bus.dispatch.parents import Parent, SharedParents, imports_for
from ontobus.bus.dispatch.queue import lane_of
from ontobus.bus.dispatch.with_log import LogTurns
from ontobus.bus.dispatch.worker_process import WorkerProcess
from ontobus.bus.inbox.routes import subscriptions_of
from ontobus.bus.sealing.own_log.session import SessionWithLog, session_with_log
from ontobus.bus.sealing.sandbox import sealed
from ontobus.bus.sealing.served import ServedSession
from ontobus.bus.session.channel import Channel, SealedChannel
from ontobus.bus.session.local import LocalSession
from ontobus.registry.access import Access
from ontobus.registry.access.environment import skill_environment
from ontobus.support.errors import StoreUnavailable
from ontobus.support.files import signature
from ontobus.support.jsontext import Json

_SPARE_SECONDS = 10.0
"""How long a lane keeps more idle workers than one."""
_UNUSED_SECONDS = 15.0
"""How long a skill keeps any idle worker."""


def fingerprint(access: Access) -> object:
    """What workers were started with. When this changes, their code or confinement is out of date."""
    assert access.path is not None
    commands = [one.command for one in subscriptions_of(access) if one.command]
    files = [command.rpartition(":")[0] for command in commands if isinstance(command, str)]
    if access.seal and access.seal.log:
        # Its sandbox shows the folder's entries as they were at the start.
        files.append(".")
    signatures = [signature(access.path.parent / file) for file in files]
    return access.path, access.seal, access.code_digest, commands, signatures


class Crew:
    """The workers of one skill, sealed together if the policy says so. Any thread may `deliver`.

    A sandbox dies with the thread that made it, so that must outlive the crew.
    """

    def __init__(self, session: LocalSession, access: Access, parents: SharedParents) -> None:
        self._fingerprint = fingerprint(access)
        self._session = session
        self._access = access
        self._turn = threading.RLock()
        self._idle: dict[str, list[WorkerProcess]] = {}
        """By lane, so that the handlers which run one at a time keep their one process."""
        self._last_used = time.monotonic()
        self._log_turns: LogTurns | None = None
        self._place: Json = {}
        """The folder and the variables that a worker takes on. A sandbox has its own from the start."""
        with ExitStack() as cleanup:
            if access.seal:
                self._parent = self._sealed_parent(cleanup)
            else:
                assert access.path is not None
                environment = skill_environment(session.workspace, access)
                self._place = {"folder": str(access.path.parent), "environment": environment}
                self._parent = cleanup.enter_context(parents.lent(access))
            self._cleanup = cleanup.pop_all()

    @property
    def is_empty(self) -> bool:
        """Whether it has no worker, but for any that are delivering."""
        return not any(self._idle.values())

    def is_fit_for(self, access: Access) -> bool:
        """Whether it can start workers, and they have the code and the confinement that the skill now has."""
        return self._parent.is_alive() and self._fingerprint == fingerprint(access)

    def deliver(self, jobs: list[Job], settle: Callable[[list[Result]], None]) -> None:
        """Run jobs of one lane on a free worker. Raises Unloadable if a handler can't be called at all."""
        if self._log_turns:
            # The rest stay pending, as when a worker hands them back.
            self._log_turns.deliver(jobs[0], self._run, settle)
        else:
            self._run(jobs, settle)

    def dismiss_idle(self) -> None:
        """End each lane's spare workers after a while, and later its last, unless that is still at work."""
        with self._turn:
            unused = time.monotonic() - self._last_used
            for workers in self._idle.values():
                while unused > _SPARE_SECONDS and len(workers) > 1:
                    workers.pop().close()
                if unused > _UNUSED_SECONDS and workers and workers[0].ask_to_leave():
                    workers.pop().close()

    def close(self) -> None:
        """End every process. No delivery may be in hand."""
        with self._cleanup:
            for workers in self._idle.values():
                for worker in workers:
                    worker.close()

    def _sealed_parent(self, cleanup: ExitStack) -> Parent:
        session, access, with_log = self._session, self._access, None
        if access.seal and access.seal.log:
            with_log = cleanup.enter_context(session_with_log(session.workspace, access, store=session.store))
            self._log_turns = LogTurns(with_log)
        parent = Parent(partial(_sealed, session, access, with_log), imports_for(access))
        return cleanup.enter_context(closing(parent))

    def _run(self, jobs: list[Job], settle: Callable[[list[Result]], None]) -> None:
        lane = lane_of(jobs[0].route)
        worker = self._idle_worker(lane) or self._new_worker()
        if worker is None:
            return
        try:
            worker.deliver(jobs, settle)
        finally:
            with self._turn:
                self._idle.setdefault(lane, []).append(worker)
                self._last_used = time.monotonic()

    def _idle_worker(self, lane: str) -> WorkerProcess | None:
        with self._turn:
            while workers := self._idle.get(lane):
                worker = workers.pop()
                if worker.is_ready():
                    return worker
                worker.close()
        return None

    def _new_worker(self) -> WorkerProcess | None:
        """A worker with the handlers loaded. None if pinned code has changed, and the crew is out of date."""
        session, is_sealed = self._session, self._access.seal is not None
        ours, theirs = socket.socketpair()
        with theirs:
            process = self._parent.fork(theirs)
        if process is None:
            ours.close()
            raise StoreUnavailable(f"the worker for {self._access.skill} did not start")
        worker = WorkerProcess(
            SealedChannel(ours) if is_sealed else Channel(ours),
            ServedSession(session) if is_sealed else session,
            session.store,
            partial(self._kill, process),
        )
        with ExitStack() as cleanup:
            cleanup.callback(worker.close)
            # The parent took a while to start, and the worker reads the skill's files only now.
            if self._has_other_code():
                return None
            worker.load([one for one in subscriptions_of(self._access) if one.command], self._place)
            if self._has_other_code():
                return None
            cleanup.pop_all()
        return worker

    def _has_other_code(self) -> bool:
        """Whether the skill's code is pinned, and is no longer what the crew was started for."""
        approved = self._access.code_digest
        return approved is not None and self._access.refreshed().code_digest != approved

    def _kill(self, process: int) -> int | None:
        # Its parent may be dead. In a sandbox the id means nothing here, and the workers have died with it.
        if self._access.seal is None:
            kill_group(process)
        return self._parent.end(process)


@contextmanager
def _sealed(
    session: LocalSession, access: Access, with_log: SessionWithLog | None, command: list[str], **streams: Any
) -> Iterator["subprocess.Popen[Any]"]:
    with sealed(
        session.workspace, access, command, store=session.store, with_log=with_log, **streams
    ) as running:
        yield running.process
