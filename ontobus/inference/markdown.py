"""Reading a skill's instructions for clues: their frontmatter, fences, inline code and prose."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ontobus.inference.clues import Act, Clue
from ontobus.inference.code.fragments import fragments_tree
from ontobus.inference.programs import shell_script, tree_clues
from ontobus.inference.prose import log_mentions, named_types, script_mentions
from ontobus.inference.records import record_clues
from ontobus.inference.shell import Script
from ontobus.inference.spelling import Lines, Setting, may_reach_graph
from ontobus.inference.tool_text import tool_clues
from ontobus.inference.tools import in_snake_case
from ontobus.inference.use import Way

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n.*?\n---", re.DOTALL)
_FENCE = re.compile(
    r"^[ \t>]*(`{3,}+|~{3,}+)[ \t]*([\w+-]*)[^`\n]*\n(.*?)(?:^[ \t>]*\1[`~]*[ \t]*$|\Z)", re.M | re.DOTALL
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
CODE_COMMENT = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)
_BAD_EXAMPLE = re.compile(
    r"[#*\s]*(?:❌|(?:incorrect|wrong|bad|don't|do not|anti-?pattern)\b)", re.IGNORECASE
)
_SHELLS = ("bash", "sh", "shell", "zsh", "console", "shell-session")
_PYTHON = ("python", "py", "python3")
_JAVASCRIPT = ("javascript", "js", "typescript", "ts", "node", "mjs")
_INLINE = re.compile(r"(`+)(.+?)\1")
_COMMAND_LINE = re.compile(
    r"(?:[^\s`(\"']{0,200}ontology\.py|^[\s$>]*ontobus|(?<![\w-])onto(?:bus|logy)(?= [a-z]+ [-\\])) +[^`]*"
    r"|^[\s$]*(?:cat|grep|rg|jq|tail|head|echo|printf|\w+=)[^`]*"
)
_COMPUTED_TYPE = re.compile(r"""entityType["']?(?: *[:=] *[A-Za-z_]| *[,}])""")
_QUOTED_SCRIPT = re.compile(r"""(["'])([^\s"']{0,200}ontology\.py)\1""")
_WINDOWS_PATH = re.compile(r"(?:\\\w+){0,3}\\(?:ontology\.py|graph\.jsonl)")
_WINDOWS_CONTINUATION = re.compile(r" [`^]\n(?=[ \t]*--)")
_END_OF_STRING = re.compile(r"""["'][\s,;)\]}]*$""")
_PYTHON_START = re.compile(r"^(?:from [\w.]+ import |import \w+$)", re.MULTILINE)


class _Fence(NamedTuple):
    """A fenced block of code."""

    language: str
    code: str
    line: int


def markdown_clues(text: str) -> list[Clue]:
    """Return the clues in a Markdown text."""
    text = _FENCE.sub(_unless_bad_example, _COMMENT.sub(_blank, in_snake_case(text)))
    setting = Setting(text)
    frontmatter = _FRONTMATTER.match(text)
    uncommented = _FENCE.sub(_uncommented, text)
    clues = tool_clues(uncommented, frontmatter.end() if frontmatter else 0)
    if may_reach_graph(text) or _COMPUTED_TYPE.search(text):
        clues += _code_clues(text, setting)
        clues += record_clues(uncommented, 1, are_written=False)
    ways = {clue.way for clue in clues if clue.act not in (Act.NAME, Act.PAYLOAD)}
    if ways:
        clues += named_types(text, Way.MEMORY if Way.MEMORY in ways else min(ways))
    return clues


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _unless_bad_example(fence: re.Match[str]) -> str:
    label = fence.string[max(fence.start() - 200, 0) : fence.start()].rstrip().rpartition("\n")[2]
    return _blank(fence) if _BAD_EXAMPLE.match(label) else fence[0]


def _uncommented(fence: re.Match[str]) -> str:
    """Return a fence of code without its comments. One that heads a call's arguments names that call."""
    is_code = fence[2].lower() in (*_SHELLS, *_PYTHON, *_JAVASCRIPT)
    if not is_code or re.search("entity(?:Type|Name)", fence[3]):
        return re.sub(r"(?m)^[ \t]*(?:#|//).*entityType.*", "", fence[0])
    return CODE_COMMENT.sub("", fence[0])


def _as_posix(text: str) -> str:
    """Return a text with the paths and continued lines of Windows commands as a POSIX shell has them."""
    text = _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", "/"), text)
    return _WINDOWS_CONTINUATION.sub(r" \\\n", text)


def _code_in(fence: re.Match[str]) -> str:
    """Return a fence's code, without the indentation or the marks of a quotation that it stands in."""
    code = fence[3]
    if fence[0].lstrip().startswith(">"):
        code = re.sub(r"(?m)^[ \t]*>", "", code)
    return textwrap.dedent(code)


def _code_clues(text: str, setting: Setting) -> list[Clue]:
    """Return the clues of commands and programs. The fences of one language count as one program."""
    text = _as_posix(text)
    script, lines = shell_script(setting), Lines(text)
    clues = list(_line_clues(_FENCE.sub(_blank, text), 1, script, setting))
    python, javascript = [], []
    for found in _FENCE.finditer(text):
        fence = _Fence(found[2].lower(), _code_in(found), lines.at(found.start(3)))
        if fence.language in _SHELLS:
            clues += script.read(re.sub(r"(?m)^\$ ", "", fence.code), fence.line)
        elif fence.language in _PYTHON or (not fence.language and _PYTHON_START.match(fence.code)):
            python.append((fence.code, fence.line))
        elif fence.language in _JAVASCRIPT:
            javascript.append((fence.code, fence.line))
        else:
            clues += _line_clues(CODE_COMMENT.sub("", fence.code), fence.line, script, setting)
    for fragments, is_python in ((python, True), (javascript, False)):
        if any(may_reach_graph(code) or _COMPUTED_TYPE.search(code) for code, _ in fragments):
            found_in_code = tree_clues(fragments_tree(fragments, is_python=is_python), setting)
            # Tools are read from the text, which can't tell a type that is held in a variable.
            clues += [
                clue for clue in found_in_code if clue.way is not Way.MEMORY or _is_typed_creation(clue)
            ]
    return clues


def _is_typed_creation(clue: Clue) -> bool:
    return clue.act is Act.CREATE and clue.type is not None


def _line_clues(text: str, first_line: int, script: Script, setting: Setting) -> Iterator[Clue]:
    """Yield the clues in a text that is no program as a whole, though a line or a span of it may be."""
    lines = Lines(text, first_line)
    for found in re.finditer(r"(?:.*\\\n)*.+", text):
        sentence, line = found[0], lines.at(found.start())
        if "$" not in sentence and not may_reach_graph(sentence):
            continue
        spans = [span for _, span in _INLINE.findall(sentence) if " " in span.strip()]
        plain = _QUOTED_SCRIPT.sub(r"\2", _INLINE.sub("", sentence))
        spans += map(_out_of_string, _COMMAND_LINE.findall(plain))
        clues = [clue for span in spans for clue in script.read(re.sub(r"^[\s$>]* ", "", span), line)]
        yield from clues or [*log_mentions(sentence, line, setting), *script_mentions(sentence, line)]


def _out_of_string(command: str) -> str:
    """Return a command less the quote that ends the string which holds it, as in a JSON setting."""
    end = _END_OF_STRING.search(command)
    if end and (command.count(end[0][0]) - command.count("\\" + end[0][0])) % 2:
        return command[: end.start()]
    return command
