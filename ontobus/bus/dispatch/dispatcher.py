"""One skill's dispatcher: a thread that holds the skill's lock and keeps its workers fed."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from ontobus.bus.dispatch.crew import Crew, fingerprint
from ontobus.bus.dispatch.deliveries import Deliveries
from ontobus.bus.dispatch.interest import Interest
from ontobus.bus.dispatch.jobs import DeliveryReport, Job, Result, Unloadable
from ontobus.bus.dispatch.parents import SharedParents
from ontobus.bus.inbox.liveness import pulse_report
from ontobus.bus.inbox.routes import subscriptions_of
from ontobus.bus.session.local import LocalSession
from ontobus.graph.store import DispatcherLock, Store
from ontobus.registry.access import Access
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace

_STANDBY_SECONDS = 0.25
_TROUBLE_SECONDS = 1.0
_IDLE_SECONDS = 10.0
"""How long it waits at most while it has workers to let go, or a time to keep on a clock that may jump."""
_DORMANT_SECONDS = 60.0
"""The same with neither. The watcher wakes it when something changes: this is for what that can't notice."""
_LONGEST_UNLOADABLE_SECONDS = 8.0
"""How long it comes to wait before it loads a broken handler again, if the handler's file stays the same."""
_MOST_THREADS = 4096
"""The lanes limit the deliveries in hand. A thread is made only when all others are busy."""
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
        parents: SharedParents,
        *,
        report: Callable[[list[DeliveryReport]], None],
        notify: Callable[[str], None],
        on_rest: Callable[[], None],
    ) -> None:
        super().__init__(name=access.skill, daemon=True)
        self.access = access
        self.trouble: OntobusError | None = None
        self.interest: Interest | None = None
        """Set only while it waits with nothing to do. With none, every commit must wake it."""
        self._workspace = workspace
        self._store = store
        self._parents = parents
        self._report = report
        self._notify = notify
        self._on_rest = on_rest
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._wakings = 1
        self._rested_after = 0
        self._remark: str | None = None
        self._crew: Crew | None = None
        self._is_leading = False

    @property
    def is_resting(self) -> bool:
        """Whether it has looked since it was last woken, and found nothing that it can do now."""
        return self._rested_after == self._wakings

    @property
    def pulse(self) -> str | None:
        """What it says of itself, if it holds the skill's lock."""
        trouble = self.trouble
        return pulse_report(str(trouble) if trouble else None) if self._is_leading else None

    def wake(self) -> None:
        self._wakings += 1
        self._woken.set()

    def stop(self) -> None:
        """Ask it to end, once the deliveries in hand are finished."""
        self._stopping.set()
        self._woken.set()

    def run(self) -> None:
        pause = _TROUBLE_SECONDS
        with closing(self._store.dispatcher_lock(self.name)) as lock:
            while not self._stopping.is_set():
                try:
                    self._is_leading = self._take(lock)
                    if self._is_leading:
                        self._leave_pulse()
                        self._lead(lock)
                    else:
                        self._stand_by()
                except Exception as error:
                    # Whatever it is, it must not end this skill's deliveries for good.
                    is_lasting = isinstance(error, Unloadable) and isinstance(self.trouble, Unloadable)
                    pause = min(2 * pause, _LONGEST_UNLOADABLE_SECONDS) if is_lasting else _TROUBLE_SECONDS
                    self.trouble = error if isinstance(error, OntobusError) else OntobusError(repr(error))
                    self._remark_once(f"paused: {self.trouble}")
                    self._pause(pause)
            self._is_leading = False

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
        session = LocalSession(self._workspace, str(self.access.path), sealed=sealed, store=self._store)
        try:
            with ThreadPoolExecutor(_MOST_THREADS, self.name) as threads:
                deliveries = Deliveries(session)
                in_hand: dict[Future[None], list[Job]] = {}
                while not self._stopping.is_set() and lock.is_intact():
                    if not self._take_turn(session, deliveries, threads, in_hand):
                        break
        finally:
            self._dismiss_crew()
            session.close()

    def _take_turn(
        self,
        session: LocalSession,
        deliveries: Deliveries,
        threads: ThreadPoolExecutor,
        in_hand: dict[Future[None], list[Job]],
    ) -> bool:
        """Start what is due, or else wait. False if the session no longer suits the skill."""
        # In this order, a waking that is not counted leaves the event set.
        self._woken.clear()
        wakings = self._wakings
        for finished in [one for one in in_hand if one.done()]:
            del in_hand[finished]
            finished.result()
            self._recover()
        due = deliveries.due([job for jobs in in_hand.values() for job in jobs])
        self.access = session.guard.access
        if session.guard.is_sealed != (self.access.seal is not None):
            return False
        # Even an idle crew is ended, since it may hold what was revoked.
        if self._crew and not self._crew.is_fit_for(self.access):
            if in_hand:
                self._woken.wait(_IDLE_SECONDS)
                return True
            self._dismiss_crew()

        def settle(results: Sequence[Result]) -> None:
            self._report(deliveries.settle(results))

        if due.refused:
            settle(due.refused)
        for jobs in due.batches:
            crew = self._crew = self._crew or Crew(session, self.access, self._parents)
            if all(one.concurrency == 1 for one in subscriptions_of(self.access)) and not in_hand:
                crew.deliver(jobs, settle)
            else:
                delivery = threads.submit(crew.deliver, jobs, settle)
                in_hand[delivery] = jobs
                delivery.add_done_callback(lambda _: self.wake())
        if not in_hand:
            self._recover()
        is_idle = not due.batches and not due.refused
        if is_idle and not in_hand and not due.awaits_rerun:
            self._rest(wakings)
        self._give_way(due.held_back)
        if is_idle and not self._stopping.is_set():
            if self._crew:
                self._crew.dismiss_idle()
                if not in_hand and self._crew.is_empty:
                    self._dismiss_crew()
            self.interest = due.interest
            is_dormant = due.interest and due.wait is None and not self._crew
            longest = _DORMANT_SECONDS if is_dormant else _IDLE_SECONDS
            self._woken.wait(min(due.wait or longest, longest))
            self.interest = None
        return True

    def _recover(self) -> None:
        if self._remark:
            self.trouble = None
            self._remark_once(None)

    def _give_way(self, held_back: int) -> None:
        """Pause if many events are retrying: each look passes over them all, and others need the store."""
        if held_back > _MANY_HELD_BACK:
            self._stopping.wait(held_back * _SECONDS_PER_HELD_BACK)

    def _dismiss_crew(self) -> None:
        crew, self._crew = self._crew, None
        if crew:
            crew.close()

    def _leave_pulse(self) -> None:
        if pulse := self.pulse:
            self._store.leave_pulses({self.name: pulse})

    def _rest(self, wakings: int) -> None:
        if self._rested_after != wakings:
            self._rested_after = wakings
            self._on_rest()

    def _pause(self, seconds: float) -> None:
        """Wait the whole time, or until a handler's file changes. No commit can help it meanwhile."""
        deadline, code = time.monotonic() + seconds, fingerprint(self.access)
        while not self._stopping.is_set() and (left := deadline - time.monotonic()) > 0:
            if fingerprint(self.access) != code:
                return
            self._woken.clear()
            self._rest(self._wakings)
            self._woken.wait(min(left, _STANDBY_SECONDS))

    def _remark_once(self, remark: str | None) -> None:
        if remark != self._remark:
            self._remark = remark
            self._leave_pulse()
            self._notify(f"{self.name}: {remark or 'delivering'}")
