"""Running test code inside a sandbox. The test's own process is its parent, which saves starting one."""

import json
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from textwrap import dedent

from ontobus.bus.sealing.sandbox import sealed
from ontobus.cli.main import main
from ontobus.registry.access import resolve
from ontobus.support.workspace import Workspace

_PREAMBLE = """
import json, os, subprocess, sys, ontobus

def refusal(action, *args, **options):
    try:
        action(*args, **options)
    except ontobus.OntobusError as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("it was allowed")
"""


def script(ws, code):
    return [sys.executable, str(ws.write("skills/crm/script.py", _PREAMBLE + dedent(code)))]


@contextmanager
def started(ws, *command, skill="crm"):
    """A sealed command, with pipes for its input and output. It must end well."""
    workspace = Workspace(ws.root)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with sealed(workspace, resolve(workspace, skill), command, folder=ws.root, **pipes) as running:
        yield running.process
        assert running.process.wait(120) == 0


def output(ws, *command, skill="crm"):
    with started(ws, *command, skill=skill) as process:
        return process.communicate(timeout=120)[0].decode()


def python(ws, code):
    """What the code prints when `crm` runs it. A failed assertion in it fails the test."""
    return output(ws, *script(ws, code))


def cli(ws, *args, code=0):
    """All that a command says outside the sandbox."""
    with redirect_stdout(said := StringIO()), redirect_stderr(said):
        assert main(["--workspace", str(ws.root), *args]) == code, said.getvalue()
    return said.getvalue()


def stored(ws, type_name):
    with ws.connect() as operator:
        return [entity.properties for entity in operator.query(type_name)]


def authors(ws):
    """The skill and the level of each record that ontobus wrote."""
    records = (json.loads(line) for line in ws.log.read_text().splitlines())
    stamps = (next(iter(record.values())) for record in records)
    return {
        (stamp.get("skill"), stamp["level"])
        for stamp in stamps
        if isinstance(stamp, dict) and "level" in stamp
    }
