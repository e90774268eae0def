"""The table of session calls, and what follows from it."""

import inspect

import pytest

from ontobus.bus.session.local import LocalSession
from ontobus.bus.session.protocol import SESSION_CALLS, Session
from tests.running import commitments, deliver_once, handler_skill, task_titles, whole_lines

NOT_FOR_HANDLERS = {
    "commit": [[{"op": "create", "type": "Task", "properties": {"title": "Unstaged", "status": "open"}}]],
    "memory_write": ["create_entities", [{"name": "Unstaged", "entityType": "Idea", "observations": []}]],
    "project_memory_append": ["garden", "Unstaged"],
    "inbox": [],
}


def parameters_of(method):
    return [(one.name, one.default) for one in inspect.signature(method).parameters.values()]


@pytest.mark.parametrize("call", SESSION_CALLS)
def test_a_local_session_answers_each_call_as_it_is_declared(call):
    assert parameters_of(getattr(LocalSession, call)) == parameters_of(getattr(Session, call))


def test_every_call_that_is_no_read_is_tried_below():
    assert set(NOT_FOR_HANDLERS) == {name for name, effect in SESSION_CALLS.items() if effect != "read"}


def test_a_handler_can_read_but_not_write_past_its_transaction(ws):
    body = f"""
        for name, arguments in {NOT_FOR_HANDLERS!r}.items():
            try:
                tx._session.call(name, *arguments)
            except ontobus.InvalidInput as error:
                note("refusals", f"{{name}}: {{error.message}}")
        tx.create("Task", {{"title": tx.get("c1").id, "status": "open"}})
    """
    handler_skill(ws, body, writes=["Task", "Idea", "ProjectMemory"])
    commitments(ws, "c1")
    deliver_once(ws)
    refusals = [f"{name}: the channel has no such call" for name in NOT_FOR_HANDLERS]
    assert whole_lines(ws.root / "refusals") == refusals
    assert task_titles(ws) == ["c1"]
