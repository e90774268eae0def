"""Which commits can give work to a dispatcher that has none."""

from ontobus.bus.inbox.inbox import Inbox
from ontobus.bus.inbox.roster import Roster
from ontobus.graph.cells import key
from ontobus.graph.events import LINK_EVENTS, Change, Feed
from ontobus.graph.model import ANY_TYPE, kind_of
from ontobus.graph.news import Happening, News
from ontobus.graph.where import Where


class Interest:
    """What a skill waits for once no event is due or held back. In doubt, a commit concerns it."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        feeds = [route.feed for route in inbox.handled_routes]
        self._feeds = [(None if feed.type == ANY_TYPE else key(kind_of(feed.type)), feed) for feed in feeds]
        """Each with its kind, or None for every kind."""
        takes_links = any(event in LINK_EVENTS for feed in feeds for event in feed.events)
        self._limited_kinds = set(map(key, inbox.access.rights.limited_kinds())) if takes_links else set()
        """A relation's event waits until its far end, which may be of any of these, is in sight."""

    def is_concerned_by(self, news: News, roster: Roster | None) -> bool:
        """`roster` is made of the notes in the news, if it has any."""
        inbox = self._inbox
        if news.is_sweeping or inbox.consumer.name in news.reopened:
            return True
        if roster and Inbox(inbox.access, roster).routes != inbox.routes:
            return True
        for happening in news.happenings:
            change = happening.change
            if change.event == "updated" and not self._limited_kinds.isdisjoint((change.kind, ANY_TYPE)):
                return True
            for kind, feed in self._feeds:
                if kind in (change.kind, None) and _may_gain(feed, happening):
                    return True
        return False


def _may_gain(feed: Feed, happening: Happening) -> bool:
    """Whether the record may add an event or a timer to the feed, or show one that was hidden."""
    change, properties = happening
    present = feed.present
    if change.event != "deleted" and properties is not None and not present.matches(properties):
        # What the skill changes while it handles an event does not hide that event.
        return change.event == "updated" and change.cause is not None and feed.is_own(change)
    if change.event == "updated" and not present.names.isdisjoint(change.changed):
        return True
    return feed.covers(change.labelled(feed.label)) and _may_pass(feed.when, change)


def _may_pass(when: Where, change: Change) -> bool:
    """Whether `when` may match right after an event, as far as the values that it wrote can tell."""
    if not when.tests or change.event not in ("created", "updated") or change.is_erased:
        return True
    if change.event == "updated":
        changed = change.changed
        when = Where(tuple(test for test in when.tests if test.name in changed))
    return when.matches(change.values)
