import pytest

from tests.running import watch

__all__ = ["watch"]


@pytest.fixture
def office(ws):
    """A Task, a Person and a Note, linked to a Salary that holds the word which must not get out."""
    ws.schema("extends: builtin\n")
    with ws.connect() as operator, operator.transaction() as tx:
        tx.create("Person", {"name": "Alice", "email": "alice@example.com"}, id="p1")
        tx.create("Task", {"title": "Report", "status": "open", "assignee": "p1"}, id="t1")
        tx.create("Note", {"content": "Remember"}, id="n1")
        tx.create("Salary", {"name": "CLASSIFIED", "amount": 7, "state": "due"}, id="s1")
        tx.relate("t1", "assigned_to", "p1")
        tx.relate("p1", "earns", "s1", {"since": "CLASSIFIED"})
        tx.relate("s1", "noted_in", "n1")
    return ws
