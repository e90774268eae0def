"""The example skills as a set. Each one's own behaviour is tested in its folder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import skills_ref

import ontobus.testing
from tests.helpers import require

EXAMPLES = Path(__file__).parents[2] / "skills_example"
SKILLS = sorted(file.parent for file in EXAMPLES.glob("*/SKILL.md"))


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)
def test_a_skill_is_valid_and_names_no_other(skill):
    assert skills_ref.validate(skill) == []
    files = [file for file in skill.rglob("*") if file.is_file() and file.suffix != ".pyc"]
    text = "".join(file.read_text() for file in files)
    assert [other.name for other in SKILLS if other.name in text] == [skill.name]


def test_check_finds_no_fault(ws):
    require(shutil.which("node"), "needs Node.js")
    shutil.copytree(EXAMPLES, ws.root / "skills")
    assert len(ws.json("scan", "--json")["skills"]) == 4
    findings = ws.json("check", "--json", "--fail-on", "warning")["findings"]
    assert [(each["rule"], each["severity"]) for each in findings] == [("delivery-cycle", "info")]


def test_the_real_watcher_takes_mail_through_every_skill():
    require(shutil.which("node"), "needs Node.js")

    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout

    email = EXAMPLES / "email-commitments"
    with ontobus.testing.workspace(*SKILLS) as ws:
        run(email / "scripts/read_mail.py", email / "assets/sample.mbox")
        deliveries = map(json.loads, run("-m", "ontobus", "watch", "--once", "--json").splitlines())

        assert {delivery["outcome"] for delivery in deliveries} - {"conflict"} == {"delivered"}
        assert [len(ws.connect().query(type)) for type in ("Task", "Event")] == [3, 3]
        # The sample's dates have all passed, so each Task is both news and a reminder.
        kinds = sorted(event.event for event in ws.connect("daily-brief").inbox())
        assert kinds == ["created"] * 3 + ["due"] * 3
