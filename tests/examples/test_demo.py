import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import ontobus
from tests.helpers import ONTOBUS, wait_until


def processes_under(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if os.readlink(link).startswith(str(folder)):
                found.append(link.parent.name)
    return found


def test_the_demo_tells_the_same_story_whatever_surrounds_it(ws, tmp_path):
    scratch, kept = tmp_path / "scratch", tmp_path / "a kept one"
    scratch.mkdir()
    ws.policy(anonymous="deny")
    before = sorted(ws.root.rglob("*"))
    ambient = {"ONTOBUS_WORKSPACE": str(ws.root), "ONTOBUS_SKILL": "stranger", "ONTOBUS_STORE": "nonsense"}

    story = ws.run("--as", "nobody", "demo", env={**ambient, "TMPDIR": str(scratch)}).stdout
    again = ws.run("demo", "--keep", kept, env={"PATH": ""}).stdout

    assert story.partition("Every step")[0] == again.partition("Every step")[0]
    assert story.count("--fulfills--> Commitment (tracked)") == 3
    for line in ("daily-brief may not read Message", "Created Task has status=open", "mails: 0 new"):
        assert line in story
    assert sorted(ws.root.rglob("*")) == before
    assert list(scratch.iterdir()) == processes_under(tmp_path) == []
    with ontobus.connect("daily-brief", workspace=kept) as brief:
        assert [event.event for event in brief.inbox()].count("created") == 3


@pytest.mark.parametrize("name", [".", "notes.txt", ""])
def test_keep_refuses_what_is_not_an_empty_folder(ws, name):
    ws.write("notes.txt", "mine")
    before = sorted(ws.root.rglob("*"))
    assert "new or empty folder" in ws.run("demo", "--keep", name, code=2).stderr
    assert sorted(ws.root.rglob("*")) == before


SABOTAGED = """
import sys
from ontobus.cli.commands import demo
from ontobus.cli.main import main

def install(folder, real=demo.install_examples):
    real(folder)
    file = folder / sys.argv[1]
    file.write_text(file.read_text().replace(*sys.argv[2:]))

demo.install_examples = install
sys.exit(main(["demo"]))
"""


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("task-manager/scripts/tasks.py", '"tracked"', '"cancelled"', "to be tracked"),
        ("daily-brief/SKILL.md", "reads: [Task,", "reads: [Message, Task,", "exit code 3, not 0"),
    ],
)
def test_the_demo_fails_when_a_step_does_not_hold(tmp_path, file, old, new, complaint):
    command = [sys.executable, "-c", SABOTAGED, file, old, new]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert (result.returncode, complaint in result.stderr) == (1, True), result.stderr
    assert "Every step" not in result.stdout
    wait_until(lambda: not processes_under(tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_demo_leaves_no_process(tmp_path, stop):
    with subprocess.Popen([*ONTOBUS, "demo", "--keep", tmp_path], stdout=subprocess.PIPE, text=True) as demo:
        next(line for line in demo.stdout if "watching" in line)
        assert processes_under(tmp_path)
        demo.send_signal(stop)
        demo.communicate()
    wait_until(lambda: not processes_under(tmp_path))
