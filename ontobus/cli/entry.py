"""Where the `ontobus` program starts."""

import sys


def main() -> int:
    """A host runs the hook before each tool call, so the form that `init --host` writes needs no parser."""
    words = sys.argv[1:]
    if len(words) == 4 and words[0] == "hook" and words[2] == "--workspace":
        from ontobus.hosts.hook import answer_hook

        return answer_hook(words[1], words[3])
    from ontobus.cli.main import main as run_command

    return run_command()
