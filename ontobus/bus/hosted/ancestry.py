"""The scripts that this process runs, or was started by, within the agent's command."""

import os
import sys
from contextlib import suppress

import psutil

from ontobus.support.hosting import ACTOR_VARIABLE


def running_scripts() -> list[str]:
    """The scripts' absolute paths, the outermost first. The search ends at the host, which has no actor."""
    own = getattr(sys.modules.get("__main__"), "__file__", None)
    scripts = [os.path.abspath(own)] if own and os.path.isfile(own) else []
    with suppress(psutil.Error):
        process = psutil.Process().parent()
        while process and process.environ().get(ACTOR_VARIABLE):
            scripts += _scripts_of(process)
            process = process.parent()
    return scripts[::-1]


def _scripts_of(process: psutil.Process) -> list[str]:
    """The program, and its first argument that is no option: an interpreter's script."""
    program, *arguments = process.cmdline() or [""]
    words = [word for word in arguments if not word.startswith("-")][:1]
    if os.sep in program:
        words.append(program)
    # A script may have changed its folder since it started.
    folders = (process.environ().get("PWD", os.sep), process.cwd())
    paths = (os.path.normpath(os.path.join(folder, word)) for word in words for folder in folders)
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]
