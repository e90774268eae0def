"""The operator's terminal and the hook, without the cost of starting Python for each call."""

import io
import json
import os
import shlex
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from ontobus.cli.main import main
from ontobus.hosts.hook import answer_hook
from tests.helpers import Folder


def run_hook_in_process(command, event, variables):
    """Stands in for `replay.run_hook`."""
    *_, host, _, workspace = shlex.split(command)
    with (
        patch.dict(os.environ, variables),
        patch("sys.stdin", io.TextIOWrapper(io.BytesIO(event.encode()))),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as errors,
    ):
        return CompletedProcess(command, answer_hook(host, workspace), out.getvalue(), errors.getvalue())


class QuickFolder(Folder):
    """Runs commands in the test's own process, unless they need an input or an environment of their own."""

    def run(self, *args, code=0, stdin=None, env=None):
        if stdin is not None or env is not None:
            return super().run(*args, code=code, stdin=stdin, env=env)
        words = [json.dumps(arg) if isinstance(arg, dict | list) else str(arg) for arg in args]
        with (
            chdir(self.root),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as errors,
        ):
            result = CompletedProcess(words, main(words), out.getvalue(), errors.getvalue())
        assert code is None or result.returncode == code, result.stdout + result.stderr
        return result
