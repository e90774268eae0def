"""Findings as text, as GitHub Actions annotations, and as SARIF."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from ontobus.cli.output import print_json, show
from ontobus.registry.checks.catalogue import RULES, Rule
from ontobus.support.findings import Finding
from ontobus.support.jsontext import Json
from ontobus.support.version import __version__
from ontobus.support.wording import counted

SEVERITY_NOUNS = {"error": "error", "warning": "warning", "info": "note"}
# In a SARIF message, brackets make a link and braces a placeholder.
_SARIF_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def print_findings(
    findings: Sequence[Finding], form: str, root: Path, summary: str, rules: Mapping[str, Rule] = RULES
) -> None:
    """Print findings in the form that --format names. `summary` ends the text, and SARIF lists `rules`."""
    if form == "json":
        print_json({"findings": findings_json(findings)})
    elif form == "sarif":
        print_json(_sarif(findings, root, rules))
    elif form == "github":
        show(_github_lines(findings, root))
    else:
        show([*finding_lines(findings), summary])


def findings_json(findings: Sequence[Finding]) -> list[Json]:
    return [finding._asdict() for finding in findings]


def finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    for rule, severity, path, line, message in findings:
        yield f"{path}:{line}: {severity}: {message} [{rule}]"


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    parts = [counted(count, SEVERITY_NOUNS[severity]) for severity, count in counts.items()]
    return ", ".join(parts) or "no findings"


def _github_lines(findings: Sequence[Finding], root: Path) -> Iterator[str]:
    for rule, severity, path, line, message in findings:
        level = "notice" if severity == "info" else severity
        file = _github_text(_from_here(root, path)).replace(":", "%3A").replace(",", "%2C")
        yield f"::{level} file={file},line={line},title={rule}::{_github_text(message)}"


def _github_text(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _sarif(findings: Sequence[Finding], root: Path, rules: Mapping[str, Rule]) -> Json:
    driver = {
        "name": "ontobus",
        "version": __version__,
        "rules": [_sarif_rule(name, rule) for name, rule in rules.items()],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [_sarif_result(each, root) for each in findings]}],
    }


def _sarif_rule(name: str, rule: Rule) -> Json:
    """Return a rule with each text that GitHub's code scanning requires."""
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} {rule.fix}"},
        "help": {"text": rule.fix, "markdown": rule.fix},
    }


def _sarif_result(finding: Finding, root: Path) -> Json:
    path = _from_here(root, finding.path)
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}}
    return {
        "ruleId": finding.rule,
        "level": "note" if finding.severity == "info" else finding.severity,
        "message": {"text": finding.message.translate(_SARIF_ESCAPES)},
        "locations": [{"physicalLocation": location}],
    }


def _from_here(root: Path, path: str) -> str:
    """Return a path from the current folder, as CI wants it: git knows no file by way of a link.

    The workspace may lie below.
    """
    whole = os.path.join(root, path)
    here = os.path.join(os.getcwd(), "")
    real = os.path.realpath(os.path.join(root, os.path.expanduser(path)))
    if real.startswith(here):
        return real.removeprefix(here).replace(os.sep, "/")
    if str(root).startswith(here):
        path = whole.removeprefix(here)
    return path.replace(os.sep, "/")
