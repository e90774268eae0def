"""Options that several commands share."""

import sys
from argparse import ArgumentParser

from ontobus.cli.caller import add_graph_option
from ontobus.graph.operations import object_of
from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.files import decode, read_text, size_in_words
from ontobus.support.jsontext import Json, parse_json


def add_id(parser: ArgumentParser) -> None:
    parser.add_argument("--id", required=True, help="the entity's id")
    add_graph_option(parser)


def add_props(parser: ArgumentParser) -> None:
    parser.add_argument("--props", "-p", metavar="JSON", help="the properties; - reads them from stdin")


def add_ends(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="source", metavar="ID", required=True)
    parser.add_argument("--rel", "-r", required=True, help="the relation's name")
    parser.add_argument("--to", dest="target", metavar="ID", required=True)
    add_graph_option(parser)


def add_listing(parser: ArgumentParser) -> None:
    parser.add_argument("--type", "-t", help="default: every type that the caller may read")
    parser.add_argument("--limit", type=int, metavar="N")
    parser.add_argument("--offset", type=int, metavar="N", default=0)
    parser.add_argument("--order", metavar="NAME[:desc]", help="a property, id, created or updated")
    add_graph_option(parser)


def add_if_version(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--if-version", metavar="VERSION", help="exit 6 unless `get --with-version` still gives this"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def json_object(text: str | None, flag: str) -> Json:
    if text is None:
        return {}
    return object_of(parse_json(read_input(text, limits.PLAN_BYTES) if text == "-" else text, flag), flag)


def read_input(name: str, limit: int) -> str:
    """A file's text, or standard input's for `-`."""
    if name != "-":
        return read_text(name, limit=limit)
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise InvalidInput(f"standard input is over the size limit of {size_in_words(limit)}")
    return decode(data)[0]
