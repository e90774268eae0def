"""Write the audit as one HTML file that works offline and holds no property values."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ontobus.audit.overview import overview
from ontobus.cli import caller, options
from ontobus.cli.output import print_result
from ontobus.cli.period import add_period, period_of
from ontobus.cli.render.report import report_html
from ontobus.graph.model import now
from ontobus.support.errors import InvalidInput
from ontobus.support.files import replace_file
from ontobus.support.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", "-o", metavar="FILE", required=True, help="such as report.html")
    add_period(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    with caller.operator_store(args) as (workspace, store):
        out = _destination(args.out)
        found = overview(workspace, store, period_of(args))
    try:
        replace_file(out, report_html(found, workspace.root.name, now()).encode())
    except OSError as error:
        raise InvalidInput(f"can't write {args.out}: {error.strerror}") from None
    skills, types = len(found.audit.skills), len(found.types)
    summary = f"wrote {args.out}: {counted(skills, 'skill')}, {counted(types, 'type')}"
    print_result(args.json, {"out": args.out, "skills": skills, "types": types}, [summary])


def _destination(named: str) -> Path:
    """Return the file to write. A slip of the hand must not replace the log or the policy."""
    out = Path(os.path.realpath(os.path.expanduser(named)))
    if out.exists() and not (out.is_file() and _is_replaceable(out)):
        raise InvalidInput(f"{named!r} exists and is not an HTML file", fix="name one such as report.html")
    return out


def _is_replaceable(file: Path) -> bool:
    with open(file, "rb") as opened:
        return file.suffix.lower() in (".html", ".htm") or opened.read(15).lower() == b"<!doctype html>"
