"""Keeps a dispatcher running for each skill that has a handler, and wakes them when anything changes."""

import threading
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from functools import partial

from ontobus.bus.dispatch.dispatcher import Dispatcher
from ontobus.bus.dispatch.jobs import DeliveryReport, Unloadable
from ontobus.bus.dispatch.notifier import Notifier
from ontobus.bus.dispatch.notify_command import NotifyCommand
from ontobus.bus.dispatch.parents import SharedParents
from ontobus.bus.dispatch.waker import Waker
from ontobus.bus.inbox.installing import install, note_folders
from ontobus.bus.inbox.liveness import PULSE_SECONDS
from ontobus.bus.inbox.wakeups import POLL_SECONDS
from ontobus.contracts.contract import Contract
from ontobus.graph.new_workspace import notice_of_new, start_workspace
from ontobus.graph.records import BY_OPERATOR
from ontobus.graph.store import Store
from ontobus.graph.stores import open_store
from ontobus.registry.access import Access, all_access
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.skills.registry import load_registry
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace

_WHY_NOT = "`ontobus check` lists broken and unapproved contracts"


class Watcher:
    """What `ontobus watch` runs: a dispatcher for each skill in `only`, or for all.

    `report` and `notify` are called from one thread at a time. `notify_command` is run with the notice of
    events that no handler takes.
    """

    def __init__(
        self,
        workspace: Workspace,
        only: Collection[str] = (),
        *,
        report: Callable[[DeliveryReport], None],
        notify: Callable[[str], None],
        poll: float = POLL_SECONDS,
        notifications: bool = True,
        notify_command: NotifyCommand | None = None,
    ) -> None:
        self._workspace = workspace
        self._only = only
        self._report = report
        self._notify = notify
        self._poll = poll
        self._notifications = notifications
        self._notify_command = notify_command
        self._notifier: Notifier | None = None
        self._dispatchers: dict[str, Dispatcher] = {}
        self._parents = SharedParents()
        self._installed: list[Access] = []
        self._leaving: list[Dispatcher] = []
        self._attention = threading.Event()
        self._speaking = threading.Lock()
        self._is_stopping = False
        self._reports = 0

    def stop(self) -> None:
        """Begin no further delivery, though the thread that supervises may be busy for a while yet."""
        self._is_stopping = True
        for dispatcher in list(self._dispatchers.values()):
            dispatcher.stop()
        self._attention.set()
        if self._notifier:
            self._notifier.stop()

    def run_once(self) -> None:
        """Deliver all that is due, and all that this causes, and then notify.

        Raises if a skill could not be served, or the notify command failed.
        """
        if not self._workspace.exists():
            return
        with ExitStack() as cleanup:
            store, waker = self._open(cleanup, load_policy(self._workspace).store)
            self._staff(store, waker, on_rest=self._attention.set)
            self._mention_unserved()
            dispatchers = list(self._dispatchers.values())
            while not self._is_stopping:
                self._attention.clear()
                reports = self._reports
                if all(dispatcher.is_resting for dispatcher in dispatchers) and reports == self._reports:
                    break
                self._attention.wait(self._poll)
            # First, so that another watcher can deliver while the agent takes its turn.
            self._dismiss_all()
            notifier = self._new_notifier(store)
            if notifier and not self._is_stopping:
                notifier.tell()
        for dispatcher in dispatchers:
            if isinstance(dispatcher.trouble, Unloadable):
                # The dispatcher has said why.
                raise OntobusError(f"{dispatcher.name} is paused, and its events are still pending")
            if dispatcher.trouble:
                raise dispatcher.trouble

    def run(self) -> None:
        """Deliver until `stop` is called. When the policy names another store, it moves there."""
        if not self._workspace.exists():
            start_workspace(self._workspace)
            self._notify(notice_of_new(self._workspace))
        while not self._is_stopping:
            with ExitStack() as cleanup:
                url = load_policy(self._workspace).store
                store, waker = self._open(cleanup, url)
                is_notified = self._notifications and cleanup.enter_context(store.on_change(waker.on_commit))
                self._staff(store, waker)
                self._mention_unserved()
                how = "" if is_notified else f", polling every {self._poll:g} s"
                self._say(f"watching {self._workspace.root} for {self._served()}{how}")
                notifier = self._new_notifier(store)
                if notifier:
                    notifier.start()
                    cleanup.callback(notifier.join)
                    cleanup.callback(notifier.stop)
                self._supervise(store, waker, url)

    def _served(self) -> str:
        served = list(self._dispatchers)
        if self._notify_command:
            served.append(f"notices to {self._notify_command.program}")
        return ", ".join(served) or f"no handlers yet ({_WHY_NOT})"

    def _open(self, cleanup: ExitStack, url: str | None) -> tuple[Store, Waker]:
        store = cleanup.enter_context(closing(open_store(self._workspace, url)))
        self._workspace.data.mkdir(parents=True, exist_ok=True)
        is_over = threading.Event()
        heart = threading.Thread(target=self._beat, args=(store, is_over), daemon=True)
        heart.start()
        cleanup.callback(heart.join)
        cleanup.callback(is_over.set)
        cleanup.callback(self._dismiss_all)
        return store, Waker(self._workspace, store, lambda: list(self._dispatchers.values()))

    def _beat(self, store: Store, is_over: threading.Event) -> None:
        """Show `status` that this process runs, however long a handler or a poll takes."""
        while not is_over.wait(PULSE_SECONDS):
            dispatchers = [*self._leaving, *self._dispatchers.copy().values()]
            store.leave_pulses({one.name: pulse for one in dispatchers if (pulse := one.pulse)})

    def _new_notifier(self, store: Store) -> Notifier | None:
        if self._notify_command:
            self._notifier = Notifier(
                self._workspace, store, self._notify_command, self._only, poll=self._poll, say=self._say
            )
        return self._notifier

    def _supervise(self, store: Store, waker: Waker, url: str | None) -> None:
        """Follow changes to the contracts and the log, until `stop` or the policy names another store."""
        known_trouble = None
        while not self._attention.wait(self._poll):
            try:
                served = set(self._dispatchers)
                everyone = self._staff(store, waker)
                if everyone and everyone[0].store != url:
                    return
                for name in sorted(self._dispatchers.keys() - served):
                    self._say(f"{name}: now served")
                waker.poll()
                known_trouble = None
            except OntobusError as error:
                if str(error) != known_trouble:
                    known_trouble = str(error)
                    self._say(f"paused: {error}")

    def _staff(self, store: Store, waker: Waker, on_rest: Callable[[], None] = lambda: None) -> list[Access]:
        """Start, wake and stop dispatchers to fit the contracts. Returns every skill, served or not."""
        everyone = all_access(self._workspace)
        self._install(store, everyone)
        wanted = {access.skill: access for access in everyone if access.skill and self._serves(access)}
        names = {access.path: name for name, access in wanted.items()}
        for name, dispatcher in list(self._dispatchers.items()):
            if name not in wanted or wanted[name].path != dispatcher.access.path:
                dispatcher.stop()
                self._leaving.append(self._dispatchers.pop(name))
                if dispatcher.access.path in names:
                    self._say(f"{name}: renamed to {names[dispatcher.access.path]}")
                elif name not in wanted:
                    self._say(f"{name}: no longer served; it has no usable handler ({_WHY_NOT})")
            elif (
                wanted[name].contract != dispatcher.access.contract
                or wanted[name].denied != dispatcher.access.denied
                or wanted[name].seal != dispatcher.access.seal
            ):
                dispatcher.wake()
        self._leaving = [dispatcher for dispatcher in self._leaving if dispatcher.is_alive()]
        # A lock goes by the name, so it wouldn't keep a renamed skill from what it still has in hand.
        finishing = {dispatcher.access.path for dispatcher in self._leaving}
        for name in sorted(wanted.keys() - self._dispatchers.keys()):
            if wanted[name].path in finishing:
                continue
            dispatcher = self._dispatchers[name] = Dispatcher(
                self._workspace,
                store,
                wanted[name],
                self._parents,
                report=partial(self._on_reports, waker),
                notify=self._say,
                on_rest=on_rest,
            )
            dispatcher.start()
        return everyone

    def _install(self, store: Store, everyone: list[Access]) -> None:
        """Start each subscription with `start: install`, also those of skills that pull their inboxes."""
        if everyone != self._installed:
            watched = [access for access in everyone if not self._only or access.skill in self._only]
            install(self._workspace, store, watched, BY_OPERATOR)
            note_folders(self._workspace, store, watched)
            self._installed = everyone

    def _mention_unserved(self) -> None:
        """Name each skill that seems to want a dispatcher and has none, so that a typo is noticed."""
        for skill in load_registry(self._workspace).active:
            if skill.name in self._dispatchers or (self._only and skill.name not in self._only):
                continue
            if skill.broken:
                self._say(f"{skill.name}: not served; {skill.path} can't be used ({_WHY_NOT})")
            elif (self._only and not self._notify_command) or _has_handler(skill.declared):
                self._say(f"{skill.name}: not served; it has no usable handler ({_WHY_NOT})")

    def _serves(self, access: Access) -> bool:
        return _has_handler(access.contract) and (not self._only or access.skill in self._only)

    def _on_reports(self, waker: Waker, reports: list[DeliveryReport]) -> None:
        waker.on_commit()
        with self._speaking:
            self._reports += 1
            for report in reports:
                self._report(report)

    def _say(self, remark: str) -> None:
        with self._speaking:
            self._notify(remark)

    def _dismiss_all(self) -> None:
        dispatchers = self._leaving = [*self._dispatchers.values(), *self._leaving]
        self._dispatchers = {}
        for dispatcher in dispatchers:
            dispatcher.stop()
        for dispatcher in dispatchers:
            dispatcher.join()


def _has_handler(contract: Contract | None) -> bool:
    return any(one.command for one in (contract and contract.subscribes) or ())
