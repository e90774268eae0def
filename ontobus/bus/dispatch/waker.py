"""Reads each commit once, and wakes only the dispatchers that it concerns."""

import threading
from collections.abc import Callable
from contextlib import suppress

from ontobus.bus.dispatch.dispatcher import Dispatcher
from ontobus.bus.inbox.roster import Roster
from ontobus.graph.news import Bookmark
from ontobus.graph.store import Store
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace


class Waker:
    """Follows a store's log for whichever `dispatchers` there are. Safe to share between threads."""

    def __init__(
        self, workspace: Workspace, store: Store, dispatchers: Callable[[], list[Dispatcher]]
    ) -> None:
        self._workspace = workspace
        self._store = store
        self._dispatchers = dispatchers
        self._bookmark: Bookmark | None = None
        self._turn = threading.Lock()

    def on_commit(self) -> None:
        """As `poll`, where the log is known to have changed. That needs no read if all are busy anyway."""
        if any(dispatcher.interest for dispatcher in self._dispatchers()):
            with suppress(OntobusError):
                self.poll()
        else:
            self._wake_all()

    def poll(self) -> None:
        """Wake those that the log's new records concern. Raises if the store can't be read."""
        with self._turn:
            try:
                self._wake_concerned()
            except Exception as error:
                # Whatever it is, it must cost no event. Each dispatcher looks, and reports what it meets.
                self._bookmark = None
                self._wake_all()
                if isinstance(error, OntobusError):
                    raise

    def _wake_concerned(self) -> None:
        known = self._bookmark
        news = self._store.read(lambda view: view.news(known))
        if news.bookmark == known:
            return
        self._bookmark = news.bookmark
        roster = Roster(self._workspace, news.notes) if news.notes else None
        # The interests are read after the log, so one that is replaced later comes of a look at all this.
        for dispatcher in self._dispatchers():
            interest = dispatcher.interest
            if interest is None or interest.is_concerned_by(news, roster):
                dispatcher.wake()

    def _wake_all(self) -> None:
        for dispatcher in self._dispatchers():
            dispatcher.wake()
