"""Where the `ontobus` program starts."""

import gc
import sys


def main() -> int:
    # Commands make few cycles, and looking for them, also on exit, costs a tenth of their time.
    gc.set_threshold(100_000)
    code = _run(sys.argv[1:])
    gc.freeze()
    return code


def _run(words: list[str]) -> int:
    """Run a command. The hook that `init --host` writes precedes each tool call, so it skips the parser."""
    if len(words) == 4 and words[0] == "hook" and words[2] == "--workspace":
        from ontobus.hosts.hook import answer_hook

        return answer_hook(words[1], words[3])
    from ontobus.cli.main import main as run_command

    return run_command(words)
