"""Show what changed in contracts, policy and schema since a git revision.

Exits with 1 if a right is wider or something breaks. Nothing is checked out.
"""

from argparse import ArgumentParser, Namespace

from ontobus.cli import options
from ontobus.cli.output import print_json
from ontobus.cli.render.findings import finding_lines, findings_json, github_lines, tally
from ontobus.cli.render.lines import show
from ontobus.registry.checks.suite import fails
from ontobus.registry.diff.since_revision import changes_since
from ontobus.registry.skills.registry import load_registry
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--against", metavar="GIT_REF", required=True, help="a commit, branch or tag")
    options.add_format(parser, "github")


def run(args: Namespace) -> int:
    workspace = Workspace.find(args.workspace)
    findings = changes_since(load_registry(workspace), args.against)
    if args.format == "json":
        print_json({"findings": findings_json(findings)})
    elif args.format == "github":
        show(github_lines(findings, workspace.root))
    else:
        show([*finding_lines(findings), tally(findings) if findings else f"no changes since {args.against}"])
    return int(fails(findings))
