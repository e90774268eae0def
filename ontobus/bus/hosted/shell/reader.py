"""Reading a shell text into its simple commands, following `cd` and variables on the way."""

import os
import re

from ontobus.bus.hosted.shell import DEEPEST, LONGEST_VALUE, UNKNOWN
from ontobus.bus.hosted.shell.command import SHELLS, Command, find_script, unwrap
from ontobus.bus.hosted.shell.options import split_options
from ontobus.bus.hosted.shell.words import VARIABLE, WordReader

_MOST_COMMANDS = 10_000

_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
_DECLARERS = {"export", "declare", "typeset", "local", "readonly", "unset"}
_BETWEEN_WORDS = re.compile(
    r"[ \t\r]+|\\\n|#.*"
    r"|(?P<redirection>&>>?|\d*(?:<<[<-]?|>[>|&]|<[&>]|[<>](?!\()))"
    r"|(?P<operator>&&|\|[|&]?|[;&()\n])"
)


def read_commands(text: str, cwd: str, variables: dict[str, str]) -> list[Command]:
    """Every simple command in `text`, with those in substitutions and those given to another shell."""
    reader = _Reader(text, {**variables, "PWD": cwd}, (), 0)
    reader.read()
    return reader.commands


class _Reader(WordReader):
    """One pass over a shell text. It keeps the variables, with the current folder as PWD."""

    def __init__(self, text: str, variables: dict[str, str], launchers: tuple[str, ...], depth: int) -> None:
        super().__init__(text, variables)
        self.launchers = launchers
        self.depth = depth
        self.commands: list[Command] = []
        self.heredocs: list[tuple[Command, str, bool]] = []
        """Those whose body starts on the next line: the command, the last line, and whether it expands."""
        self.inputs: list[tuple[Command, str]] = []
        """Texts on standard input, kept until the line has shown where they are piped."""

    def read(self, *, inner: bool = False) -> None:
        """Read to the end of the text or, if `inner`, past the bracket that closes this part."""
        command = Command(self.variables["PWD"], self.launchers)
        while self.at < len(self.text):
            found = _BETWEEN_WORDS.match(self.text, self.at)
            if not found:
                self._add_word(command)
                continue
            self.at = found.end()
            operator = found["operator"]
            if found["redirection"]:
                self._redirect(command, found["redirection"].lstrip("0123456789"))
            elif operator == "(" and self.text[self.at - 2 : self.at] == "=(":
                self._until(")")
            elif operator == "(" and self.text.startswith(")", self.at):
                self.at += 1
                command.words.clear()  # A function's name. Its body is read as if it ran here.
            elif operator == "(":
                self._subshell()
            elif operator == ")" and inner:
                break
            elif operator:
                self._finish(command)
                following = Command(self.variables["PWD"], self.launchers)
                if operator in ("|", "|&"):
                    command.piped_to = following
                if operator == "\n":
                    self._end_line()
                command = following
        self._finish(command)
        if not inner:
            self._end_line()

    def _add_word(self, command: Command) -> None:
        start = self.at
        word = self._word()
        if VARIABLE.fullmatch(self.text, start, self.at):
            command.words += word.split()
        elif command.words or word not in _KEYWORDS:
            command.words.append(word)

    def _finish(self, command: Command) -> None:
        """Keep a command whose words are all read, and do what it does to the variables and the folder."""
        command.environment = dict(self.variables)
        unwrap(command)
        find_script(command)
        program, arguments = command.program, command.words[1:]
        if command.words or command.variables or command.reads or command.writes:
            self.commands.append(command)
        if not command.words:
            self.variables.update(command.environment)
        elif program in _DECLARERS:
            for argument in arguments:
                name, equals, value = argument.partition("=")
                if equals or program == "unset" or "-n" in arguments[:1]:
                    command.variables.append(name)
                    self.variables[name] = value
        elif program == "for" and len(arguments) > 2:
            self.variables[arguments[0]] = arguments[2]
        elif program in ("cd", "pushd", "popd"):
            self._change_folder(program, split_options(arguments, "")[1], goes_back="-" in arguments)
        elif program in ("echo", "printf"):
            self.inputs.append((command, " ".join(arguments)))
        elif program == "eval":
            self._read_nested(" ".join(arguments), command.launchers, self.variables)
        elif program in SHELLS and command.code:
            self._run_shell(command)

    def _change_folder(self, program: str, operands: list[str], *, goes_back: bool) -> None:
        here = self.variables["PWD"]
        target = "".join(operands[:1]) or self.variables.get("HOME", UNKNOWN)
        if goes_back or program == "popd":
            target = self.variables.get("OLDPWD", UNKNOWN)
        folder = os.path.join(here, target)
        if UNKNOWN in folder or len(folder) > LONGEST_VALUE:
            folder = UNKNOWN
        self.variables.update(OLDPWD=here, PWD=os.path.normpath(folder))

    def _run_shell(self, command: Command) -> None:
        code, command.code = command.code, ""
        self._read_nested(code, command.launchers, {**command.environment, "PWD": command.cwd})

    def _read_nested(self, text: str, launchers: tuple[str, ...], variables: dict[str, str]) -> None:
        if self.depth < DEEPEST and len(self.commands) < _MOST_COMMANDS:
            self._nested(text, launchers, variables).read()

    def _nested(self, text: str, launchers: tuple[str, ...], variables: dict[str, str]) -> "_Reader":
        nested = _Reader(text, variables, launchers, self.depth + 1)
        nested.commands = self.commands
        return nested

    def _backquoted(self, text: str) -> None:
        self._read_nested(text, self.launchers, dict(self.variables))

    def _expanded(self, text: str) -> str:
        if self.depth >= DEEPEST:
            return UNKNOWN
        return self._nested(text, self.launchers, self.variables)._quoted(closing="")

    def _subshell(self) -> str:
        if self.text.startswith("(", self.at):
            self._until("))")  # Arithmetic, in which << and > are no redirections.
        elif self.depth < DEEPEST:
            start, outer = self.at, self.variables
            self.variables = dict(outer)
            self.depth += 1
            self.read(inner=True)
            self.depth -= 1
            self.variables = outer
            if self.text.startswith("pwd)", start):
                return outer["PWD"]
        return UNKNOWN

    def _redirect(self, command: Command, operator: str) -> None:
        while self.text.startswith((" ", "\t"), self.at):
            self.at += 1
        start = self.at
        target = self._word()
        if operator == "<<<":
            self.inputs.append((command, target))
        elif operator.startswith("<<"):
            self.heredocs.append((command, target, target == self.text[start : self.at]))
        elif operator == "<":
            command.reads.append(target)
        elif not (operator.endswith("&") and target.isdigit()):
            command.writes.append(target)

    def _end_line(self) -> None:
        """Read the line's heredocs, and give each standard input to the interpreter that runs it."""
        for command, last_line, expands in self.heredocs:
            lines = []
            while self.at < len(self.text):
                line = self._until("\n")
                if line.strip("\t\r") == last_line:
                    break
                lines.append(line)
            body = "\n".join(lines)
            if expands:
                body = self._expanded(body)
            self.inputs.append((command, body))
        for command, text in self.inputs:
            if command.piped_to and command.program in ("cat", "echo", "printf"):
                command = command.piped_to
            if command.runs_input:
                command.code = text
                if command.program in SHELLS:
                    self._run_shell(command)
        self.heredocs, self.inputs = [], []
