"""List every schema violation in stored data, with dangling relations and stored secrets.

Exits 1 if there is one that is more than a warning, and 4 if the schema can't be read.
"""

import os
from argparse import ArgumentParser, Namespace

from ontobus.cli import caller, options
from ontobus.cli.drop_in.schema import violations_for_skill
from ontobus.cli.output import print_json, say, tell
from ontobus.cli.render.findings import findings_json
from ontobus.cli.render.schema import tell_unenforced
from ontobus.graph.schema import Violation, check_graph, load_schema
from ontobus.graph.schema.violation import errors_and_warnings
from ontobus.support.errors import InvalidInput
from ontobus.support.findings import Finding


def add_arguments(parser: ArgumentParser) -> None:
    options.add_schema(parser)
    options.add_json(parser)
    options.add_graph(parser)


def run(args: Namespace) -> int:
    if getattr(args, "is_old_script", False) and not args.json:
        checked = violations_for_skill(args.identity, caller.named_workspace(args))
        if checked:
            _print(*checked, [])
            return 1 if checked[0] else 0
    with caller.operator_store(args) as (workspace, store):
        if not os.path.lexists(workspace.schema) and not workspace.has_usual_schema:
            raise InvalidInput(f"there is no schema file {args.schema}", fix="check the path")
        schema = load_schema(workspace)
        if schema.error:
            raise schema.error
        violations: list[Violation] = store.read(lambda view: list(check_graph(schema, view)))
    errors, warnings = errors_and_warnings(violations)
    if args.json:
        listed = [found._asdict() for found in violations]
        print_json({"valid": not errors, "violations": listed, "findings": findings_json(schema.findings)})
    else:
        _print(errors, warnings, schema.findings)
        if any(found.rule == "no secrets" and found.enforcement == "block" for found in violations):
            tell("note", "revoke each secret, then run `ontobus purge --id ID`; `doctor` gives the ids")
    return 1 if errors else 0


def _print(errors: list[str], warnings: list[str], findings: list[Finding]) -> None:
    """Print the verdict, which scripts compare, and send all else to standard error."""
    say("Validation errors:" if errors else "Graph is valid.")
    for error in errors:
        say(f"  - {error}")
    caller.mention(warnings)
    tell_unenforced(findings)
