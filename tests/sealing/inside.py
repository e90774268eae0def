"""Running test code inside a sandbox."""

import json
import subprocess
import sys
from contextlib import contextmanager
from textwrap import dedent

from tests.helpers import ONTOBUS

_PREAMBLE = """
import json, os, subprocess, sys, ontobus

def refusal(action, *args, **options):
    try:
        action(*args, **options)
    except ontobus.OntobusError as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("it was allowed")
"""


def script(ws, code, skill="crm"):
    return [sys.executable, str(ws.write(f"skills/{skill}/script.py", _PREAMBLE + dedent(code)))]


def python(ws, code, **options):
    """What the code prints when `crm` runs it. A failed assertion in it fails the test."""
    return ws.run("run", "crm", "--", *script(ws, code), **options).stdout


@contextmanager
def started(ws, *command):
    """A sealed command that has printed `ready`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*ONTOBUS, "run", "crm", "--", *command], cwd=ws.root, **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def authors(ws):
    """The skill and the level of each record that ontobus wrote."""
    records = (json.loads(line) for line in ws.log.read_text().splitlines())
    stamps = (next(iter(record.values())) for record in records)
    return {
        (stamp.get("skill"), stamp["level"])
        for stamp in stamps
        if isinstance(stamp, dict) and "level" in stamp
    }
