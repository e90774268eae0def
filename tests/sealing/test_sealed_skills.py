"""Handlers, the example skills and the MCP server, all as they are, inside a sandbox."""

import shutil
import sys
from pathlib import Path

from tests.helpers import ONTOBUS
from tests.mcp_server.wire import Client
from tests.sealing.inside import authors, python

EXAMPLES = Path(__file__).parents[2] / "skills_example"


def test_the_examples_run_sealed_and_are_shown_so(ws, bubblewrap):
    for name in ("email-commitments", "task-manager"):
        shutil.copytree(EXAMPLES / name, ws.root / "skills" / name)
    ws.policy(sealed=["email-commitments", "task-manager"])
    mail = "skills/email-commitments"
    ws.run(
        "run",
        "email-commitments",
        "--",
        "python",
        f"{mail}/scripts/read_mail.py",
        f"{mail}/assets/sample.mbox",
    )
    ws.run("watch", "--once")
    tasks = ws.json("list", "-t", "Task")
    assert len(tasks) == len(ws.json("list", "-t", "Commitment")) > 0
    ws.run(
        "run", "task-manager", "--", "python", "skills/task-manager/scripts/tasks.py", "done", tasks[0]["id"]
    )
    assert len(ws.json("query", "-t", "Commitment", "-w", {"status": "fulfilled"})) == 1
    assert authors(ws) == {("email-commitments", "sealed"), ("task-manager", "sealed")}
    for args in (["map"], ["audit"], ["why", "--id", tasks[0]["id"]]):
        lines = ws.run(*args).stdout.splitlines()
        assert any("task-manager" in line and "sealed" in line for line in lines), args


def test_mcp_serves_inside(crm):
    client = Client(cwd=crm.root, command=[*ONTOBUS, "run", "crm", "--", "ontobus", "mcp"])
    client.call("create_entities", entities=[{"name": "Bo", "entityType": "Person", "observations": []}])
    assert sorted(client.names()) == ["Ada", "Bo"]
    note = {"name": "x", "entityType": "Note", "observations": []}
    assert "may not write Note" in client.refusal("create_entities", entities=[note])
    assert client.close() == 0
    assert authors(crm) == {("crm", "sealed")}


def test_a_postgresql_store_is_reached_only_through_the_channel(crm, postgres):
    crm.policy(sealed={"crm": {"network": True}})
    store = {"ONTOBUS_STORE": postgres.url()}
    code = f"""
        assert "ONTOBUS_STORE" not in os.environ
        assert b"postgresql:" not in open("/proc/1/environ", "rb").read()
        assert not os.path.exists({str(postgres.socket)!r})
        ontobus.connect().create("Person", {{"name": "Bo"}})
        """
    python(crm, code, env=store)
    assert [person["properties"] for person in crm.json("list", env=store)] == [{"name": "Bo"}]


def handled_by(ws, code, **subscription):
    ws.write("skills/crm/h.py", code)
    subscription = {"type": "Person", "attempts": 1, **subscription}
    ws.skill("crm", reads=["Person"], writes=["Task"], subscribes=[subscription])
    return ws.run("watch", "--once").stdout


def test_a_handler_is_imported_inside_and_can_connect(crm):
    code = f"""
import os, ontobus
sees_log = os.path.exists({str(crm.log)!r})
def on(event, tx):
    name = tx.get("p1").properties["name"]
    ontobus.connect(__file__).create("Task", {{"title": name, "sees_log": sees_log}})
"""
    assert "delivered" in handled_by(crm, code, handler="h.py:on")
    (task,) = crm.json("list", "-t", "Task")
    assert task["properties"] == {"title": "Ada", "sees_log": False}
    assert authors(crm) == {("crm", "sealed")}


def test_a_program_as_handler_is_sealed_too(crm):
    code = f"""
import json, os, subprocess
name = json.loads(subprocess.check_output(["ontobus", "get", "--id", "p1"]))["properties"]["name"]
properties = {{"title": name, "sees_log": os.path.exists({str(crm.log)!r})}}
print(json.dumps([{{"op": "create", "type": "Task", "properties": properties}}]))
"""
    assert "delivered" in handled_by(crm, code, run=[sys.executable, "h.py"])
    assert crm.json("list", "-t", "Task")[0]["properties"] == {"title": "Ada", "sees_log": False}


def test_a_handler_that_hangs_or_garbles_its_channel_fails_alone(crm):
    crm.append(
        *(
            {"op": "create", "entity": {"id": name, "type": "Person", "properties": {"name": name}}}
            for name in ("garble", "fine")
        )
    )
    code = """
import os, sys, time
def on(event, tx):
    if event.entity.id == "p1":
        time.sleep(600)
    if event.entity.id == "garble":
        os.write(int(sys.argv[1]), b"\\xff" * 64)
"""
    hung, garbled, fine = handled_by(crm, code, handler="h.py:on", timeout=2).splitlines()
    assert "Timeout" in hung and "size limit" in garbled and "delivered" in fine
