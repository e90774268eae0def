"""What is delivered to skills."""

from collections.abc import Collection, Hashable, Iterator
from typing import TYPE_CHECKING, Any

from ontobus.graph.cells import key, load
from ontobus.graph.events import Change, Creations, Delivery, Feed, Standings, split_label
from ontobus.graph.notes import NOTES, Notes, loop_name
from ontobus.graph.records import DELIVERY_OPS, Record
from ontobus.graph.tables import deliveries
from ontobus.graph.views.base import BaseView

if TYPE_CHECKING:
    from ontobus.graph.backlogs import Backlogs
    from ontobus.graph.news import Bookmark, News


class DeliveryView(BaseView):
    """The events that feeds hold, and where each event stands with each skill."""

    def news(self, bookmark: "Bookmark | None") -> "News":
        """What the log has gained since the bookmark of earlier news."""
        from ontobus.graph.news import news

        self._prepare_to_deliver()
        return news(self._database, bookmark)

    def pending(
        self, feed: Feed, busy: Collection[str] = (), wanted: int | None = None
    ) -> Iterator[tuple[Change, Delivery]]:
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.pending(self._database, feed, busy, wanted)

    def come_due(self, feed: Feed, now: float) -> Iterator[tuple[float, Change, Delivery]]:
        """The pending events of a feed with a timer, each with the time when it came due, earliest first."""
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.come_due(self._database, feed, now)

    def unacknowledged(self, feed: Feed) -> list[tuple[str, Hashable]]:
        """The id of each event that the feed may yet deliver, with all that decides whether and when."""
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.unacknowledged(self._database, feed)

    def next_due(self, feed: Feed, now: float) -> float | None:
        from ontobus.graph.tables import feeds

        self._database.settle(None)
        return feeds.next_due(self._database, feed, now)

    def timers_waiting(self, feed: Feed, now: float) -> int:
        from ontobus.graph.tables import feeds

        self._database.settle(None)
        return feeds.timers_waiting(self._database, feed, now)

    def creations(self, type_name: str) -> list[Creations]:
        """The live entities' `created` events, grouped by type and writer."""
        from ontobus.graph.tables import feeds

        self._prepare_to_deliver()
        return feeds.creations(self._database, type_name)

    def backlogs(self, known: Any) -> "Backlogs":
        """A counter of many skills' pending events. `known` is an earlier one's `activity`, or None."""
        from ontobus.graph.backlogs import Backlogs

        self._prepare_to_deliver()
        return Backlogs(self._database, known)

    def has_deliveries(self, skill: str) -> bool:
        """Whether the skill has ever acknowledged an event, or failed at one."""
        sql = f"SELECT 1 FROM deliveries WHERE state IN {DELIVERY_OPS} AND skill = ? LIMIT 1"
        return bool(self._rows(sql, key(skill)))

    def delivery(self, skill: str, event_id: str) -> Delivery:
        sql = "SELECT state, attempts, due, error FROM deliveries WHERE skill = ? AND event = ?"
        rows = self._rows(sql, key(skill), key(event_id), about=[event_id])
        return Delivery(*rows[0]) if rows else Delivery()

    def standings(self, skill: str, event_ids: Collection[str]) -> Standings:
        """Those of the events that exist, each with where it stands with the skill."""
        self._database.settle([*event_ids, *(split_label(event_id)[0] for event_id in event_ids)])
        return deliveries.standings(self._database, skill, event_ids)

    def deliveries(self, skill: str, state: str) -> Iterator[tuple[Change, Delivery]]:
        """A skill's events that are in one state, in the order in which they came to it."""
        self._database.settle(None)
        return deliveries.in_state(self._database, skill, state)

    def delivery_record(self, skill: str, event_id: str) -> Record | None:
        """The record that says where an event stands with a skill."""
        sql = """SELECT d.event, r.body FROM deliveries d JOIN records r ON r.seq = d.seq
            WHERE d.skill = ? AND d.event IN (*)"""
        rows = self._rows_of(sql, event_id, key(skill), about=[event_id])
        return load(rows[0][1]) if rows else None

    def delivery_seqs(self) -> list[int]:
        """In order, the numbers of the records that say where each event stands with each skill."""
        sql = f"SELECT seq FROM deliveries WHERE state IN {DELIVERY_OPS} ORDER BY seq"
        return [seq for (seq,) in self._rows(sql)]

    def notes(self) -> Notes:
        self._database.settle([NOTES])
        return deliveries.notes(self._database)

    def loop_size(self, first_cause: str) -> int:
        """How many events the loops from one first cause have written."""
        return self.delivery("", loop_name(first_cause)).attempts or 0

    def _prepare_to_deliver(self) -> None:
        self._database.settle(None)
        if error := self.unfolding():
            raise error
