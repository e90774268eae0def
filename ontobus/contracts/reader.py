"""Reading a SKILL.md. Whatever the file holds, the answer is a SkillFile: faults become its findings."""

import os
import re
from collections.abc import Iterator
from typing import Any

from ontobus.contracts.body_schema import schema_in_body
from ontobus.contracts.contract import KEYS, Contract, contract_as_declared
from ontobus.contracts.frontmatter import line_at, read_frontmatter
from ontobus.contracts.placements import Placements
from ontobus.contracts.skillfile import (
    SkillFile,
    error_finding,
    read_start,
    text_of_start,
)
from ontobus.contracts.strays import refuse_lost_row_rules, refuse_stray_row_rules, stray_rights
from ontobus.contracts.tidy import is_tidy, tidy_contract
from ontobus.support import limits
from ontobus.support.decoding import STRAY, encoding_warnings, stray_lines
from ontobus.support.errors import InvalidInput
from ontobus.support.findings import Finding
from ontobus.support.yamltext import STRAY_MARK, Document, refuse_strays

# Enough for the largest frontmatter in the widest encoding. The body past it is not looked at.
_READ_BYTES = 5 * limits.FRONTMATTER_BYTES
_DESCRIPTION_CHARACTERS = 1024
_NAME_LINE = re.compile(r"^name:[ \t]+[\"']?([\w .-]+)[\"']?$", re.MULTILINE)
_CONTRACT_IN_BODY = re.compile(rf"ontology(?::(?: ++#.{{0,200}}+)?[\s{{]*+|\.)(?:{'|'.join(KEYS)}):")


def read_skill_file(file: str, path: str) -> SkillFile:
    """Read the SKILL.md at the absolute path `file`. `path` is what findings call it."""
    folder = _one_line(file.rsplit(os.sep, 2)[-2]) or "unnamed"
    try:
        data = read_start(file, _READ_BYTES)
    except OSError as error:
        finding = Finding("unreadable-file", "error", path, 1, f"can't read the file: {error.strerror}")
        return SkillFile(folder, "", path, None, (finding,))
    return parse_skill_file(data, path, folder)


def parse_skill_file(data: bytes, path: str, folder: str) -> SkillFile:
    """Return what a SKILL.md's bytes say. `folder` names the skill if its frontmatter doesn't."""
    text = text_of_start(data)
    if len(data) >= _READ_BYTES:
        text = text[:-3]  # The cut may have split a character.
    findings, strays = encoding_warnings(text, path), stray_lines(text)
    if strays:
        text = re.sub(STRAY, STRAY_MARK, text)
    try:
        document, body, repairs = read_frontmatter(text, path)
        if strays and "name" in document.data:
            refuse_strays(document, strays, path, ("name",))
    except InvalidInput as error:
        # Under its own name, a broken skill still shadows its namesakes, and is told why it has no rights.
        named = _NAME_LINE.search(text, 0, 4096)
        findings.append(error_finding("invalid-frontmatter", error, path))
        return SkillFile(_one_line(named and named[1]) or folder, "", path, None, tuple(findings))
    findings += repairs
    contract = None
    try:
        found = _contract(document, text, path, strays, findings)
        if found:
            refuse_stray_row_rules(document, text[:body])
        contract = found
        findings += stray_rights(document, text[:body], path)
        findings += schema_in_body(text, body, contract) if contract else ()
    except InvalidInput as error:
        findings.append(error_finding("invalid-contract", error, path))
    if not contract and (example := _CONTRACT_IN_BODY.search(text, body)):
        message = "a contract in the Markdown body grants nothing; if it is meant, move it to the frontmatter"
        findings.append(Finding("contract-in-body", "warning", path, line_at(text, example.start()), message))
    return SkillFile(
        _one_line(document.data.get("name")) or folder,
        _one_line(document.data.get("description")).replace(STRAY_MARK, "\ufffd")[:_DESCRIPTION_CHARACTERS],
        path,
        contract,
        tuple(findings),
    )


def _one_line(value: Any) -> str:
    return " ".join(str(value).split()) if isinstance(value, str | int | float) else ""


def _contract(
    frontmatter: Document, text: str, path: str, strays: list[int], findings: list[Finding]
) -> Contract | None:
    """Return the frontmatter's contract, if any. Raises InvalidInput if it is bad, or two differ."""
    placements = Placements(frontmatter, text, path).find()
    if not placements:
        return None
    if strays:
        for placed in placements.values():
            refuse_strays(placed, strays, path)
    (first_place, first), *others = [
        (place, _validated(document, path, findings)) for place, document in placements.items()
    ]
    for place, other in others:
        if _meaning(other) != _meaning(first):
            raise InvalidInput(
                f"the contract in {place} differs from the one in {first_place}",
                line=other.line_of(),
                fix="keep one of them",
            )
    findings += _cut_conditions(first, text)
    return first


def _validated(document: Document, path: str, findings: list[Finding]) -> Contract:
    """Return one placement's contract, adding a finding for each unknown key."""
    if not isinstance(document.data, dict):
        raise InvalidInput(
            "the contract is not a mapping",
            line=document.line_of(),
            fix="indent `reads:` and `writes:` under it",
        )
    if is_tidy(document.data):
        return tidy_contract(document, path)
    from ontobus.contracts.model import ContractModel
    from ontobus.contracts.validation import unknown_keys, validate

    model = validate(ContractModel, document, path, "the contract")
    unknown = dict(unknown_keys(model))
    refuse_lost_row_rules(document, unknown)
    for keys, message in unknown.items():
        findings.append(Finding("unknown-key", "warning", path, document.line_of(*keys), message))
    return model.plain(document, path)


def _meaning(contract: Contract) -> dict[str, Any]:
    """Return a contract without what makes no difference: the order of names and conditions."""
    return {
        key: value if key == "subscribes" or not isinstance(value, list) else set(value)
        for key, value in contract_as_declared(contract).items()
    }


def _cut_conditions(contract: Contract, text: str) -> Iterator[Finding]:
    """Warn of conditions that YAML has cut short, at a ` #1` or at a comma in brackets."""
    conditions = contract.preconditions + contract.postconditions
    lines = text.split("\n", max(condition.line for condition in conditions)) if conditions else []
    fragments = tuple(f", {one.text}" for one in conditions if not (one.enforced or one.text[0].isupper()))
    for condition in conditions:
        line = lines[condition.line - 1] if condition.line <= len(lines) else ""
        after = line.partition(condition.text)[2]
        if re.match(r"[ \t]+#\S", after):
            cause = "` #` starts a comment"
        elif condition.enforced and after.startswith(fragments):
            cause = "a comma ends an item in brackets"
        else:
            continue
        message = f"{cause}, so the condition is only {condition.text!r}; put it in quotes"
        yield Finding("cut-condition", "warning", contract.path, condition.line, message)
