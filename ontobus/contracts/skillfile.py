"""What one SKILL.md says, as plain tuples."""

import errno
import os
import stat
from typing import Any, NamedTuple

from ontobus.contracts.contract import Contract, contract_from_cache
from ontobus.support.decoding import decode, with_plain_line_ends
from ontobus.support.errors import OntobusError
from ontobus.support.findings import Finding
from ontobus.support.locks import BINARY

# Paths are cut by length, since `os.path` takes several times as long, many times for each skill.
_ENDINGS = ("/skill.md", f"{os.sep}skill.md", "skill.md")
_ENDING_LENGTH = len("/skill.md")


class SkillFile(NamedTuple):
    """What one SKILL.md says."""

    name: str
    description: str
    path: str
    contract: Contract | None
    findings: tuple[Finding, ...]

    @property
    def fault(self) -> Finding | None:
        """Why the file or its contract can't be read."""
        for finding in self.findings:
            if finding.severity == "error":
                return finding
        return None


def skill_file_from_cache(stored: Any) -> SkillFile:
    name, description, path, contract, findings = stored
    contract = contract and contract_from_cache(contract)
    return SkillFile(name, description, path, contract, tuple(map(Finding._make, findings)))


def is_program_file(file: str) -> bool:
    """Whether a skill's file is a program's script, and not a SKILL.md."""
    return file[-_ENDING_LENGTH:].lower() not in _ENDINGS


def owned_path(file: str) -> str:
    """Return all that a skill owns: the folder of its SKILL.md, or a program's one file."""
    if is_program_file(file):
        return file
    return file[:-_ENDING_LENGTH].rstrip("/") or os.path.dirname(file)


def folder_name_of(file: str) -> str:
    return file.rsplit(os.sep, 2)[-2]


def read_start(file: str, limit: int) -> bytes:
    """Up to `limit` bytes of one of a skill's files. Raises OSError rather than wait on a named pipe."""
    status = os.stat(file)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    # A file object would cost five more system calls, on each of thousands of files.
    descriptor = os.open(file, os.O_RDONLY | BINARY)
    try:
        size, data = min(status.st_size, limit), b""
        while len(data) < size and (more := os.read(descriptor, size - len(data))):
            data += more
        return data
    finally:
        os.close(descriptor)


def text_of_start(data: bytes) -> str:
    """Return the text of what `read_start` gave. Damaged UTF-16 ends at the damage, with a stray byte."""
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        text = decode(data[: error.start]) + "\udcff"
    return with_plain_line_ends(text)


def error_finding(rule: str, error: OntobusError, path: str) -> Finding:
    message = f"{error.message}; {error.fix}" if error.fix else error.message
    return Finding(rule, "error", error.path or path, error.line or 1, message)
