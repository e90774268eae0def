"""Transactions that share one sync. Each stands or falls alone, and sees the earlier ones."""

from contextlib import closing

import pytest

from ontobus import Conflict, NotFound, SchemaViolation
from ontobus.bus.session.local import LocalSession
from ontobus.support.workspace import Workspace


@pytest.fixture
def together(office):
    """Commits plans as one group, and gives each one's receipt or error."""
    office.skill("clerk", reads=["Task", "Person", "Note"], writes=["Task", "Person", "Note"])
    with closing(LocalSession(Workspace(office.root), "clerk")) as session:

        def commit(*plans, ack=()):
            return session.commit_all([session.request(plan, ack, None, (), None) for plan in plans])

        yield commit


def note(entity_id, **properties):
    return {"op": "create", "type": "Note", "id": entity_id, "properties": {"content": "Text", **properties}}


def link(op, source, target):
    return {"op": op, "from": source, "rel": "mentions", "to": target}


def kinds(outcomes):
    return [type(outcome) for outcome in outcomes]


def test_an_id_that_an_earlier_one_took_is_in_use(office, together):
    assert kinds(together([note("n2", content="First")], [note("n2", content="Second")])) == [dict, Conflict]
    assert office.json("get", "--id", "n2")["properties"] == {"content": "First"}


def test_ensure_finds_what_an_earlier_one_created(together):
    ensure = [{"op": "ensure", "type": "Person", "match": {"name": "Grace"}}]
    first, second = together(ensure, ensure)
    assert (first["changed"], second["changed"]) == (True, False)
    assert first["results"] == second["results"]


def test_what_an_earlier_one_deleted_is_gone(together):
    update = {"op": "update", "id": "n1", "properties": {"content": "Late"}}
    assert kinds(together([{"op": "delete", "id": "n1"}], [update])) == [dict, NotFound]


def test_relations_are_as_the_earlier_ones_left_them(office, together):
    with office.connect() as operator:
        operator.relate("n1", "mentions", "p1")
    outcomes = together(
        [link("relate", "n1", "t1"), link("unrelate", "n1", "p1")],
        [link("unrelate", "n1", "t1")],
        [link("unrelate", "n1", "p1")],
    )
    assert kinds(outcomes) == [dict, dict, NotFound]


def test_a_refused_one_leaves_nothing_for_the_later(office, together):
    untitled = {"op": "create", "type": "Task", "properties": {}}
    outcomes = together([note("n2", content="Refused"), untitled], [note("n2", content="Kept")])
    assert kinds(outcomes) == [SchemaViolation, dict]
    assert office.json("get", "--id", "n2")["properties"] == {"content": "Kept"}


def test_only_the_first_can_acknowledge_an_event(office, together):
    with office.connect("clerk") as clerk:
        event = clerk.inbox()[0].id
    assert kinds(together([note("n2")], [note("n3")], ack=[event])) == [dict, Conflict]
    assert [one["id"] for one in office.json("list", "--type", "Note")] == ["n1", "n2"]
