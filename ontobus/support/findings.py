"""What a scan or a check reports."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


class Finding(NamedTuple):
    rule: str
    severity: Severity
    path: str
    line: int
    message: str
