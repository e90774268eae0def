"""The operator's terminal, without the cost of starting Python and loading pydantic for each command."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from ontobus.cli.main import main
from tests.helpers import Folder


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
