"""Where the `ontobus` program starts."""

import gc
import os
import sys


def main() -> int:
    # Commands make few cycles, and looking for them, also on exit, costs a tenth of their time.
    gc.set_threshold(100_000)
    code = _run(sys.argv[1:])
    gc.freeze()
    if code == 0 and _is_all_done():
        # Taking the interpreter apart, module by module, costs as much as most commands' own work.
        os._exit(code)
    return code


def _is_all_done() -> bool:
    """Flush the output, and return whether an orderly exit would have nothing else to do."""
    threading = sys.modules.get("threading")
    if "atexit" in sys.modules or (threading and threading.active_count() > 1):
        return False
    if sys.getprofile() or sys.gettrace():
        return False
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except (OSError, ValueError):
        return False
    return True


def _run(words: list[str]) -> int:
    """Run a command. The hook that `init --host` writes precedes each tool call, so it skips the parser."""
    if len(words) == 4 and words[0] == "hook" and words[2] == "--workspace":
        from ontobus.hosts.hook import answer_hook

        return answer_hook(words[1], words[3])
    import argparse

    from ontobus.cli.main import main as run_command

    # Nothing here is translated, yet argparse would import `locale` and look each of its texts up.
    vars(argparse)["_"] = lambda text: text
    return run_command(words)
