import json
import runpy
from pathlib import Path

import pytest

import ontobus.testing

SKILL = Path(__file__).parents[1]
main = runpy.run_path(str(SKILL / "scripts/tasks.py"))["main"]


@pytest.fixture
def ws():
    with ontobus.testing.workspace(SKILL) as ws:
        ws.seed("Person", {"name": "Priya"}, id="priya")
        yield ws


def tracked(ws, **properties):
    """A new Commitment, and the Task that was made for it."""
    commitment = ws.seed("Commitment", {"description": "Send the report", "owner": "priya", **properties})
    ws.drain()
    (link,) = ws.connect().related(commitment.id, "fulfills", "incoming")
    return commitment.id, link.entity


def status(ws, entity_id):
    return ws.connect().get(entity_id).properties["status"]


def test_a_commitment_becomes_one_assigned_task(ws):
    commitment, task = tracked(ws, due="2026-03-06")

    expected = {"title": "Send the report", "status": "open", "assignee": "priya", "due": "2026-03-06"}
    assert task.properties == expected
    assert status(ws, commitment) == "tracked"
    assert ws.drain() == 0


@pytest.mark.parametrize("state", ["tracked", "fulfilled", "cancelled"])
def test_a_commitment_that_is_not_pending_is_left_alone(ws, state):
    ws.seed("Commitment", {"description": "Call", "owner": "priya", "status": state})
    assert ws.drain() == 0


def test_a_commitment_appended_with_no_status_is_pending(ws):
    entity = {"id": "c1", "type": "Commitment", "properties": {"description": "Call", "owner": "priya"}}
    with open(ws.root / "memory/ontology/graph.jsonl", "a") as log:
        print(json.dumps({"op": "create", "entity": entity}), file=log)

    ws.drain()
    assert status(ws, "c1") == "tracked"


def test_a_commitment_waits_until_it_has_an_owner(ws):
    ws.seed("Commitment", {"description": "Call"}, id="c1")
    with pytest.raises(ontobus.ConditionFailed, match="assignee must exist"):
        ws.drain()
    assert status(ws, "c1") == "pending"

    ws.connect().update("c1", {"owner": "priya"})
    ws.drain()
    assert status(ws, "c1") == "tracked"


@pytest.mark.parametrize(("before", "after"), [("tracked", "fulfilled"), ("cancelled", "cancelled")])
def test_a_done_task_fulfills_its_commitment_unless_that_was_cancelled(ws, before, after):
    commitment, task = tracked(ws)
    ws.connect().update(commitment, {"status": before})
    ws.connect().update(task.id, {"status": "done"})

    assert ws.drain() == 1
    assert status(ws, commitment) == after


def test_a_task_that_the_skill_itself_marks_done_fulfills_its_commitment(ws):
    commitment, task = tracked(ws)
    ws.connect("task-manager").update(task.id, {"status": "done"})

    assert (ws.drain(), ws.drain()) == (1, 0)
    assert status(ws, commitment) == "fulfilled"


def test_the_script_lists_and_finishes_tasks(ws, capsys):
    _, later = tracked(ws, description="Paint\x1b[2J it")
    commitment, sooner = tracked(ws, due="2026-03-06")

    assert main(["list"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        f"{sooner.id}  2026-03-06  Priya: Send the report",
        f"{later.id}  no date  Priya: Paint [2J it",
    ]
    assert main(["done", sooner.id]) == 0
    assert (status(ws, sooner.id), status(ws, commitment)) == ("done", "fulfilled")
    assert (main(["done", "nothing"]), main(["done", commitment])) == (5, 2)
