"""Real watchers, skills with handlers, and the processes that they start."""

import json
import os
import resource
import subprocess
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

import pytest

from tests.forked import run_command, start_command
from tests.helpers import ONTOBUS, wait_until

MAKE_TASK = 'tx.create("Task", {"title": event.entity.id, "status": "open"})'
_PRELUDE = """\
import os, pathlib, subprocess, sys, time
import ontobus

ROOT = pathlib.Path(os.environ["ONTOBUS_WORKSPACE"])

def note(name, text):
    with open(ROOT / name, "a") as file:
        file.write(f"{text}\\n")

def await_file(name):
    while not (ROOT / name).exists():
        time.sleep(0.01)

def handle(event, tx):
"""


def handler_skill(ws, body=MAKE_TASK, *, name="tasks", reads=("Commitment",), writes=("Task",), **options):
    """A skill whose one subscription runs `body`, which may use `note` and `await_file`."""
    ws.write(f"skills/{name}/handler.py", _PRELUDE + textwrap.indent(textwrap.dedent(body), "    "))
    how = {} if "run" in options else {"handler": "handler.py:handle"}
    return ws.skill(
        name, reads=list(reads), writes=list(writes), subscribes=[{"type": reads[0], **how, **options}]
    )


def foreign_create(entity_id, type="Commitment", timestamp=None, **properties):
    record = {"op": "create", "entity": {"id": entity_id, "type": type, "properties": properties}}
    return record | ({"timestamp": timestamp} if timestamp else {})


def commitments(ws, *ids, **properties):
    with ws.connect() as operator:
        for entity_id in ids:
            operator.create("Commitment", {"description": "Send it", **properties}, id=entity_id)


def task_titles(ws):
    with ws.connect() as operator:
        return sorted(task.properties["title"] for task in operator.query("Task"))


def deliver_once(ws, *args):
    """A handler's own traceback may be printed, but never one of the watcher's."""
    result = run_command(["watch", "--once", "--json", *args], ws.root)
    assert result.returncode == 0 and "Exception in thread" not in result.stderr, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def whole_lines(path):
    """The lines of a file that another process may be writing."""
    return path.read_text().split("\n")[:-1] if path.exists() else []


def records_of(log):
    """Fails, as `ontology.py` would, unless each line is JSON or blank."""
    return [json.loads(line) for line in log.read_bytes().splitlines() if line.strip()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def children_of(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, listing.read_text().split())
    return found


def descendants_of(pid):
    return [one for child in children_of(pid) for one in (child, *descendants_of(child))]


def cpu_seconds(pid):
    """What the living threads of a process and of its descendants have used."""
    own = sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return own / 1e9 + sum(map(cpu_seconds, children_of(pid)))


def run_limited(ws, limit, size, *args):
    """Run a command under one of `resource`'s limits."""
    return subprocess.run(
        [*ONTOBUS, *args],
        cwd=ws.root,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
        capture_output=True,
        text=True,
        timeout=120,
    )


def start_script(ws, script, *args, **options):
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, args)]
    return subprocess.Popen(command, cwd=ws.root, **options)


def in_own_namespace(setup, *options):
    """A prefix that runs a command after `setup`, as root of a user namespace that only it sees."""
    return usable(["unshare", "-Ur", *options, "sh", "-c", f'{setup} && exec "$@"', "sh"])


def usable(prefix):
    if subprocess.run(["env", *prefix, "true"], capture_output=True).returncode:
        pytest.skip("user namespaces are not available here")
    return prefix


class Watch:
    """A running `ontobus watch --json`. It is forked, unless a `command` says how to start ontobus."""

    def __init__(self, ws, *args, command=None):
        stem = ws.root.parent / f"watch-{os.urandom(4).hex()}"
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with open(self._out, "w") as out, open(self._err, "w") as err:
            self.process = start_command(
                ["watch", "--json", *args], ws.root, program=command, stdout=out, stderr=err
            )

    @property
    def remarks(self):
        return self._err.read_text()

    def reports(self, outcome=None):
        reports = map(json.loads, whole_lines(self._out))
        return [report for report in reports if outcome in (None, report["outcome"])]

    def await_remark(self, text):
        self._await(lambda: text in self.remarks)
        return self

    def await_report(self, entity_id, outcome="delivered"):
        return self._await(lambda: [one for one in self.reports(outcome) if one["entity"] == entity_id])[0]

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.remarks

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _await(self, condition):
        def checked():
            assert self.process.poll() is None, self.remarks
            return condition()

        try:
            return wait_until(checked, 30)
        except AssertionError as error:
            error.add_note(f"{self.remarks}\n{self.reports()}")
            raise


@pytest.fixture
def watch(ws):
    """Starts a watcher and waits until it is up. Whatever still runs after the test is killed."""
    started = []

    def start(*args, **options):
        started.append(Watch(ws, *args, **options))
        return started[-1].await_remark("watching")

    yield start
    for watcher in started:
        watcher.kill()


def save_by_rename(file, old, new):
    draft = file.with_name("draft~")
    draft.write_text(file.read_text().replace(old, new))
    draft.replace(file)
