"""Delivery in the caller's own process and thread, where a test can see a handler's error."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from types import ModuleType

from ontobus.bus.dispatch.deliveries import Deliveries
from ontobus.bus.dispatch.handlers import Handlers
from ontobus.bus.dispatch.jobs import Job
from ontobus.bus.inbox.inbox import HOP_LIMIT
from ontobus.bus.session.local import LocalSession
from ontobus.registry.access import all_access
from ontobus.registry.access.environment import identity_environment
from ontobus.support.errors import ConditionFailed, Conflict
from ontobus.support.workspace import Workspace


class InProcess:
    """Delivers every skill's events on demand. A handler's module is loaded once, and lives until `close`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._consumers: dict[Path, _Consumer] = {}

    def drain(self) -> int:
        """Deliver until nothing is due, and return how many events that took."""
        paths = [access.path for access in all_access(self._workspace) if access.path and access.contract]
        for path in paths:
            if path not in self._consumers:
                self._consumers[path] = _Consumer(self._workspace, path)
        total = 0
        while delivered := sum(self._consumers[path].deliver_due() for path in paths):
            total += delivered
        return total

    def close(self) -> None:
        while self._consumers:
            self._consumers.popitem()[1].close()


class _Consumer:
    """One skill's session and handlers."""

    def __init__(self, workspace: Workspace, skill_file: Path) -> None:
        self.session = LocalSession(workspace, str(skill_file))
        self._folder = skill_file.parent.resolve()
        self._deliveries = Deliveries(self.session)
        self._handlers = Handlers(self._folder, self.session)
        self._imports = _Imports(self._folder)

    def deliver_due(self) -> int:
        jobs, refused, _ = self._deliveries.due()
        for job, failure in refused:
            raise _noted(ConditionFailed(failure.text, rule=HOP_LIMIT), job)
        if not jobs:
            return 0
        settings = identity_environment(self.session.workspace, self.session.guard.access)
        with environment(settings), chdir(self._folder), self._imports.in_force():
            for delivered, job in enumerate(jobs):
                try:
                    self._deliver(job)
                except Exception as error:
                    # An earlier job may have made this one stale. It comes first in the next round.
                    if delivered and isinstance(error, Conflict):
                        return delivered
                    _noted(error, job)
                    raise
        return len(jobs)

    def close(self) -> None:
        self._handlers.close()
        self.session.close()

    def _deliver(self, job: Job) -> None:
        with environment({"ONTOBUS_EVENT": job.event["id"]}):
            staged = self._handlers.call(job.route.subscription.command or (), job.event)
        self.session.commit_one(self._deliveries.request(job, staged))


class _Imports:
    """One skill's own modules, kept apart from the others': two skills may both have a `helpers.py`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}
        self._search_path: list[str] = []

    @contextmanager
    def in_force(self) -> Iterator[None]:
        others, search_path = dict(sys.modules), sys.path[:]
        sys.modules.update(self._modules)
        sys.path[:0] = self._search_path
        try:
            yield
        finally:
            self._search_path = [entry for entry in sys.path if entry not in search_path]
            sys.path[:] = search_path
            for name, module in list(sys.modules.items()):
                if others.get(name) is not module and self._is_own(module):
                    self._modules[name] = sys.modules.pop(name)
                    if name in others:
                        sys.modules[name] = others[name]

    def _is_own(self, module: ModuleType) -> bool:
        """Whether the module is the skill's. One in a venv inside it is not, and can't be loaded twice."""
        places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
        return any(
            Path(place).is_relative_to(self._folder) and "site-packages" not in Path(place).parts
            for place in places
        )


def _noted(error: Exception, job: Job) -> Exception:
    entity = job.event["entity"]
    error.add_note(
        f"{job.route.feed.skill} was handling: {job.event['event']} {entity['type']} {entity['id']}"
    )
    return error


@contextmanager
def environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    """Set these variables for the block. None removes one."""

    def apply(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in changes}
    apply(changes)
    try:
        yield
    finally:
        apply(before)
