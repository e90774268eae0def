"""Tell whether the set of skills is sound. Exits with 1 on a finding as grave as --fail-on."""

from argparse import ArgumentParser, Namespace

from ontobus.cli import options
from ontobus.cli.output import print_json
from ontobus.cli.render.findings import finding_lines, findings_json, github_lines, sarif, tally
from ontobus.cli.render.lines import show
from ontobus.registry.checks.catalogue import RULES
from ontobus.registry.checks.suite import SEVERITIES, check_workspace, fails
from ontobus.registry.registry import collector_paused
from ontobus.support.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    options.add_folders(parser)
    parser.add_argument(
        "--fail-on",
        choices=(*SEVERITIES, "never"),
        default="error",
        help="the least severity that fails; default: error",
    )
    parser.add_argument(
        "--without", metavar="SKILL", action="append", default=[], help="check as if this skill were removed"
    )
    options.add_format(parser, "github", "sarif")


@collector_paused()
def run(args: Namespace) -> int:
    workspace = Workspace.find(args.workspace)
    findings = check_workspace(workspace, args.folders, args.without)
    if args.format == "json":
        print_json({"findings": findings_json(findings)})
    elif args.format == "sarif":
        print_json(sarif(findings, workspace.root, RULES))
    elif args.format == "github":
        show(github_lines(findings, workspace.root))
    else:
        show([*finding_lines(findings), tally(findings)])
    return int(args.fail_on != "never" and fails(findings, args.fail_on))
