"""JSON on the command line, and what to say when a shell has mangled it."""

import json
import re
from typing import Any

from ontobus.support.errors import InvalidInput, is_syntax_error
from ontobus.support.jsontext import parse_json
from ontobus.support.secrets import redact

JSON_OPTIONS = ("props", "match", "where", "data")
_MOST_SHOWN = 120
_SAMPLE = '{"a": "b"}'
_SECRET_ONWARDS = r"(?is)((?:pass|pwd|secret|token|key|credential)\w{0,20}[\"'\\ ]{0,5}[:=]).*"
"""Where broken JSON names a secret, nothing says where its value ends."""
_MANGLED = r"""(?x) \s*(
      '\s*[{\[]                # cmd leaves the single quotes
    | [{\[\s]*\{\s*\w[^"]*$    # it and Windows PowerShell take out the double ones
    | "?[{\[\s]*\{\s*(\\|`|"") # escapes that were meant for another shell
    | \w+:[^"]*$               # a POSIX shell expands braces that have no quotes around them
    | System\.Collections\.    # PowerShell's name for @{…}
)"""


def parse_argument(text: str, flag: str) -> Any:
    """Parse an option's JSON. A syntax error shows what arrived, which is seldom what was typed."""
    try:
        return parse_json(text, flag)
    except InvalidInput as error:
        if not is_syntax_error(error):
            raise
        fix = _quoting(flag) if re.match(_MANGLED, text) else error.fix
        raise InvalidInput(f"{error.message}; it arrived as: {_shown(text)}", fix=fix) from None


def refuse_split_json(text: str, flag: str, strays: list[str]) -> None:
    """Raise if the words that no option takes are the rest of this option's JSON."""
    if re.match(_MANGLED, text) or (text.startswith("{") and not text.endswith("}")):
        arrived = _shown(" ".join([text, *strays]))
        raise InvalidInput(f"the shell split {flag} into several words: {arrived}", fix=_quoting(flag))


def _shown(text: str) -> str:
    masked = re.sub(_SECRET_ONWARDS, r"\1…", redact(text))
    if len(masked) > _MOST_SHOWN:
        return f"{masked[:_MOST_SHOWN]}…"
    return masked or "nothing"


def _quoting(flag: str) -> str:
    from_powershell = f"pipe it: '{_SAMPLE}' | ontobus … {flag} -"
    if flag == "--data":
        from_powershell = "use --file"
    return (
        f"quote it for your shell. In sh, or PowerShell from 7.3: {flag} '{_SAMPLE}'. "
        f"In cmd: {flag} {json.dumps(_SAMPLE)}. In Windows PowerShell, {from_powershell}"
    )
