"""One skill's dispatcher: a thread that holds the skill's lock and keeps its worker fed."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from ontobus.bus.dispatch.deliveries import Deliveries
from ontobus.bus.dispatch.jobs import DeliveryReport, Result
from ontobus.bus.dispatch.worker_process import WorkerProcess, fingerprint
from ontobus.bus.session.local import LocalSession
from ontobus.graph.store import DispatcherLock, Store
from ontobus.registry.access import Access
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace

_STANDBY_SECONDS = 0.25
_TROUBLE_SECONDS = 1.0
_IDLE_SECONDS = 10.0
"""The watcher wakes a dispatcher when something changes. This is for whatever it can't notice."""
_LONG_CONFLICT_SECONDS = 0.5
"""`watch --once` waits to try a conflict again, unless its pause has grown to this."""
_MANY_HELD_BACK = 200
_SECONDS_PER_HELD_BACK = 0.00005


class Dispatcher(threading.Thread):
    """Delivers one skill's events while it holds that skill's lock, and stands by while another does.

    `report` gets deliveries and `notify` remarks for the operator. `on_rest` is called as it rests.
    """

    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        access: Access,
        *,
        report: Callable[[list[DeliveryReport]], None],
        notify: Callable[[str], None],
        on_rest: Callable[[], None],
    ) -> None:
        super().__init__(name=access.skill, daemon=True)
        self.access = access
        self.trouble: OntobusError | None = None
        self._workspace = workspace
        self._store = store
        self._report = report
        self._notify = notify
        self._on_rest = on_rest
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._wakings = 1
        self._rested_after = 0
        self._remark: str | None = None
        self._worker: WorkerProcess | None = None

    @property
    def is_resting(self) -> bool:
        """Whether it has looked since it was last woken, and found nothing that it can do now."""
        return self._rested_after == self._wakings

    def wake(self) -> None:
        self._wakings += 1
        self._woken.set()

    def stop(self) -> None:
        """Ask it to end, once the delivery in hand is finished."""
        self._stopping.set()
        self._woken.set()

    def run(self) -> None:
        with closing(self._store.dispatcher_lock(self.name)) as lock:
            try:
                while not self._stopping.is_set():
                    try:
                        if self._take(lock):
                            self._lead(lock)
                        else:
                            self._stand_by()
                    except Exception as error:
                        # Whatever it is, it must not end this skill's deliveries for good.
                        self.trouble = error if isinstance(error, OntobusError) else OntobusError(repr(error))
                        self._retire_worker()
                        self._remark_once(f"paused: {self.trouble}")
                        self._pause(_TROUBLE_SECONDS)
            finally:
                self._retire_worker()

    def _take(self, lock: DispatcherLock) -> bool:
        lock.close()
        if lock.try_acquire():
            return True
        # `status` holds the lock for a moment to see whether it is free.
        time.sleep(0.02)
        return lock.try_acquire()

    def _stand_by(self) -> None:
        self._remark_once("standing by: another watch is delivering")
        self._pause(_STANDBY_SECONDS)

    def _lead(self, lock: DispatcherLock) -> None:
        """Deliver until it is stopped, loses the lock, or the skill is sealed or unsealed."""
        sealed = self.access.seal is not None
        with closing(
            LocalSession(self._workspace, str(self.access.path), sealed=sealed, store=self._store)
        ) as session:
            deliveries = Deliveries(session)
            while not self._stopping.is_set() and lock.is_intact():
                # In this order, a waking that is not counted leaves the event set.
                self._woken.clear()
                wakings = self._wakings
                jobs, refused, wait = deliveries.due()
                self.access = session.guard.access
                if sealed != (self.access.seal is not None):
                    break
                self._retire_outdated_worker(session)

                def settle(results: Sequence[Result]) -> None:
                    self._report(deliveries.settle(results))

                if refused:
                    settle(refused)
                if jobs:
                    self._current_worker(session).deliver(jobs, settle)
                if self._remark:
                    self.trouble = None
                    self._remark_once(None)
                is_idle = not jobs and not refused
                if is_idle and (not deliveries.has_conflicts() or (wait or 0) > _LONG_CONFLICT_SECONDS):
                    self._rest(wakings)
                self._give_way(deliveries.held_back)
                if is_idle and not self._stopping.is_set():
                    self._woken.wait(min(wait or _IDLE_SECONDS, _IDLE_SECONDS))
            self._retire_worker()

    def _give_way(self, held_back: int) -> None:
        """Pause if many events are retrying: each look passes over them all, and others need the store."""
        if held_back > _MANY_HELD_BACK:
            self._stopping.wait(held_back * _SECONDS_PER_HELD_BACK)

    def _current_worker(self, session: LocalSession) -> WorkerProcess:
        self._worker = self._worker or WorkerProcess(session, self.access)
        return self._worker

    def _retire_outdated_worker(self, session: LocalSession) -> None:
        """End a worker whose code or rights have changed, even an idle one: it may hold what was revoked."""
        worker = self._worker
        if worker and not (worker.serves(session) and worker.fingerprint == fingerprint(self.access)):
            self._retire_worker()

    def _retire_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _rest(self, wakings: int) -> None:
        if self._rested_after != wakings:
            self._rested_after = wakings
            self._on_rest()

    def _pause(self, seconds: float) -> None:
        """Wait the whole time, since no commit can help a dispatcher that is standing by or in trouble."""
        deadline = time.monotonic() + seconds
        while not self._stopping.is_set() and (left := deadline - time.monotonic()) > 0:
            self._woken.clear()
            self._rest(self._wakings)
            self._woken.wait(left)

    def _remark_once(self, remark: str | None) -> None:
        if remark != self._remark:
            self._remark = remark
            self._notify(f"{self.name}: {remark or 'delivering'}")
