import json
import re
import shlex
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import ontobus.testing

SKILL = Path(__file__).parents[1]
INBOX, DUE, NAME, ACK = re.findall(r"(?m)^ +(ontobus .*)", (SKILL / "SKILL.md").read_text())


def follow(instruction, **blanks):
    words = shlex.split(re.sub("|".join(blanks) or "$^", lambda blank: blanks[blank[0]], instruction))
    return subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True, check=True).stdout


def test_the_instructions_work_as_written():
    with ontobus.testing.workspace(SKILL) as ws:
        ws.seed("Person", {"name": "Priya", "phone": "555 0100"}, id="priya")
        for name, due in (("today", "2126-03-06T15:00:00+01:00"), ("later", "2126-03-07")):
            ws.seed("Task", {"title": name, "status": "open", "assignee": "priya", "due": due}, id=name)
        ws.seed("Commitment", {"description": "Kept"}, id="kept")
        ws.seed("Commitment", {"description": "Pending"})
        ws.connect().update("kept", {"status": "fulfilled"})

        events = json.loads(follow(INBOX))
        assert [event["entity"]["id"] for event in events] == ["today", "later", "kept"]
        assert [task["id"] for task in json.loads(follow(DUE, TOMORROW="2126-03-07"))] == ["today"]
        assert json.loads(follow(NAME, PERSON_ID="priya"))["properties"] == {"name": "Priya"}
        follow(ACK, EVENT_ID=" ".join(event["id"] for event in events[:2]))
        assert [event.entity.id for event in ws.connect("daily-brief").inbox()] == ["kept"]


def test_an_unfinished_task_gives_one_reminder_when_it_comes_due():
    with ontobus.testing.workspace(SKILL) as ws:
        brief, due = ws.connect("daily-brief"), ws.now() + timedelta(days=2)
        for status in ("open", "done", "cancelled"):
            ws.seed("Task", {"title": "Report", "status": status, "due": due}, id=status)
        assert [event.entity.id for event in brief.inbox()] == ["open", "done"]
        brief.ack(*brief.inbox())

        ws.advance("47h")
        assert brief.inbox() == []
        ws.advance("2h")
        (reminder,) = json.loads(follow(INBOX))
        assert (reminder["event"], reminder["entity"]["id"]) == ("due", "open")

        follow(ACK, EVENT_ID=reminder["id"])
        ws.advance("30d")
        assert brief.inbox() == []
