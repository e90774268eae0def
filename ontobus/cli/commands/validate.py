"""List every schema violation in stored data, with dangling relations and stored secrets.

Exits 1 if there is one that is more than a warning, and 4 if the schema can't be read.
"""

import argparse
import os

from ontobus.cli import caller
from ontobus.cli.output import print_json, say, tell
from ontobus.graph.schema import Violation, check_graph, load_schema
from ontobus.support.errors import InvalidInput
from ontobus.support.findings import Finding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", "-s", metavar="FILE", help="default: memory/ontology/schema.yaml")
    parser.add_argument("--json", action="store_true", help="print JSON")
    caller.add_graph_option(parser)


def run(args: argparse.Namespace) -> int:
    with caller.operator_store(args) as (workspace, store):
        if not os.path.lexists(workspace.schema) and workspace.schema != workspace.data / "schema.yaml":
            raise InvalidInput(f"there is no schema file {args.schema}", fix="check the path")
        schema = load_schema(workspace)
        if schema.error:
            raise schema.error
        violations: list[Violation] = store.read(lambda view: list(check_graph(schema, view)))
    errors = [found for found in violations if found.enforcement == "block"]
    if args.json:
        print_json(
            {
                "valid": not errors,
                "violations": [found._asdict() for found in violations],
                "findings": [finding._asdict() for finding in schema.findings],
            }
        )
    else:
        _print(errors, [found for found in violations if found.enforcement != "block"], schema.findings)
    return 1 if errors else 0


def _print(errors: list[Violation], warnings: list[Violation], findings: list[Finding]) -> None:
    """Standard output is only the verdict, which scripts compare; the rest goes to standard error."""
    say("Validation errors:" if errors else "Graph is valid.")
    for found in errors:
        say(f"  - {_one_line(found.message)}")
    for found in warnings:
        tell("warning", _one_line(found.message))
    for finding in findings:
        tell("unenforced", _one_line(f"{finding.path}:{finding.line}: {finding.message}"))


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n")
