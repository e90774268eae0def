"""Run a command with the not-found text and the exit codes of ontology.py.

Its commands: create, get, query, list, update, delete, relate, related, validate, schema-append.
COMMAND --help gives each one's flags.
"""

from argparse import REMAINDER, ArgumentParser, Namespace

from ontobus.cli.main import parse
from ontobus.cli.output import say, tell
from ontobus.support.errors import InvalidInput, NotFound


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", metavar="COMMAND", nargs=REMAINDER, help="with its flags, such as get --id ID"
    )


def run(args: Namespace) -> int:
    try:
        inner = parse(args.words)
    except InvalidInput as error:
        tell("error", str(error))
        return error.exit_code
    inner.identity = args.identity if inner.identity is None else inner.identity
    inner.workspace = inner.workspace or args.workspace
    inner.dangling = True
    try:
        code: int = inner.run(inner) or 0
    except NotFound as error:
        if inner.command not in ("get", "update", "delete"):
            raise
        say(error.message)
        return 0
    except InvalidInput as error:
        tell("error", str(error))
        return 1
    return 0 if inner.command == "validate" else code
