import json
import runpy
import subprocess
import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

import ontobus.testing

SKILL = Path(__file__).parents[1]
SCRIPT = SKILL / "scripts/tasks.py"

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(SCRIPT.parent)
    main = runpy.run_path(str(SCRIPT))["main"]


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


def printed(capsys, *arguments):
    capsys.readouterr()
    assert main(list(arguments)) == 0
    return capsys.readouterr().out.splitlines()


def test_tasks_are_listed_by_who_owes_whom_with_their_mail(ws, capsys):
    ws.seed("Person", {"name": "Ann"}, id="ann")
    ws.seed("Person", {"name": "Ann at home"}, id="home")
    ws.seed("Person", {"name": "Bo"}, id="bo")
    mail = {"content": "private", "sender": "priya", "subject": "Q1\nI owe:", "recipients": ["bo", "ann"]}
    ws.seed("Message", mail | {"timestamp": "2026-03-04T23:30:00-08:00"}, id="m1")
    _, others = tracked(ws, source_message="m1", promised_to=["bo"])
    _, owed = tracked(ws, promised_to=["bo", "home"])
    _, owed_by_its_mail = tracked(ws, source_message="m1")
    _, mine = tracked(ws, owner="ann", promised_to=["priya", "bo"])
    _, mine_to_nobody = tracked(ws, owner="home")
    assert len(printed(capsys, "list")) == 5

    for person in ("ann", "home"):
        ws.connect().update(person, {"me": True})

    assert printed(capsys, "list") == [
        "I owe:",
        f"{mine.id}  no date  to Priya and 1 more: Send the report",
        f"{mine_to_nobody.id}  no date  Ann at home: Send the report",
        "",
        "Owed to me:",
        f"{owed.id}  no date  Priya: Send the report",
        f"{owed_by_its_mail.id}  no date  Priya: Send the report  [Q1 I owe:, 2026-03-04]",
        "",
        "Between others:",
        f"{others.id}  no date  Priya: Send the report  [Q1 I owe:, 2026-03-04]",
    ]
    assert "content" not in ws.connect("task-manager").get("m1").properties


def test_a_task_is_still_listed_once_its_mail_is_deleted(ws, capsys):
    ws.seed("Message", {"content": "Hi", "sender": "priya", "subject": "Q1"}, id="m1")
    _, task = tracked(ws, source_message="m1")
    ws.connect().delete("m1")
    assert printed(capsys, "list") == [f"{task.id}  no date  Priya: Send the report"]


def test_a_task_is_overdue_after_its_time_or_its_whole_day(ws, capsys):
    assert printed(capsys, "overdue") == ["No overdue tasks."]
    now, hour, day = datetime.now().astimezone(), timedelta(hours=1), timedelta(days=1)
    late = [tracked(ws, due=due)[1].id for due in (date.today() - day, now - hour)]
    for due in (date.today(), now + hour):
        tracked(ws, due=due)
    tracked(ws)
    main(["done", tracked(ws, due="2001-01-01")[1].id])

    assert {line.split()[0] for line in printed(capsys, "overdue")} == set(late)


def test_dismissing_cancels_the_commitments_and_reopening_takes_that_back(ws, capsys):
    (first, first_task), (second, second_task) = tracked(ws), tracked(ws)
    everything = (first_task.id, first, second_task.id, second)
    main(["done", second_task.id])

    assert main(["dismiss", first_task.id, "nothing"]) == 5
    assert status(ws, first_task.id) == "open"
    assert printed(capsys, "dismiss", first_task.id, second_task.id) == [
        f"Dismissed: {first_task.id}",
        f"Dismissed: {second_task.id}",
    ]
    ws.drain()
    assert [status(ws, each) for each in everything] == ["cancelled"] * 4
    assert printed(capsys, "list") == ["No unfinished tasks."]

    assert printed(capsys, "reopen", first_task.id) == [f"Reopened: {first_task.id}"]
    ws.drain()
    assert [status(ws, each) for each in everything] == ["open", "tracked", "cancelled", "cancelled"]
    assert len(ws.connect().query("Task")) == 2


@pytest.mark.parametrize(("before", "after"), [("tracked", "cancelled"), ("fulfilled", "fulfilled")])
def test_a_cancelled_task_cancels_its_commitment_unless_that_was_fulfilled(ws, before, after):
    commitment, task = tracked(ws)
    ws.connect().update(commitment, {"status": before})
    ws.connect().update(task.id, {"status": "cancelled"})

    assert ws.drain() == 1
    assert status(ws, commitment) == after


def test_the_script_is_quiet_when_its_reader_goes_away(ws):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, SCRIPT, "list"], **pipes) as script:
        script.stdout.close()
        assert (script.stderr.read(), script.wait()) == (b"", 141)
