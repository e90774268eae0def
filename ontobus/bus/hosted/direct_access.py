"""Refusing a host's file tools and shell commands that go round ontobus to its files.

This is a guard rail for a well-meaning model, not a sandbox: a glob or a script gets past it. A hook loads it
before every shell command, so it repeats `Workspace`'s file names instead of importing them.
"""

import os
import re

from ontobus.bus.hosted.shell import UNKNOWN, Command, ontobus_arguments, read_commands, split_options

_READ, _SEARCH, _WRITE, _REMOVE = "read", "search", "write", "remove"
_LONGEST_PATH = 4096
_IDENTITY = ("ONTOBUS_ACTOR", "ONTOBUS_HOST")

# No refusal quotes the caller's text.
_USE_COMMANDS = (
    "read with `ontobus query --type TYPE`, `ontobus get --id ID` or `ontobus search WORDS`, "
    "and write with `ontobus create`, `update`, `relate` or `delete`"
)
_LOG = f"the log (memory/ontology/graph.jsonl) and its copies are only for ontobus\nfix: {_USE_COMMANDS}"
_INDEX = (
    "the index (memory/ontology/.ontobus) is only for ontobus, which rebuilds it by itself\n"
    f"fix: check it with `ontobus doctor`; {_USE_COMMANDS}"
)
_HOSTS = "the hosts' state (memory/ontology/.hosts) is only for ontobus\nfix: check it with `ontobus doctor`"
_SEARCHED = (
    "a search of memory/ontology would read the log\nfix: use `ontobus search WORDS`, or `ontobus schema`"
)
_REMOVED = (
    "this would remove or move memory/ontology, which holds the graph\n"
    "fix: remove an entity with `ontobus delete --id ID`, or ask the user to do this in a terminal"
)
_POLICY = (
    "the policy (ontobus.yaml) may be read here, but only the user changes it\n"
    "fix: ask the user to edit it in a terminal, then run `ontobus check`"
)
_LOCK = (
    "the lock (ontobus.lock) may be read here, but only the user changes it\n"
    "fix: ask the user to run `ontobus approve` in a terminal"
)
_TRAIL = (
    "only ontobus writes the audit trail (memory/ontology/audit.jsonl)\nfix: read it with `ontobus audit`"
)
_SCHEMA = (
    "the schema (memory/ontology/schema.yaml) may be read here, but not edited\n"
    "fix: add to it with `ontobus schema-append`, or ask the user to edit it in a terminal"
)
_ACTOR = (
    "the host says who is acting, so ONTOBUS_ACTOR and ONTOBUS_HOST can't be set, unset or cleared\n"
    "fix: run the command with the environment as it is; to act as another skill, activate that skill"
)
_HOOK = "`ontobus hook` is only for the host to call\nfix: check the host's wiring with `ontobus doctor`"

_ONLY_NAMING = (
    "ls stat test [ [[ wc du df echo printf file tree realpath readlink dirname basename which type mkdir "
    "cd pushd popd for case export declare local readonly unset eval lsof true : "
    "md5sum sha1sum sha256sum shasum ontobus ontology.py"
)
_REMOVERS = "rm rmdir unlink shred trash"
_EDITORS = "tee sponge truncate touch patch ed ex vi vim nvim nano emacs dos2unix"
_COPIERS = "cp mv ln install rsync scp"
_SEARCHERS = "grep egrep fgrep rg ag ack"
# Programs that edit with -i, each with the options whose value could be mistaken for it.
_IN_PLACE = {"sed": "-e -f", "perl": "-e -E -M -I", "ruby": "-e -r", "yq": "-o -p", "awk": "-F", "gawk": "-F"}
_GIT_READERS = "diff show blame annotate cat-file"
_GIT_SUMMARIES = ("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet")
_EXCLUDING = "--exclude --exclude-dir --ignore --ignore-dir --ignore-pattern"
_OUTPUTS = ("-o", "-O", "--output", "--out", "--output-file", "--output-document", "of")


class Examined:
    """What a shell command line would do that the host's hook must know."""

    def __init__(self) -> None:
        self.refusal: str | None = None
        """Why it may not run, and the fix, as the model is told."""
        self.skill_scripts: list[str] = []
        """The absolute paths of the skills' scripts that it starts other than through `ontobus run`."""


def file_refusal(root: str, path: str, cwd: str, *, writes: bool) -> str | None:
    """Why a host's file tool may not touch `path`, with the fix. `root` is the workspace's real path."""
    if path.startswith("~") and UNKNOWN not in path:
        path = os.path.expanduser(path)
    return _Files(root).refusal(path, cwd, _WRITE if writes else _SEARCH)


def examine_command(root: str, command: str, cwd: str) -> Examined:
    """Judge a shell command line without running it. `root` is the workspace's real path."""
    variables = {"HOME": os.path.expanduser("~"), "CLAUDE_PROJECT_DIR": root, **os.environ}
    variables["ONTOBUS_WORKSPACE"] = root
    files = _Files(root)
    examined = Examined()
    for simple in read_commands(command, cwd, variables):
        script = _skill_script(simple)
        if script and "ontobus run" not in simple.launchers and script not in examined.skill_scripts:
            examined.skill_scripts.append(script)
        examined.refusal = examined.refusal or _identity_refusal(simple, script)
        for path, use in _uses(simple):
            examined.refusal = examined.refusal or files.refusal(path, simple.cwd, use)
    return examined


class _Files:
    """A workspace's guarded files, by where they really are."""

    def __init__(self, root: str) -> None:
        self._folders = {root: root}
        self._ignores_case = any(
            _is_same(f"{root}/{name}", f"{root}/{name.upper()}") for name in ("ontobus.yaml", "memory")
        )
        data = os.path.join(root, "memory/ontology")
        self._data = self._places(data)
        self._private = {f"{self._data[-1]}/.hosts": _HOSTS}
        """What may not be touched at all, each with its refusal."""
        self._copies: tuple[str, ...] = ()
        """How the paths of the log's backups and drafts begin."""
        for log in self._places(f"{data}/graph.jsonl"):
            folder, name = os.path.split(log)
            self._copies += (f"{log}.", f"{folder}/.{name}.")
            self._private[log] = self._private[os.path.splitext(log)[0] + ".rejected"] = _LOG
            self._private[f"{folder}/.ontobus"] = _INDEX
        read_only = {
            os.path.join(root, "ontobus.yaml"): _POLICY,
            os.path.join(root, "ontobus.lock"): _LOCK,
            f"{data}/audit.jsonl": _TRAIL,
            f"{data}/schema.yaml": _SCHEMA,
        }
        self._read_only = {place: why for file, why in read_only.items() for place in self._places(file)}

    def refusal(self, path: str, cwd: str, use: str) -> str | None:
        absolute = os.path.join(cwd, path)
        if not path or not _is_path(absolute):
            return None
        places = self._places(absolute)
        if use == _REMOVE:
            del places[1:]  # Removing a link leaves its target.
        for place in places:
            for private, why in self._private.items():
                if _is_within(place, private):
                    return why
            if place.startswith(self._copies):
                return _LOG
            if use in (_WRITE, _REMOVE) and place in self._read_only:
                return self._read_only[place]
            if use == _SEARCH and place in self._data:
                return _SEARCHED
            if use == _REMOVE and any(_is_within(data, place) for data in self._data):
                return _REMOVED
        return None

    def _places(self, path: str) -> list[str]:
        """Where a path's own entry is and, if that is a link, where it leads."""
        places = [self._entry(path)]
        if os.path.islink(places[0]):
            places.append(os.path.realpath(places[0]))
        if self._ignores_case:
            return [place.lower() for place in places]
        return places

    def _entry(self, path: str) -> str:
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(folder)
        return os.path.normpath(os.path.join(self._folders[folder], name))


def _is_path(text: str) -> bool:
    if UNKNOWN in text or len(text) > _LONGEST_PATH or not os.path.isabs(text):
        return False
    try:
        os.fsencode(text)
    except UnicodeError:
        return False
    return True


def _is_same(one: str, other: str) -> bool:
    try:
        return os.path.samefile(other, one)
    except OSError:
        return False


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _skill_script(command: Command) -> str | None:
    """The script that a command starts, if a folder above it has a SKILL.md."""
    path = os.path.join(command.cwd, command.script)
    if not command.script or not _is_path(path) or not os.path.exists(path):
        return None
    for script in dict.fromkeys((os.path.realpath(path), os.path.normpath(path))):
        folder = script
        while os.path.basename(folder):
            if _has_skill_file(folder):
                return script
            folder = os.path.dirname(folder)
    return None


def _has_skill_file(folder: str) -> bool:
    try:
        return "skill.md" in map(str.lower, os.listdir(folder))
    except OSError:
        return False


def _identity_refusal(command: Command, skill_script: str | None) -> str | None:
    if any(name in _IDENTITY for name in command.variables):
        return _ACTOR
    calls_ontobus = _program(command) in ("ontobus", "ontology.py") or "ontobus run" in command.launchers
    if "env -i" in command.launchers and (calls_ontobus or skill_script):
        return _ACTOR
    asks_help = "--help" in command.words or "-h" in command.words
    if command.program == "ontobus" and ontobus_arguments(command.words)[:1] == ["hook"] and not asks_help:
        return _HOOK
    return None


def _program(command: Command) -> str:
    if os.path.basename(command.script) == "ontology.py":
        return "ontology.py"
    return command.program


def _uses(command: Command) -> list[tuple[str, str]]:
    """Each word or part of a command that may be a path, with what would be done to it."""
    program = _program(command)
    uses = _each(command.writes + _written_in_code(command.code), _WRITE)
    uses += _each(_named_in_code(command.code), _READ)
    if program != "wc":
        uses += _each(command.reads, _READ)
    return uses + _uses_in_arguments(program, command.words[1:])


def _uses_in_arguments(program: str, arguments: list[str]) -> list[tuple[str, str]]:
    if program in _ONLY_NAMING.split():
        return []
    if program == "git":
        return _git_uses(arguments)
    if program == "find":
        return _find_uses(arguments)
    if program in _SEARCHERS.split():
        return _search_uses(program, arguments)
    if program in _COPIERS.split():
        return _copy_uses(program, arguments)
    options, operands = _parse(arguments, f"{_EXCLUDING} {_IN_PLACE.get(program, '')}")
    if program in _REMOVERS.split():
        return _each(operands, _REMOVE)
    if program == "touch":
        # The first step in the original ontology skill's instructions, and harmless to the log.
        operands = [operand for operand in operands if os.path.basename(operand) != "graph.jsonl"]
    in_place = "-i" in options and program in _IN_PLACE
    if in_place or program in _EDITORS.split() or {"--in-place", "--inplace", "--write"} & options.keys():
        return _each(operands, _WRITE)
    uses = _each(operands, _READ)
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in _OUTPUTS and program != "yq":
            uses.append((value if equals else following, _WRITE))
        elif equals and name not in _EXCLUDING.split():
            uses.append((value, _READ))
    return uses


def _each(paths: list[str], use: str) -> list[tuple[str, str]]:
    return [(path, use) for path in paths]


def _parse(arguments: list[str], valued: str) -> tuple[dict[str, str], list[str]]:
    """A program's options, wherever they stand, and its operands."""
    options, operands = split_options(arguments, valued, anywhere=True)
    return dict(options), operands


def _search_uses(program: str, arguments: list[str]) -> list[tuple[str, str]]:
    valued = f"-e --regexp -f --file -A -B -C -m -g --glob -t --type --include {_EXCLUDING}"
    options, operands = _parse(arguments, valued)
    if "--files" in options:
        return []
    if not {"-e", "--regexp", "-f", "--file"} & options.keys():
        operands = operands[1:]
    if {"-r", "-R", "--recursive"} & options.keys() or not program.endswith("grep"):
        return _each(operands or ["."], _SEARCH)
    return _each(operands, _READ)


def _copy_uses(program: str, arguments: list[str]) -> list[tuple[str, str]]:
    valued = _EXCLUDING
    if program != "rsync":
        valued = "-t --target-directory"
    options, sources = _parse(arguments, valued)
    if not sources:
        return []
    target = options.get("-t") or options.get("--target-directory") or sources.pop()
    # The target may be a file, or a folder that gets each source under its name.
    written = [target, *(os.path.join(target, os.path.basename(source)) for source in sources)]
    return _each(sources, _REMOVE if program == "mv" else _READ) + _each(written, _WRITE)


def _find_uses(arguments: list[str]) -> list[tuple[str, str]]:
    """`find` only names files, unless it deletes them or gives them to a program that does more."""
    starts = []
    for argument in arguments:
        if argument.startswith(("-", "(", "!")):
            break
        starts.append(argument)
    following = dict(zip(arguments, [*arguments[1:], ""], strict=False))
    if "-delete" in arguments or following.get("-exec", "ls") not in _ONLY_NAMING.split():
        return _each(starts or ["."], _SEARCH)
    return []


def _git_uses(arguments: list[str]) -> list[tuple[str, str]]:
    """Recording and listing files is fine. Showing their content reads them, and restoring them writes."""
    leading, rest = split_options(arguments, "-C -c --git-dir --work-tree")
    action, arguments = "".join(rest[:1]), rest[1:]
    options, operands = _parse(arguments, "-S -G --grep")
    shows_content = action in _GIT_READERS.split() or (action == "log" and {"-p", "--patch"} & options.keys())
    uses = []
    if action == "grep":
        uses = _search_uses("rg", arguments)
    elif action in ("rm", "mv") and "--cached" not in options:
        uses = _uses_in_arguments(action, arguments)
    elif action in ("checkout", "restore") and ("--staged" not in options or "--worktree" in options):
        uses = _each(operands, _WRITE)
    elif shows_content and not any(summary in options for summary in _GIT_SUMMARIES):
        uses = _each([operand.split(":", 1)[-1] for operand in operands], _READ)
    folder = dict(leading).get("-C", "")
    return [(os.path.join(folder, path), use) for path, use in uses if path]


def _named_in_code(code: str) -> list[str]:
    """The strings in an interpreter's code that may name the log or the index, whole or in parts."""
    if not _names_store(code):
        return []
    joined = re.sub(r"""['"]\)? ?[,/] ?['"]""", "/", code)
    strings = filter(_names_store, re.split(r"""['"`\n]""", f"{code}\n{joined}"))
    return list(
        dict.fromkeys(path for string in strings for path in (string, *string.split()) if _names_store(path))
    )


def _names_store(text: str) -> bool:
    return any(name in text for name in ("graph.jsonl", "graph.rejected", "/.ontobus", "/.hosts"))


def _written_in_code(code: str) -> list[str]:
    """The files that Python or JavaScript code plainly writes or removes, named by a string or a variable."""
    if not any(name in code for name in ("ontobus.yaml", "ontobus.lock", "schema.yaml", "audit.jsonl")):
        return []
    string = r"""['"][^'"\n]{1,300}['"]"""
    file = rf"({string}|\b\w{{1,40}})"
    values = dict(re.findall(rf"\b(\w{{1,40}}) ?= ?(?:[\w.]{{1,20}}\()?({string})", code))
    writes = (
        rf"""open\({file}, ?(?:mode=)?['"](?:[wax]|r\+)"""
        rf"|{file}\)?\.(?:write_text|write_bytes|unlink)\("
        rf"|(?:writeFile|appendFile|unlink|os\.remove)(?:Sync)?\({file}"
    )
    subjects = dict.fromkeys(map("".join, re.findall(writes, code)))
    return [values.get(subject, subject).strip("'\"") for subject in subjects]
