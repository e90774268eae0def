"""Runs a case in this process, so that starting Python and importing are no part of its cost."""

import io
import json
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from benchmarks.growth.cases import Case
from ontobus.cli.main import main
from ontobus.mcp.service import Service, Setup
from ontobus.support.workspace import Workspace


def server_setup(root: Path) -> Setup:
    return Setup(Workspace(root), None, None, None, False)


def call(case: Case, root: Path, run: int, empty_store: str) -> None:
    words = [empty_store if word == "STORE" else word for word in case.words]
    given = case.given_text(run)
    if words[0] == "mcp":
        with closing(Service(server_setup(root), print)) as service:
            service.call(words[1], json.loads(given))
    elif words[0] == "hook" or words[-1] == "-":
        command(root, words, given)
    elif case.given is None:
        command(root, words)
    else:
        command(root, [*words, given])


def command(root: Path, words: list[str], stdin: str = "") -> str:
    """What it prints. One that fails would be cheap at any size, so that is an error."""
    printed, told = io.StringIO(), io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with chdir(root), patch("sys.stdin", given), redirect_stdout(printed), redirect_stderr(told):
        code = main(words)
    if code:
        said = told.getvalue() or printed.getvalue()
        raise RuntimeError(f"`{' '.join(words)}` exited with {code}: {said[:500]}")
    return printed.getvalue()
