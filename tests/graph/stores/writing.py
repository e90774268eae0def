"""Writing to a Store directly, below the guard."""

from contextlib import nullcontext

from ontobus.graph.model import now
from ontobus.graph.records import Author, transaction


def creation(entity_id, type="Note", **properties):
    return {"op": "create", "entity": {"id": entity_id, "type": type, "properties": properties}}


def logged(*changes):
    return transaction(list(changes), Author(None, "operator"), now())


def commit(store, *changes):
    store.write(lambda view: (logged(*changes), None))


def ids(store):
    return store.read(lambda view: [entity["id"] for entity in view.entities()])


def quietly(title, total):
    """Progress that shows nothing."""
    return nullcontext(lambda done: None)
