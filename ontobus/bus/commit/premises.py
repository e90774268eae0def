"""Whether what a transaction's caller has acted on still holds."""

from ontobus.bus.commit.operations import changed_since
from ontobus.bus.commit.request import Handling, Request
from ontobus.bus.guard.guard import Guard
from ontobus.bus.inbox.inbox import Inbox
from ontobus.graph.draft import Draft
from ontobus.graph.model import EntityData, version_of
from ontobus.graph.operations import Operation
from ontobus.graph.records import subject_of
from ontobus.graph.stored_view import StoredView
from ontobus.rules.values import instant


class Premises:
    """What one request's caller saw, against the graph as `draft` finds it.

    What a handler has changed beside its transaction, while it handled this same event, is no conflict.
    """

    def __init__(
        self, request: Request, view: StoredView, draft: Draft, guard: Guard, inbox: Inbox | None
    ) -> None:
        self._request = request
        self._view = view
        self._draft = draft
        self._guard = guard
        self._inbox = inbox

    def check(self) -> None:
        """Raise Conflict if anything that the caller has acted on is no longer as it saw it."""
        handling = self._request.handling
        if handling and self._inbox and not self._is_still_due(handling, self._inbox):
            raise changed_since(handling.seen["id"])
        for entity_id, version in self._request.expect.items():
            entity = self._draft.prior(entity_id)
            shown = entity and self._guard.show(entity)
            if shown and version is not None:
                unchanged = version_of(shown) == version
            else:
                unchanged = entity is None and version is None
            if not unchanged and not self._is_own_doing(entity_id):
                raise changed_since(entity_id)

    def operations(self) -> list[Operation]:
        """The request's, without each `if_version` that only the handler itself has outdated."""
        handling = self._request.handling
        if handling is None:
            return self._request.operations

        def is_excused(step: Operation) -> bool:
            seen = version_of(handling.seen) if step.id == handling.seen["id"] else None
            return step.if_version in (seen, self._request.expect.get(step.id)) and self._is_own_doing(
                step.id
            )

        return [
            step._replace(if_version="") if step.if_version and is_excused(step) else step
            for step in self._request.operations
        ]

    def _is_still_due(self, handling: Handling, inbox: Inbox) -> bool:
        """A change that leaves the event matching is harmless, unless the handler writes over it."""
        change, feed, seen, _ = handling
        if change.event == "deleted":
            return True
        # An id that holds a secret was masked.
        stored = self._draft.prior(seen["id"]) or self._draft.prior(subject_of(change.record) or "")
        inbox.visibility.look_into(self._view)
        part = stored and inbox.visibility.part_of(stored)
        if part == seen:
            return True  # What it saw had no secret left to mask.
        entity = inbox.visibility.mask(part)
        if entity == seen or self._is_own_doing(seen["id"]):
            return True
        if entity is None:
            return feed.outlives_entity
        if any(step.id == seen["id"] for step in self._request.operations):
            return False
        return inbox.still_matches(self._view, change, feed, entity) and self._is_on_time(
            handling, inbox, entity
        )

    def _is_on_time(self, handling: Handling, inbox: Inbox, entity: EntityData) -> bool:
        """Whether nobody else has replaced the time that a due event came for."""
        at = handling.feed.timer.at if handling.feed.timer else None
        if at is None or instant(entity["properties"].get(at)) == instant(handling.change.values.get(at)):
            return True
        return inbox.was_set_while_handling(self._view, handling.change, [at])

    def _is_own_doing(self, entity_id: str) -> bool:
        """Whether the entity has changed since the handler got its event, and only by that handler."""
        handling, inbox = self._request.handling, self._inbox
        if handling is None or inbox is None or self._draft.prior(entity_id) != self._view.get(entity_id):
            return False
        event = self._view.change(handling.change.id)
        if event is None or event.seq != handling.change.seq:
            return False  # A compaction has numbered the records anew, so `since` means nothing.
        changes = self._view.changes_of(entity_id, handling.since)
        writes = [one for one in changes if self._guard.sees_change(one, self._view)]
        return bool(writes) and all(inbox.is_from_handling(write, handling.change) for write in writes)
