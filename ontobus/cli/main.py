"""Parses the command line, runs one command, and turns errors into messages and exit codes."""

import argparse
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from ontobus.bus.sealing import refuse_inside
from ontobus.cli.json_arguments import JSON_OPTIONS
from ontobus.cli.output import one_line, tell_lines
from ontobus.cli.parser import new_parser, quotable
from ontobus.cli.streams import abandon, prepare_streams
from ontobus.support.decoding import decode, stray_lines
from ontobus.support.errors import InvalidInput, OntobusError
from ontobus.support.secrets import redact
from ontobus.support.version import __version__
from ontobus.support.wording import closest
from ontobus.support.workspace import NO_CURRENT_FOLDER

_GROUPS = {
    "start": {
        "init": "make a workspace",
        "adopt": "draft contracts for the skills that are here, observe them, then enforce",
        "demo": "watch a Commitment become a Task, in a scratch workspace",
    },
    "registry": {
        "scan": "list the skills and their contracts",
        "map": "show who writes and who reads each type",
        "flow": "tell whether a type's content can reach a skill",
        "check": "tell whether the set of skills is sound",
        "diff": "show what changed in contracts and schema since a git revision",
        "approve": "approve contracts into ontobus.lock",
        "suggest": "print the least contract that covers a skill's observed use",
    },
    "graph": {
        "create": "create an entity",
        "ensure": "find an entity, or create it once",
        "get": "print one entity",
        "query": "print the entities that match a filter",
        "list": "print all entities, or those of one type",
        "update": "set or remove an entity's properties",
        "delete": "delete an entity and its relations",
        "relate": "add a relation",
        "unrelate": "remove a relation",
        "related": "print an entity's neighbours",
        "search": "find entities by words or parts of words",
        "about": "gather everything linked to an entity",
        "path": "find the shortest link between two entities",
        "history": "list changes to one entity or to all, and who made them",
        "plan": "apply a list of operations, all or nothing",
        "export": "print the whole graph",
    },
    "schema and upkeep": {
        "schema": "show the types in force",
        "schema-append": "merge a fragment into the schema",
        "validate": "list every schema violation in stored data",
        "import": "load an ontology log or an MCP memory file",
        "doctor": "check the log and the set-up, and repair the log",
        "revert": "take back what a skill or a transaction wrote",
        "compact": "fold older history into the state that it led to",
        "purge": "erase an entity's values for good",
        "migrate": "copy the store to PostgreSQL, or back",
        "ontology": "run a command with ontology.py's texts and exit codes",
    },
    "bus": {
        "watch": "deliver events to handlers",
        "inbox": "print a skill's pending events",
        "ack": "acknowledge events",
        "status": "show each consumer's backlog and dead letters",
        "retry": "put dead letters back in the inbox",
        "replay": "deliver handled events again",
        "run": "run a command as a skill, sealed if asked",
        "mcp": "serve the graph over MCP",
        "hook": "answer an agent host's hook; `init --host` sets it up",
    },
    "audit": {
        "audit": "compare declared rights with observed use",
        "why": "trace an entity back to what caused it",
        "report": "write the audit as one HTML file",
    },
}
COMMANDS = {name: summary for group in _GROUPS.values() for name, summary in group.items()}
_FOR_SEALED_SKILLS = {*_GROUPS["graph"], "schema", "ontology", "inbox", "ack", "run", "mcp"}
"""The others need the store, the policy or the registry themselves."""
_FOR_POSIX = {"watch", "demo", "run", "hook"}
"""They need fork, exec, flock or process groups."""
_TEXT_OPTIONS = {"id", "type", "rel", "source", "target", "name", "text", "unset", "order", *JSON_OPTIONS}
"""These hold the graph's text. A path must keep its bytes."""
_FOOTER = """`ontobus COMMAND --help` gives a command's flags. Graph commands and inbox print JSON; \
the others print for people, and those with a result take --json.

exit codes:
  0 done           3 outside the contract         6 conflict
  1 findings       4 schema, condition or secret  7 store unavailable
  2 bad input      5 not found"""
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main(argv: list[str] | None = None) -> int:
    prepare_streams()
    return _run(sys.argv[1:] if argv is None else argv)


def _run(argv: list[str]) -> int:
    try:
        args = parse(argv)
        if args.command in _FOR_POSIX and sys.platform == "win32":
            raise InvalidInput(f"{args.command} needs a POSIX system", fix="run it under WSL")
        code: int = args.run(args) or 0
        sys.stdout.flush()
    except OntobusError as error:
        _tell_error(redact(str(error)))
        return error.exit_code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except MemoryError:
        _tell_error("out of memory; give it less input at a time, and check whether a write took effect")
        return InvalidInput.exit_code
    except BrokenPipeError:
        abandon(sys.stdout)
        return _BROKEN_PIPE
    except OSError as error:
        _tell_error(one_line(_in_words(error)))
        return InvalidInput.exit_code
    return code


def _tell_error(text: str) -> None:
    """Print why the command failed. If the reader has left, the exit code must still tell."""
    try:
        tell_lines("error", text)
    except BrokenPipeError:
        abandon(sys.stderr)


def _in_words(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    try:
        os.getcwd()
    except OSError:
        return NO_CURRENT_FOLDER
    return error.strerror or str(error)


def parse(argv: list[str]) -> argparse.Namespace:
    """Parse the command line. Only the called command's parser is built, to start quickly."""
    position = 0
    while position < len(argv) and argv[position].startswith("-"):
        position += 2 if argv[position] in ("--as", "--workspace") else 1
    name = argv[position] if position < len(argv) else None
    if name is None or name not in COMMANDS:
        _explain(argv[:position], name)
    if name not in _FOR_SEALED_SKILLS:
        refuse_inside(name)
    module = "import_" if name == "import" else name.replace("-", "_")
    command = import_module(f"ontobus.cli.commands.{module}")
    parser = new_parser(f"ontobus {name}", command.__doc__ or COMMANDS[name])
    command.add_arguments(parser)
    parser.set_defaults(run=command.run, command=name, typed=argv)
    words = argv[:position] + argv[position + 1 :]
    if "--order" in words[:-1]:
        # argparse would take the `-due` of `--order -due` for an option.
        at = words.index("--order")
        words[at : at + 2] = ["=".join(words[at : at + 2])]
    args = parser.parse_args(words)
    for option in _TEXT_OPTIONS & vars(args).keys():
        setattr(args, option, _decoded(getattr(args, option)))
    return args


def _decoded(value: object) -> object:
    """Return an option's value with the bytes that the locale doesn't know read as UTF-8."""
    if isinstance(value, list):
        return list(map(_decoded, value))
    if not isinstance(value, str) or not stray_lines(value):
        return value
    with suppress(UnicodeDecodeError):
        value = decode(os.fsencode(value))
    if stray_lines(value):
        raise InvalidInput("an argument is not UTF-8", fix="set the terminal, or save the script, to UTF-8")
    return value


def _explain(options: list[str], name: str | None) -> NoReturn:
    """Exit with the help, the version, or what is wrong with the command's name."""
    parser = new_parser("ontobus", "A contract registry and typed message bus for agent skills.")
    parser.usage = "ontobus [--as SKILL] [--workspace DIR] COMMAND [options]"
    parser.add_argument("--version", action="version", version=f"ontobus {__version__}")
    tables = [
        f"{title}:\n" + "\n".join(f"  {command:<15}{summary}" for command, summary in group.items())
        for title, group in _GROUPS.items()
    ]
    parser.epilog = "\n\n".join([*tables, _FOOTER])
    parser.parse_args(options)
    if name is None:
        parser.exit(InvalidInput.exit_code, parser.format_help())
    close = closest(name, COMMANDS, cutoff=0.6)
    fix = f"did you mean {close}?" if close else "see `ontobus --help`"
    raise InvalidInput(f"no command {quotable(name)!r}", fix=fix)
