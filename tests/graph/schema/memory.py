"""A graph held in memory, and changes tried against it."""

from ontobus.graph.draft import Draft
from ontobus.graph.schema import check_changes, check_graph, schema_from_text


class Nothing:
    def get(self, entity_id):
        return None

    def relation(self, triple):
        return None

    def entities(self, *args):
        return iter(())

    having = links = all_relations = entities

    def ahead(self, items, needs):
        return iter(items)

    def relations(self, *args):
        return []


class Stored(Draft):
    """Counts the look-ups of relations, which is what a search costs."""

    reads = 0

    def relations(self, *args):
        self.reads += 1
        return super().relations(*args)


def entity(entity_id, type_name, /, **properties):
    return {"id": entity_id, "type": type_name, "properties": properties, "created": None, "updated": None}


def task(entity_id, **properties):
    return entity(entity_id, "Task", **{"title": "t", "status": "open", **properties})


def link(source, rel, target, **properties):
    return {"from": source, "rel": rel, "to": target, "properties": properties}


def apply(draft, changes):
    """A change is an entity, a relation, a triple to unlink, or an id to delete."""
    for change in changes:
        if isinstance(change, str):
            draft.remove(change)
        elif isinstance(change, tuple):
            draft.unlink(change)
        elif "rel" in change:
            draft.link(change)
        else:
            draft.put(change)
    return draft


class Graph:
    def __init__(self, *stored, schema="extends: builtin"):
        self.schema = schema_from_text(schema, "schema.yaml")
        assert self.schema.error is None
        self.view = apply(Stored(Nothing()), stored)

    def violations(self, *changes, hidden=()):
        return check_changes(
            self.schema, apply(Draft(self.view), changes), lambda name, *_: name not in hidden
        )

    def messages(self, *changes, hidden=()):
        return [found.message for found in self.violations(*changes, hidden=hidden)]

    def validate(self):
        return [found.message for found in check_graph(self.schema, self.view)]
