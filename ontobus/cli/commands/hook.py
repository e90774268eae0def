"""Answer one of an agent host's hooks: the event comes on standard input, and the answer goes out as JSON.

The host calls this, as `ontobus init --host HOST` has set up. A failure exits 1, never 2, with which
Claude Code would block the tool call.
"""

import os
from argparse import ArgumentParser, Namespace

from ontobus.hosts.hook import answer_hook
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", help="openclaw, claude-code or opencode")


def run(args: Namespace) -> int:
    named = args.workspace or os.environ.get("ONTOBUS_WORKSPACE") or os.environ.get("CLAUDE_PROJECT_DIR")
    return answer_hook(args.host, named or str(Workspace.find().root))
