"""Reading one word of a shell text: its quotes, its variables and `~`."""

import re
from abc import ABC, abstractmethod

from ontobus.bus.hosted.shell import LONGEST_VALUE, UNKNOWN

_UNQUOTED = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+')
VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w*)([^}]*)\}?)")


class WordReader(ABC):
    """A position in a shell text, and the variables there. A subclass reads the commands inside a word."""

    def __init__(self, text: str, variables: dict[str, str]) -> None:
        self.text = text
        self.at = 0
        self.variables = variables

    @abstractmethod
    def _subshell(self) -> str:
        """Read from after an opening bracket to its end, and return what it prints if that is known."""

    @abstractmethod
    def _backquoted(self, text: str) -> None:
        """Read the commands between two backquotes."""

    @abstractmethod
    def _expanded(self, text: str) -> str:
        """Another text, expanded as between double quotes."""

    def _word(self) -> str:
        """The word that starts here, without its quotes and with its expansions made."""
        start = self.at
        parts = []
        while self.at < len(self.text):
            plain = _UNQUOTED.match(self.text, self.at)
            character = self.text[self.at]
            if plain and self.at == start:
                parts.append(self._with_home(plain[0]))
                self.at = plain.end()
            elif plain:
                parts.append(plain[0])
                self.at = plain.end()
            elif character == "'":
                self.at += 1
                parts.append(self._until("'"))
            elif character == '"':
                self.at += 1
                parts.append(self._quoted(closing='"'))
            elif character == "\\":
                parts.append(self.text[self.at + 1 : self.at + 2].strip("\n"))
                self.at += 2
            elif self.text.startswith(("$'", '$"'), self.at):
                self.at += 1
            elif character in "$`" or self.text.startswith(("<(", ">("), self.at):
                parts.append(self._expansion())
            else:
                break
        return "".join(parts)

    def _with_home(self, text: str) -> str:
        """The start of a word with `~` expanded, also after an equals sign."""
        home = self.variables.get("HOME", UNKNOWN)
        if text == "~" or text.startswith("~/"):
            return home + text[1:]
        return text.replace("=~/", f"={home}/", 1)

    def _quoted(self, closing: str) -> str:
        """The text up to `closing`, expanded as between double quotes."""
        parts = []
        while self.at < len(self.text):
            plain = _QUOTED.match(self.text, self.at)
            pair = self.text[self.at : self.at + 2]
            if plain:
                parts.append(plain[0])
                self.at = plain.end()
            elif pair[0] == closing:
                self.at += 1
                break
            elif pair in ('\\"', "\\\\", "\\$", "\\`", "\\\n"):
                parts.append(pair[1].strip("\n"))
                self.at += 2
            elif pair[0] in "$`":
                parts.append(self._expansion())
            else:
                parts.append(pair[0])
                self.at += 1
        return "".join(parts)

    def _expansion(self) -> str:
        """The value of the variable or the substitution that starts here."""
        variable = VARIABLE.match(self.text, self.at)
        if variable:
            self.at = variable.end()
            return self._value(variable[1] or variable[2], variable[3] or "")
        self.at += 1
        if self.text[self.at - 1] == "`":
            self._backquoted(self._until("`"))
            return UNKNOWN
        if self.text.startswith("(", self.at):
            self.at += 1
            return self._subshell()
        return "$"

    def _value(self, name: str, modifier: str) -> str:
        value = self.variables.get(name, UNKNOWN)
        if modifier.startswith((":-", ":=")):
            if value in ("", UNKNOWN):
                value = self._expanded(self._with_home(modifier[2:]))
        elif modifier and not modifier.startswith(":?"):
            return UNKNOWN
        return value if len(value) <= LONGEST_VALUE else UNKNOWN

    def _until(self, closing: str) -> str:
        """The text up to `closing`, which is passed, or else the rest."""
        start = self.at
        end = self.text.find(closing, start)
        if end < 0:
            end = len(self.text)
        self.at = end + len(closing)
        return self.text[start:end]
