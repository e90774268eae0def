"""Whether an MCP entry in a host's configuration serves a workspace as whoever is acting.

The hook asks this on every MCP call, so nothing slow to import belongs here.
"""

import os
import re
import shlex

MARKER = "ONTOBUS_HOST"
"""The environment variable that tells ontobus that it runs inside a host."""

_SHELLS = ("sh", "bash", "dash", "zsh")
_RUNNERS = ("env", "exec", "uv", "uvx", "pipx", "poetry", "pdm", "pipenv")
_FOLDER_OPTIONS = ("--directory", "--chdir", "-C")
_PACKAGE_OPTIONS = ("--from", "--with", "--spec", "--package", "--project", *_FOLDER_OPTIONS)
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "PWD", "workspaceFolder")
_VARIABLE = r"\$\{(\w+)(?::-([^}]*))?\}|\$(\w+)|\{env:(\w+)\}"


class _Launch:
    """What an entry starts, once the wrappers that we know have been seen through."""

    def __init__(self, env: dict[str, str], root: str) -> None:
        self.env = env
        self.root = root
        self.folder = root

    def path(self, text: str) -> str:
        """The absolute path that a word of the entry stands for."""
        if text == self.root:
            return text
        expanded = os.path.expanduser(re.sub(_VARIABLE, self._value, text))
        return os.path.realpath(os.path.join(self.folder, expanded))

    def arguments(self, words: list[str]) -> list[str] | None:
        """The arguments that ontobus gets, or None if we can't see that the words start it."""
        if not words:
            return None
        program, rest = _program(words[0]), words[1:]
        if program == "ontobus":
            return rest
        if re.fullmatch(r"(python|pypy|py)[\d.]*", program):
            return self._of_python(rest)
        if program in _SHELLS:
            return self._of_shell(rest)
        if program in _RUNNERS:
            return self._of_runner(rest)
        return None

    def _value(self, found: re.Match[str]) -> str:
        name = found[1] or found[3] or found[4]
        if name in _PROJECT_VARIABLES:
            return self.root
        return os.environ.get(name) or found[2] or self.env.get(name) or found[0]

    def _of_python(self, words: list[str]) -> list[str] | None:
        for index, word in enumerate(words):
            is_module = word == "-montobus" or (word == "ontobus" and words[index - 1].endswith("m"))
            if is_module or os.path.basename(word) == "ontobus":
                return words[index + 1 :]
            if word.endswith(".py"):
                break
        return None

    def _of_shell(self, words: list[str]) -> list[str] | None:
        for index, flag in enumerate(words[:-1]):
            if re.fullmatch("-[a-z]*c", flag):
                return self._of_script(words[index + 1])
        return None

    def _of_script(self, script: str) -> list[str] | None:
        for command in _commands(script):
            if command[0] == "cd" and len(command) > 1:
                self.folder = self.path(command[-1])
                continue
            words = self._after_assignments(command[1:] if command[0] == "export" else command)
            arguments = self.arguments(words)
            if arguments is not None and "mcp" in arguments:
                return arguments
        return None

    def _of_runner(self, words: list[str]) -> list[str] | None:
        before = ""
        for index, word in enumerate(words):
            option, _, value = word.partition("=")
            if before in _FOLDER_OPTIONS:
                self.folder = self.path(word)
            elif option in _FOLDER_OPTIONS and value:
                self.folder = self.path(value)
            elif before not in _PACKAGE_OPTIONS and self._after_assignments([word]):
                arguments = self.arguments(words[index:])
                if arguments is not None:
                    return arguments
            before = word
        return None

    def _after_assignments(self, words: list[str]) -> list[str]:
        """The words after any leading NAME=VALUE, which go into the environment."""
        while words and re.match(r"\w+=(?!=)", words[0]):
            name, _, value = words[0].partition("=")
            self.env[name] = value
            words = words[1:]
        return words


def serves_workspace(entry: object, root: str) -> bool:
    """Whether the entry runs `ontobus mcp` for the workspace at `root`, with no skill and no memory file.

    It may have any host's form. One that names no workspace serves the project, which is taken to be `root`.
    A command that we can't see through counts if its environment has the marker.
    """
    if not isinstance(entry, dict):
        return False
    words = command_of(entry)
    root = os.path.realpath(root)
    launch = _Launch(_environment(entry), root)
    folder = entry.get("cwd") or entry.get("workingDirectory")
    if isinstance(folder, str):
        launch.folder = launch.path(folder)
    arguments = launch.arguments(words)
    if arguments is None:
        if not words or not launch.env.get(MARKER):
            return False
        arguments = words
    elif _subcommand(arguments) != "mcp":
        return False
    if _option(arguments, "--as") or launch.env.get("ONTOBUS_SKILL"):
        return False
    named = _option(arguments, "--workspace") or launch.env.get("ONTOBUS_WORKSPACE")
    if named:
        return launch.path(named) == root
    return not launch.env.get("MEMORY_FILE_PATH") and _leads_to(launch.folder, root)


def command_of(entry: dict[str, object]) -> list[str]:
    """The program that an entry starts and its arguments. A remote server has none."""
    words: list[object] = []
    for part in (entry.get("command"), entry.get("args")):
        if isinstance(part, list):
            words += part
        elif part is not None:
            words.append(part)
    return [str(word) for word in words]


def _environment(entry: dict[str, object]) -> dict[str, str]:
    variables = entry.get("environment") or entry.get("env")
    if not isinstance(variables, dict):
        return {}
    return {name: str(value) for name, value in variables.items() if value is not None}


def _program(word: str) -> str:
    """A program's name, without its folder, `.exe`, or the extras and version that `uvx` takes."""
    return re.split(r"[@\[=<>]", re.split(r"[/\\]", word)[-1])[0].removesuffix(".exe")


def _commands(script: str) -> list[list[str]]:
    """The simple commands of a shell script, each as its words."""
    lexer = shlex.shlex(script.replace("\\\n", ""), posix=True, punctuation_chars=";&|\n")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";&|\n"):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:
        return []
    return [command for command in commands if command]


def _subcommand(arguments: list[str]) -> str | None:
    before = ""
    for word in arguments:
        if not word.startswith("-") and before not in ("--as", "--workspace"):
            return word
        before = word
    return None


def _option(arguments: list[str], name: str) -> str | None:
    """An option's last value. Its name may be cut short, as the command line allows."""
    value = None
    for before, word in zip(["", *arguments], arguments, strict=False):
        option, equals, attached = word.partition("=")
        if len(before) > 2 and name.startswith(before):
            value = word
        elif equals and len(option) > 2 and name.startswith(option):
            value = attached
    return value


def _leads_to(folder: str, root: str) -> bool:
    """Whether a server started in the folder finds the workspace at `root`, and no nearer one."""
    while folder.startswith(os.path.join(root, "")) and folder != root:
        if any(os.path.lexists(os.path.join(folder, sign)) for sign in ("ontobus.yaml", "memory/ontology")):
            return False
        folder = os.path.dirname(folder)
    return folder == root
