"""Record the promises in mail as Commitments, found by rules for English."""

import argparse
import sys
from contextlib import nullcontext

import output
import sources
from intake import Intake, Outcome
from recording import Reading

import ontobus


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    sources.add_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="print the promises and write nothing")
    args = sources.parse_arguments(parser, argv)
    if not (args.sources or args.me or args.not_me):
        parser.error("the following arguments are required: PATH")
    return output.run(lambda: _read(args))


def _read(args: argparse.Namespace) -> int:
    with nullcontext() if args.dry_run else ontobus.connect(__file__) as skill:
        intake = Intake(skill, Reading.BY_RULES)
        sources.take_in(intake, args)
    for line in intake.left_out_lines():
        output.say(line)
    output.say(f"{intake.totals()}; new commitments: {intake.promises}{' (dry run)' if args.dry_run else ''}")
    return 1 if intake.outcomes[Outcome.SKIPPED] else 0


if __name__ == "__main__":
    sys.exit(main())
