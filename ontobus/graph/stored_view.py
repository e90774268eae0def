"""Every question that the stored graph answers, each from an index."""

from ontobus.graph.views.deliveries import DeliveryView
from ontobus.graph.views.history import HistoryView
from ontobus.graph.views.log import LogView
from ontobus.graph.views.searches import SearchView


class StoredView(SearchView, HistoryView, LogView, DeliveryView):
    """A View of what is committed, with its history and its deliveries. It serves one read or write."""
