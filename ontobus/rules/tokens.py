"""A sentence cut into tokens, and a cursor over them."""

import re
from typing import Any

from ontobus.rules import words
from ontobus.rules.values import instant

_TOKEN = r"""(?x)
    "[^"]*" | '[^']*' | “[^”]*” | ‘[^’]*’
  | \d{4}-\d\d-\d\dT[\d:.]*\d(?:Z|[-+][\d:]*\d)?
  | -?\w+(?:[-.'/@]\w+)*
  | [=!]==? | [<>]= | <> | && | \|\| | \S
"""
_SYMBOLS = {"&&": "and", "&": "and", "||": "or", "!": "not"}
END = ""


class NoMatch(Exception):
    """The sentence is not in the grammar."""


class Tokens:
    """A cursor over a sentence's tokens."""

    def __init__(self, text: str) -> None:
        found = [token for token in re.findall(_TOKEN, text) if token != "`"]
        if found[-1:] == ["."]:
            found.pop()
        self._written: list[str] = found
        self._lowered = [_SYMBOLS.get(token) or token.lower() for token in found]
        self.position = 0

    def peek(self, ahead: int = 0) -> str:
        """A coming token, in lower case."""
        position = self.position + ahead
        return self._lowered[position] if position < len(self._lowered) else END

    def written(self) -> str:
        """The next token, as it was written."""
        return self._written[self.position] if self.peek() else END

    def take(self) -> str:
        token = self.written()
        require(token != END)
        self.position += 1
        return token

    def accept(self, *phrases: str) -> str | None:
        """Pass over the first of the phrases that comes next."""
        first = self.peek()
        for phrase in phrases:
            if first and phrase.startswith(first):
                parts = phrase.split()
                if self._lowered[self.position : self.position + len(parts)] == parts:
                    self.position += len(parts)
                    return phrase
        return None

    def comparison(self) -> str | None:
        phrase = self.accept(*words.COMPARISONS)
        return words.COMPARISONS[phrase] if phrase else None


def require(condition: object) -> None:
    """Give up on the sentence unless the condition holds."""
    if not condition:
        raise NoMatch


def is_name(token: str) -> bool:
    return token.replace("-", "_").isidentifier() and token[0] != "-"


def is_free_name(token: str) -> bool:
    """Return whether a token is a name, and not a word of the language."""
    return is_name(token) and token.lower() not in words.RESERVED


def dotted(token: str) -> tuple[str, str] | None:
    """The two halves of `Type.field`."""
    type_name, _, field = token.partition(".")
    if is_name(type_name) and is_name(field) and field not in words.FILE_ENDINGS:
        return type_name, field
    return None


def literal(token: str) -> Any:
    """The value that a token spells out beyond doubt: quoted text, a number, a time, true or false."""
    if len(token) > 1 and token[0] in "\"'“‘":
        return token[1:-1]
    if token.lower() in ("true", "false"):
        return token.lower() == "true"
    if token[:1].isalpha():
        return None
    # A leading zero marks a code rather than an amount.
    if number := re.fullmatch(r"-?(?:0|[1-9][0-9]{0,99})((?:\.[0-9]+)?(?:[eE]-?[0-9]{1,2})?)", token):
        return float(token) if number[1] else int(token)
    return token if instant(token) else None
