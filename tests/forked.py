"""The command line in a real process that is forked with ontobus already imported.

Starting Python and importing pydantic or the MCP SDK would otherwise take most of the suite's time. A command
whose start matters gets a new interpreter, as do those of the docs, the hosts and the soak.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

from ontobus.cli.entry import main

ONTOBUS = [sys.executable, "-m", "ontobus"]

_SECONDS = 120
_NEVER_FORKED = {"run", "demo", "hook"}
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR")


def _start_up_settings(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


_USUAL_SETTINGS = _start_up_settings(os.environ)
_CONTEXT = multiprocessing.get_context("forkserver")
# A child imports the main module again, which is pytest's script unless xdist runs the tests.
_MAIN = [] if "PYTEST_XDIST_WORKER" in os.environ else ["pytest"]
_CONTEXT.set_forkserver_preload([__name__, *_MAIN, "tests.preloaded"])


def start_command(words, cwd, variables=None, *, program=None, **streams):
    """Start `ontobus WORDS`, and return a Popen or its like. A `program` is started afresh in its place.

    Each of `stdin`, `stdout` and `stderr` is an open file or PIPE.
    """
    environment = {**os.environ, **(variables or {})}
    if program or _NEVER_FORKED.intersection(words) or _start_up_settings(environment) != _USUAL_SETTINGS:
        return subprocess.Popen([*(program or ONTOBUS), *words], cwd=cwd, env=environment, **streams)
    return _Forked(words, cwd, environment, **streams)


def run_command(words, cwd, stdin="", variables=None):
    """Run `ontobus WORDS` to its end."""
    with ExitStack() as files:
        given, out, errors = (files.enter_context(tempfile.TemporaryFile("a+")) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        process = start_command(words, cwd, variables, stdin=given, stdout=out, stderr=errors)
        files.callback(process.kill)
        code = process.wait(_SECONDS)
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(words, code, out.read(), errors.read())


class _Forked:
    """A child of the fork server, with as much of Popen's interface as the tests use."""

    def __init__(self, words, cwd, environment, *, stdout, stderr, stdin=None):
        self.args = words
        with ExitStack() as theirs:
            if stdin is None:
                stdin = theirs.enter_context(open(os.devnull, "rb"))
            if stdin == subprocess.PIPE:
                stdin, self.stdin = _pipe()
                theirs.enter_context(stdin)
            if stdout == subprocess.PIPE:
                self.stdout, stdout = _pipe()
                theirs.enter_context(stdout)
            # A Connection is how multiprocessing hands a descriptor over.
            streams = [
                theirs.enter_context(Connection(os.dup(one.fileno()))) for one in (stdin, stdout, stderr)
            ]
            self._process = _CONTEXT.Process(
                target=_run, args=(words, cwd, environment, streams), daemon=True
            )
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _run(words, cwd, environment, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    sys.argv = ["ontobus", *words]
    sys.exit(main())
