"""A skill's code: which of its files that is, and their digests, line ends aside."""

import hashlib
import os
import unicodedata
from collections import deque
from pathlib import Path
from typing import NamedTuple

from ontobus.contracts.skillfile import read_start
from ontobus.registry.skills.globs import ENVIRONMENT_MARKS, SKIPPED_FOLDERS
from ontobus.registry.skills.scanner import SCRIPT_ENDINGS
from ontobus.registry.skills.skill import Skill
from ontobus.support.files import Signature, signature
from ontobus.support.workspace import Workspace

_OTHER_ENDINGS = (
    ".pyc .pyw .pyz .ipynb .jsx .tsx .mts .cts .zsh .ksh .fish .psm1 .bat .cmd .pl .pm .php .lua .r .jl .awk "
    ".tcl .sql .applescript .scpt .swift .java .kt .kts .rs .c .h .cc .cpp .cs .jar .wasm .node .so .dylib "
    ".dll .exe"
)
_ENDINGS = (*SCRIPT_ENDINGS, *_OTHER_ENDINGS.split())
_NAMES = ("skill.md", "makefile")
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
"""How a script, or a program for Linux or macOS, begins."""
_BLOCK_BYTES = 1024 * 1024


class Code(NamedTuple):
    """A skill's SKILL.md and code files, or a program's one file."""

    digests: dict[str, str]
    """By the file's path from the skill's folder."""
    unreadable: list[str]
    """The files and folders that could not be read, as messages show them."""
    signatures: dict[str, Signature]
    """While these hold, so does all of the above."""

    @property
    def digest(self) -> str:
        """One digest for all the files' names and contents, as the lock holds it."""
        listing = "".join(f"{digest} {name}\0" for name, digest in sorted(self.digests.items()))
        return "sha256:" + hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()


def may_be_code(name: str) -> bool:
    """Whether a file of this name is code or, having no ending, would be if it began as a program does."""
    return _is_code_name(name) or "." not in name


def _is_code_name(name: str) -> bool:
    return name.lower().endswith(_ENDINGS) or name.lower() in _NAMES


def read_code(workspace: Workspace, skill: Skill) -> Code:
    """Hash a skill's code. Each signature is taken before its file or folder is read."""
    code = Code({}, [], {})
    inside = os.path.join(os.path.dirname(skill.file), "")
    for file in [skill.file] if skill.is_program else _candidates(workspace, skill.owned_path, code):
        code.signatures[file] = signature(file)
        if not os.path.isfile(file):
            continue
        try:
            is_named_so = file == skill.file or _is_code_name(os.path.basename(file))
            if is_named_so or read_start(file, 4).startswith(_PROGRAM_STARTS):
                name = unicodedata.normalize("NFC", file.removeprefix(inside).replace(os.sep, "/"))
                code.digests[name] = _digest_of(file)
        except OSError:
            code.unreadable.append(workspace.shown(file))
    return code


def _candidates(workspace: Workspace, top: str, code: Code) -> list[str]:
    """Return the files under a folder that may be code, and note each folder in `code`. Links count."""
    files = []
    seen = {os.path.realpath(workspace.data), *map(str, Path(os.path.realpath(top)).parents)}
    pending = deque([top])
    while pending:
        folder = pending.popleft()
        if os.path.realpath(folder) in seen:
            continue
        seen.add(os.path.realpath(folder))
        known = signature(folder)
        try:
            names = sorted(set(os.listdir(folder)) - SKIPPED_FOLDERS)
        except OSError:
            code.unreadable.append(workspace.shown(folder))
            names = []
        code.signatures[folder] = known
        if folder != top and not ENVIRONMENT_MARKS.isdisjoint(names):
            continue
        for name in names:
            path = os.path.join(folder, name)
            if os.path.isdir(path):
                pending.append(path)
            elif may_be_code(name) and not name.startswith("._") and os.path.exists(path):
                files.append(path)
    return files


def _digest_of(file: str) -> str:
    digest = hashlib.sha256()
    with open(file, "rb") as opened:
        # Each block ends with a line, so that no CRLF is cut in two.
        while block := opened.read(_BLOCK_BYTES) + opened.readline():
            digest.update(block.replace(b"\r\n", b"\n"))
    return digest.hexdigest()
