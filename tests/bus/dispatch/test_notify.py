"""`watch --notify`: waking an agent with a command."""

import json
import shlex
import sys
import threading

import pytest

from ontobus.bus.dispatch.notify_command import NotifyCommand
from ontobus.support.errors import OntobusError
from tests.helpers import wait_until
from tests.running import commitments, foreign_create, handler_skill, is_running, whole_lines

AGENT = """\
import json, os, sys, time
refuses = os.path.exists("refuse")
with open("calls", "a") as file:
    call = {"text": sys.stdin.read(), "args": sys.argv[1:], "pid": os.getpid(), "env": list(os.environ)}
    print(json.dumps(call), file=file)
print("the agent's answer")
while os.path.exists("hold"):
    time.sleep(0.01)
sys.exit(9 if refuses else 0)
"""


@pytest.fixture
def agent(ws):
    """A command that notes its calls, waits while the file `hold` exists, and fails if `refuse` does."""
    ws.skill("brief", reads=["Task"])
    return shlex.join([sys.executable, str(ws.write("agent.py", AGENT))])


def calls(ws, at_least=0):
    wait_until(lambda: len(whole_lines(ws.root / "calls")) >= at_least)
    return list(map(json.loads, whole_lines(ws.root / "calls")))


def tasks(ws, *ids):
    ws.append(*(foreign_create(entity_id, "Task") for entity_id in ids))


def test_once_tells_of_what_handlers_made_and_a_second_run_does_not(ws, agent):
    handler_skill(ws)
    commitments(ws, "c1", "c2")
    for deliveries in (2, 0):
        result = ws.run("watch", "--once", "--json", "--notify", f"{agent} '$HOME; a' *")
        assert len(list(map(json.loads, result.stdout.splitlines()))) == deliveries
    (call,) = calls(ws)
    assert '"brief" has pending events: 2 Task.' in call["text"]
    assert call["args"] == ["$HOME; a", "*"]
    assert len(ws.json("inbox", "--as", "brief")) == 2


def test_the_command_gets_no_identity(ws, agent, monkeypatch):
    identity = {"ONTOBUS_ACTOR", "ONTOBUS_HOST", "ONTOBUS_SKILL"}
    for name in (*identity, "KEPT"):
        monkeypatch.setenv(name, "brief")
    monkeypatch.chdir(ws.root)
    NotifyCommand(agent).run("notice", threading.Event())
    assert set(calls(ws)[0]["env"]) & {*identity, "KEPT"} == {"KEPT"}


def test_skill_narrows_the_notice(ws, agent):
    ws.skill("other", reads=["Task"])
    tasks(ws, "t1")
    result = ws.run("watch", "--once", "--skill", "other", "--notify", agent)
    (call,) = calls(ws)
    assert '"other"' in call["text"] and "brief" not in call["text"]
    assert "not served" not in result.stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [("", "is empty"), ("true 'open", "no closing quotation"), ("./absent now", "'./absent' is not found")],
)
def test_a_command_that_could_never_run_is_refused_at_the_start(ws, command, cause):
    assert cause in ws.run("watch", "--notify", command, code=2).stderr


def test_a_slow_command_holds_up_no_handler_and_what_came_meanwhile_is_told_in_one_call(ws, agent, watch):
    handler_skill(ws)
    hold = ws.write("hold", "")
    watcher = watch("--notify", agent)
    tasks(ws, "first")
    calls(ws, 1)
    for burst in range(10):
        tasks(ws, *(f"t{burst}-{number}" for number in range(100)))
    commitments(ws, "c1")
    watcher.await_report("c1")
    ws.run("watch", "--once", "--notify", agent)
    assert len(calls(ws)) == 1
    hold.unlink()
    assert "1002 Task" in calls(ws, 2)[1]["text"]


def test_a_steady_stream_is_told_while_it_lasts(ws, agent, watch):
    watch("--notify", agent)
    numbers = iter(range(10**6))
    wait_until(lambda: tasks(ws, f"t{next(numbers)}") or calls(ws))
    assert "Task" in calls(ws)[0]["text"]


def test_a_failing_command_is_reported_once_and_its_events_are_told_again(ws, agent, watch):
    refuse = ws.write("refuse", "")
    tasks(ws, "t1")
    assert "exited with status 9" in ws.run("watch", "--once", "--notify", agent, code=2).stderr
    watcher = watch("--notify", agent)
    calls(ws, 3)
    refuse.unlink()
    watcher.await_remark("notified")
    assert watcher.remarks.count("exited with status 9") == 1
    assert len({call["text"] for call in calls(ws, 4)}) == 1


def test_a_command_that_hangs_is_ended():
    with pytest.raises(OntobusError, match="sleep was stopped after"):
        NotifyCommand("sleep 600", timeout=0.1).run("notice", threading.Event())


def test_stopping_ends_the_command_and_its_events_stay_untold(ws, agent, watch):
    hold = ws.write("hold", "")
    tasks(ws, "t1")
    watcher = watch("--notify", agent)
    (call,) = calls(ws, 1)
    watcher.stop()
    assert not is_running(call["pid"])
    hold.unlink()
    ws.run("watch", "--once", "--notify", agent)
    assert len(calls(ws)) == 2
