"""Load an ontology log, an MCP memory file or an export. What is there already is never changed.

Schema violations only warn. An entity or relation that holds a secret is left out, and the exit code is 4.
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing, nullcontext

from ontobus.bus.api.opening import caller_identity
from ontobus.bus.session.local import LocalSession
from ontobus.bus.upkeep.importing import amounts, import_graph
from ontobus.cli import caller, options
from ontobus.cli.output import print_result, tell
from ontobus.cli.progress import progress_bar
from ontobus.support.errors import SchemaViolation
from ontobus.support.jsontext import Json

_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="- reads standard input")
    parser.add_argument("--dry-run", action="store_true", help="only tell what would be added")
    options.add_json(parser)


def run(args: Namespace) -> int:
    workspace = caller.operator_workspace(args)
    with (
        nullcontext(sys.stdin.buffer) if args.file == "-" else open(args.file, "rb") as source,
        closing(LocalSession(workspace, caller_identity(args.identity), progress=progress_bar)) as session,
    ):
        summary = import_graph(session, source, dry_run=args.dry_run, progress=progress_bar)
    _tell_each(
        "warning", [f"skipped unreadable line {line} of {args.file}" for line in summary["unreadable_lines"]]
    )
    _tell_each("warning", [f"{name} is stored with other values, which are kept" for name in summary["kept"]])
    _tell_each("warning", summary["warnings"])
    _tell_each("error", [f"left out {refusal}" for refusal in summary["refused"]])
    print_result(args.json, summary, [_sentence(summary)])
    return SchemaViolation.exit_code if summary["refused"] else 0


def _tell_each(label: str, texts: list[str]) -> None:
    for text in texts[:_SHOWN]:
        tell(label, text)
    if len(texts) > _SHOWN:
        tell(label, f"and {len(texts) - _SHOWN:,} more like these; --json lists them all")


def _sentence(summary: Json) -> str:
    verb = "Would import" if summary["dry_run"] else "Imported"
    there = summary["unchanged"] + len(summary["kept"])
    return f"{verb} {amounts(summary)}; {there:,} there already."
