"""The argument parser that every command starts from: its common options, its errors and its help."""

import argparse
import re
import sys
from typing import NoReturn

from ontobus.cli.output import inert
from ontobus.support.secrets import redact


def new_parser(program: str, description: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=program, description=description, formatter_class=_Unprinted)
    parser.add_argument("--as", dest="identity", metavar="SKILL", help="act as this skill (or ONTOBUS_SKILL)")
    parser.add_argument("--workspace", metavar="DIR", help="default: ONTOBUS_WORKSPACE, or the nearest one")
    return parser


def quotable(typed: str) -> str:
    """A mistyped command line may hold a token, or a store's URL with its password."""
    return inert(redact(re.sub(r"(?s)://.*", "://…", typed)))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(quotable(message))

    def format_usage(self) -> str:
        self.formatter_class = _Printed
        return super().format_usage()

    def format_help(self) -> str:
        self.formatter_class = _Printed
        return super().format_help()


class _Unprinted(argparse.HelpFormatter):
    """argparse makes one to check each argument. The terminal's width and colours would cost imports."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100)

    if sys.version_info[:2] == (3, 14):

        def _set_color(self, color: bool) -> None:
            pass


class _Printed(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30)

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        """Each paragraph is wrapped, except one with an indented line: that is a table or an example."""
        fill = super()._fill_text
        paragraphs = text.strip().split("\n\n")
        return "\n\n".join(one if "\n " in f"\n{one}" else fill(one, width, indent) for one in paragraphs)
