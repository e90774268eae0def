"""What a scan or a check reports."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Finding(NamedTuple):
    """One remark about a place in a file. `rule` is the id by which a policy can ignore it."""

    rule: str
    severity: Severity
    path: str
    line: int
    message: str

    @property
    def located(self) -> str:
        """The message, after its file and line."""
        return f"{self.path}:{self.line}: {self.message}"


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings with the gravest first, then by place."""
    return sorted(findings, key=lambda f: (SEVERITIES.index(f.severity), f.path, f.line, f.rule, f.message))
