"""A schema that stands in a SKILL.md's Markdown, where it binds nothing."""

import re
from collections.abc import Iterator

from ontobus.contracts.contract import Contract
from ontobus.contracts.frontmatter import line_at
from ontobus.contracts.rights import named_types
from ontobus.rules.spelling import kind_of
from ontobus.support.findings import Finding

_FENCE = re.compile(r"\n[ \t]{0,8}(?:```|~~~)")
_TYPE = re.compile(
    r"""^[ \t]*+["']?(?P<key>[\w-]++)["']?:[ \t]*+(?:\#.*+)?[\s{]{1,200}+(?:description:.*+\s++)?
        ["']?(?:required|properties|fields|\w+_enum)["']?:
    | "title":\s*+"(?P<title>[\w-]++)",\s*+"(?:type":\s*+"object|properties)"
    """,
    re.MULTILINE | re.VERBOSE,
)


def schema_in_body(text: str, body: int, contract: Contract) -> Iterator[Finding]:
    """Report the first code block, past the offset `body`, that defines one of the contract's types."""
    if contract.schema_file or contract.shapes:
        return
    fences = _FENCE.finditer(text, body - 1)
    for opening, closing in zip(fences, fences, strict=False):
        for found in _TYPE.finditer(text, opening.end(), closing.start() + 1):
            name = found["key"] or found["title"]
            if kind_of(name) in map(kind_of, named_types(contract)):
                message = (
                    f"the schema of {name} in the Markdown body is not enforced; to make it count, save the "
                    "block as schema.yaml beside this file, and add `schema: schema.yaml` to the contract"
                )
                yield Finding(
                    "schema-in-body", "warning", contract.path, line_at(text, found.start()), message
                )
                return
