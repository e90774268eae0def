"""JavaScript and TypeScript as tokens, nested by their brackets. No text is an error."""

import re
from typing import NamedTuple

from ontobus.inference.spelling import Lines

_TOKEN = re.compile(
    r"\s+|//.*|#!.*|/\*(?s:.*?)(?:\*/|\Z)"
    r"""|(?P<string>"(?:[^"\\\n]|\\(?s:.))*+"|'(?:[^'\\\n]|\\(?s:.))*+')"""
    r"|(?P<word>[\w$]+)"
    r"|(?P<sign>\.\.\.|[=!]==?|=>|&&|\|\||\?\?|\?\.|[-+<>]=|\+\+|(?s:.))"
)
_PATTERN = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/")
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\(?s:.)|\$(?!\{))*+")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    """A `word`, a `sign` or a `string`; or a pair of brackets or backticks, with the tokens `inside`."""

    kind: str
    text: str
    line: int
    inside: "tuple[Token, ...]" = ()
    last_line: int = 0


def tokens_of(text: str, first_line: int) -> tuple[Token, ...]:
    return _Tokenizer(text, first_line).until("")


class _Tokenizer:
    """Cuts JavaScript into tokens."""

    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._at = 0
        self._lines = Lines(text, first_line)

    def until(self, closing: str) -> tuple[Token, ...]:
        tokens: list[Token] = []
        while found := _TOKEN.match(self._text, self._at):
            start, self._at = found.span()
            kind, text = found.lastgroup, found[0]
            inside: tuple[Token, ...] = ()
            if kind is None:
                continue
            if text == closing:
                break
            if text in _CLOSING:
                inside = self.until(_CLOSING[text])
            elif text == "`":
                inside = self._template()
            elif kind == "string":
                text = _unescaped(text[1:-1])
            elif text == "/" and _expects_value(tokens) and (pattern := _PATTERN.match(self._text, start)):
                kind, text, self._at = "string", pattern[0], pattern.end()
            tokens.append(Token(kind, text, self._lines.at(start), inside, self._lines.at(self._at - 1)))
        return tuple(tokens)

    def _template(self) -> tuple[Token, ...]:
        parts = []
        while found := _TEMPLATE_TEXT.match(self._text, self._at):
            line, self._at = self._lines.at(self._at), found.end()
            parts.append(Token("string", _unescaped(found[0]), line))
            if not self._text.startswith("${", self._at):
                break
            self._at += 2
            parts.append(Token("sign", "(", line, self.until("}")))
        self._at += 1
        return tuple(parts)


def _expects_value(tokens: list[Token]) -> bool:
    if not tokens or tokens[-1].text == "return":
        return True
    return tokens[-1].kind == "sign" and tokens[-1].text not in ("(", "[")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: found[1].replace("n", "\n"), text)
