"""Reading a shell command line as the simple commands that it would run.

Nothing is run, and no text is an error. A hook loads this before every shell command, so it imports little.
"""

import os
import re

UNKNOWN = "\0"
"""Stands in a word for what only running the command would tell. No path can hold it."""

# These bound the work on a text that nests without end, or expands itself.
_DEEPEST = 16
_LONGEST_VALUE = 1024
_MOST_COMMANDS = 10_000

_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
_DECLARERS = {"export", "declare", "typeset", "local", "readonly", "unset"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}

# Programs that start the command after them, each with its options that take a value.
_UV = "--with --with-requirements --with-editable --from --python -p --project --directory --extra --group"
_LAUNCHERS = {
    "env": "-u --unset -C --chdir",
    "sudo": "-u -g --user --group",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n",
    "time": "-f -o",
    "exec": "-a",
    "stdbuf": "-i -o -e",
    "watch": "-n --interval",
    "xargs": "-I -n -P -L -d -s",
    "npx": "-p --package",
    "uvx": _UV,
    "uv run": _UV + " --env-file --package",
    "ontobus run": "--as --workspace",
    **dict.fromkeys(("nohup", "setsid", "command", "builtin", "bunx", "pnpm exec"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "pipx run"), ""),
}
# Programs that run a script, each with its options that take code and those that take another value.
_INTERPRETERS = {
    "python": ("-c", "-m -W -X"),
    "perl": ("-e -E", "-I"),
    "ruby": ("-e", "-I -r"),
    "php": ("-r", "-d"),
    **dict.fromkeys(
        ("node", "nodejs", "bun", "deno", "tsx", "ts-node"),
        ("-e -p --eval --print", "-r --require --import --loader"),
    ),
    **dict.fromkeys(_SHELLS, ("-c", "-o -O")),
    **dict.fromkeys(("source", "."), ("", "")),
}

_BETWEEN_WORDS = re.compile(
    r"[ \t\r]+|\\\n|#.*"
    r"|(?P<redirection>&>>?|\d*(?:<<[<-]?|>[>|&]|<[&>]|[<>](?!\()))"
    r"|(?P<operator>&&|\|[|&]?|[;&()\n])"
)
_UNQUOTED = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+')
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w*)([^}]*)\}?)")


class Command:
    """One simple command, its words expanded and launchers such as `env` and `timeout` taken off."""

    def __init__(self, cwd: str, launchers: tuple[str, ...]) -> None:
        self.cwd = cwd
        self.launchers = launchers
        """What it is started through, such as `uv run`. An emptied environment shows as `env -i`."""
        self.words: list[str] = []
        self.variables: list[str] = []
        """The names that it sets or unsets."""
        self.reads: list[str] = []
        self.writes: list[str] = []
        """These two are the files of its redirections."""
        self.script = ""
        """The file that it starts: an interpreter's script, or a program given by its path."""
        self.code = ""
        """What an interpreter is given to run, as an option or on its standard input."""
        self.runs_input = False
        self.piped_to: Command | None = None

    @property
    def program(self) -> str:
        """The first word without its folder, and an interpreter without its version."""
        name = os.path.basename("".join(self.words[:1]))
        if name.rstrip("0123456789.") in _INTERPRETERS:
            return name.rstrip("0123456789.")
        return name


def read_commands(text: str, cwd: str, variables: dict[str, str]) -> list[Command]:
    """Every simple command in `text`, with those in substitutions and those given to another shell."""
    reader = _Reader(text, {**variables, "PWD": cwd}, (), 0)
    reader.read()
    return reader.commands


def split_options(
    words: list[str], valued: str, *, anywhere: bool = False
) -> tuple[list[tuple[str, str]], list[str]]:
    """The options with their values, and the other words. `valued` lists the options that take a value.

    The first other word ends the options, unless they may stand `anywhere`.
    """
    takes_value = valued.split()
    options = []
    operands = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            break
        if not word.startswith("-"):
            operands.append(word)
            if anywhere:
                continue
            break
        name, equals, value = word.partition("=")
        if not word.startswith("--"):
            name, equals, value = word, "", ""
            for place, letter in enumerate(word[1:16], start=2):
                name = "-" + letter
                if name in takes_value:
                    value = word[place:]
                    break
                options.append((name, ""))
        if name in takes_value and not (value or equals):
            value = next(rest, "")
        options.append((name, value))
    return options, [*operands, *rest]


def ontobus_arguments(words: list[str]) -> list[str]:
    """The words of an `ontobus` call from its subcommand on."""
    return split_options(words[1:], "--as --workspace --graph --schema")[1]


def _unwrap(command: Command, variables: dict[str, str]) -> None:
    """Take assignments and launchers off the front of a command. The assignments go into `variables`."""
    for _ in range(_DEEPEST):
        while command.words and _is_assignment(command.words[0]):
            name, value = command.words.pop(0).split("=", 1)
            command.variables.append(name)
            variables[name] = value
        launcher, rest = command.program, command.words[1:]
        if launcher == "python" and "ontobus" in rest and rest[rest.index("ontobus") - 1] == "-m":
            launcher, command.words = "ontobus", rest[rest.index("ontobus") :]
        if launcher == "ontobus":
            rest = ontobus_arguments(command.words)
        if rest and f"{launcher} {rest[0]}" in _LAUNCHERS:
            launcher, rest = f"{launcher} {rest[0]}", rest[1:]
        if launcher not in _LAUNCHERS:
            return
        options, rest = split_options(rest, _LAUNCHERS[launcher])
        if launcher in ("timeout", "ontobus run"):
            rest = split_options(rest[1:], _LAUNCHERS[launcher])[1]
        for option, value in options:
            if launcher == "env" and option in ("-u", "--unset"):
                command.variables.append(value)
            elif launcher == "env" and option in ("-", "-i", "--ignore-environment"):
                command.launchers += ("env -i",)
            elif option in ("-C", "--chdir", "--directory"):
                command.cwd = os.path.join(command.cwd, value)
            elif launcher == "command" and option in ("-v", "-V"):
                rest = []
        command.launchers += (launcher,)
        command.words = rest


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _find_script(command: Command) -> None:
    """Fill in what a command runs: a script, code from an option, or its standard input."""
    program, arguments = command.program, command.words[1:]
    if program not in _INTERPRETERS:
        if command.words and ("/" in command.words[0] or "uv run" in command.launchers):
            command.script = command.words[0]
        return
    if program in ("bun", "deno") and arguments[:1] == ["run"]:
        arguments = arguments[1:]
    takes_code, valued = _INTERPRETERS[program]
    pairs, rest = split_options(arguments, f"{takes_code} {valued}")
    options = dict(pairs)
    command.code = "\n".join(value for option, value in pairs if option in takes_code.split())
    if command.code or "--check" in options or (program in _SHELLS and "-n" in options):
        return
    if program == "python" and "-m" in options:
        command.script = options["-m"].replace(".", "/") + ".py"
    elif rest and "-" not in options and not (program in _SHELLS and "-s" in options):
        command.script = rest[0]
    else:
        command.runs_input = True
        command.script = "".join(command.reads[:1])


class _Reader:
    """One pass over a shell text. It keeps the variables, with the current folder as PWD."""

    def __init__(self, text: str, variables: dict[str, str], launchers: tuple[str, ...], depth: int) -> None:
        self.text = text
        self.at = 0
        self.variables = variables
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
        if _VARIABLE.fullmatch(self.text, start, self.at):
            command.words += word.split()
        elif command.words or word not in _KEYWORDS:
            command.words.append(word)

    def _finish(self, command: Command) -> None:
        assigned: dict[str, str] = {}
        _unwrap(command, assigned)
        _find_script(command)
        program, arguments = command.program, command.words[1:]
        if command.words or command.variables or command.reads or command.writes:
            self.commands.append(command)
        if not command.words:
            self.variables.update(assigned)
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
        elif program in _SHELLS and command.code:
            self._run_shell(command, assigned)

    def _change_folder(self, program: str, operands: list[str], *, goes_back: bool) -> None:
        here = self.variables["PWD"]
        target = "".join(operands[:1]) or self.variables.get("HOME", UNKNOWN)
        if goes_back or program == "popd":
            target = self.variables.get("OLDPWD", UNKNOWN)
        folder = os.path.join(here, target)
        if UNKNOWN in folder or len(folder) > _LONGEST_VALUE:
            folder = UNKNOWN
        self.variables.update(OLDPWD=here, PWD=os.path.normpath(folder))

    def _run_shell(self, command: Command, assigned: dict[str, str]) -> None:
        code, command.code = command.code, ""
        self._read_nested(code, command.launchers, {**self.variables, **assigned, "PWD": command.cwd})

    def _read_nested(self, text: str, launchers: tuple[str, ...], variables: dict[str, str]) -> None:
        if self.depth < _DEEPEST and len(self.commands) < _MOST_COMMANDS:
            self._nested(text, launchers, variables).read()

    def _nested(self, text: str, launchers: tuple[str, ...], variables: dict[str, str]) -> "_Reader":
        nested = _Reader(text, variables, launchers, self.depth + 1)
        nested.commands = self.commands
        return nested

    def _expanded(self, text: str) -> str:
        if self.depth >= _DEEPEST:
            return UNKNOWN
        return self._nested(text, self.launchers, self.variables)._quoted(closing="")

    def _subshell(self) -> str:
        """Read from after an opening bracket to its end, and return what it prints if that is known."""
        if self.text.startswith("(", self.at):
            self._until("))")  # Arithmetic, in which << and > are no redirections.
        elif self.depth < _DEEPEST:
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
                if command.program in _SHELLS:
                    self._run_shell(command, {})
        self.heredocs, self.inputs = [], []

    def _word(self) -> str:
        start = self.at
        parts = []
        while self.at < len(self.text):
            plain = _UNQUOTED.match(self.text, self.at)
            character = self.text[self.at]
            if plain:
                parts.append(self._with_home(plain[0]) if self.at == start else plain[0])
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
        variable = _VARIABLE.match(self.text, self.at)
        self.at += 1
        if variable:
            self.at = variable.end()
            value = self.variables.get(variable[1] or variable[2], UNKNOWN)
            modifier = variable[3] or ""
            if modifier.startswith((":-", ":=")):
                if value in ("", UNKNOWN):
                    value = self._expanded(self._with_home(modifier[2:]))
            elif modifier and not modifier.startswith(":?"):
                return UNKNOWN
            return value if len(value) <= _LONGEST_VALUE else UNKNOWN
        if self.text[self.at - 1] == "`":
            self._read_nested(self._until("`"), self.launchers, dict(self.variables))
            return UNKNOWN
        if self.text.startswith("(", self.at):
            self.at += 1
            return self._subshell()
        return "$"

    def _until(self, closing: str) -> str:
        """The text up to `closing`, which is passed, or else the rest."""
        start = self.at
        end = self.text.find(closing, start)
        if end < 0:
            end = len(self.text)
        self.at = end + len(closing)
        return self.text[start:end]
