"""The policy and the lock as files. Loaded only when one of them changes, since it needs YAML."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from ontobus.contracts.contract import Contract
from ontobus.contracts.rights import property_reads
from ontobus.registry.policy.lock import LockEntries
from ontobus.registry.policy.policy import (
    INVALID_SETTINGS,
    NO_POLICY,
    OLD_RELEASE_NOTICE,
    Policy,
    Seal,
    with_tuples,
)
from ontobus.registry.policy.row_rules import refuse_bad_filters
from ontobus.registry.policy.tidy import is_tidy_lock, is_tidy_policy, tidy_approvals, tidy_policy
from ontobus.support.errors import ContractViolation, InvalidInput
from ontobus.support.files import read_text
from ontobus.support.locks import FileLock
from ontobus.support.workspace import Workspace
from ontobus.support.yamltext import Document, parse_yaml

T = TypeVar("T")


def read_settings(file: Path, parse: Callable[[str, str], T]) -> T:
    """Parse the policy or the lock. Raises ContractViolation, which refuses everyone, if it is bad."""
    try:
        if not file.is_file():
            raise InvalidInput("it is not a regular file")
        return parse(read_text(file, shown=file.name), file.name)
    except InvalidInput as error:
        raise ContractViolation(
            f"everything is refused until {file.name} can be read: {error.message}",
            rule=INVALID_SETTINGS,
            path=file.name,
            line=error.line or 1,
            fix=error.fix or f"correct {file.name}",
        ) from None


@contextmanager
def editing_settings(workspace: Workspace) -> Iterator[None]:
    """Lock the policy and the lock from reading to replacing, so that no one's change is lost."""
    if not workspace.exists():
        # A folder for the lock would make it one, and its first write would then get no schema.
        yield
        return
    workspace.data.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.locks / "settings.lock"):
        yield


def parse_policy(text: str, path: str) -> Policy:
    document = _document(text, path)
    if isinstance(document.data, dict):
        document.data.pop(OLD_RELEASE_NOTICE, None)
    if is_tidy_policy(document.data):
        values = tidy_policy(document, path)
    else:
        from ontobus.registry.policy.models import validated_policy  # It loads pydantic.

        values = validated_policy(document, path)
    values["forbid_flows"] = [
        (flow["from"], flow["to"], flow.get("except_via", ()), document.line_of("forbid_flows", index))
        for index, flow in enumerate(values.get("forbid_flows", ()))
    ]
    values["sealed"] = {name: Seal(**seal) for name, seal in values.get("sealed", {}).items()}
    values["lines"] = {key: document.line_of(key) for key in document.data}
    return with_tuples(NO_POLICY._replace(**values))


def parse_lock(text: str, path: str) -> LockEntries:
    document = _document(text, path)
    if is_tidy_lock(document.data):
        approvals = tidy_approvals(document, path)
    else:
        from ontobus.registry.policy.models import validated_approvals  # It loads pydantic.

        approvals = validated_approvals(document, path)
    entries = []
    for entry in approvals:
        approved = entry["contract"]
        refuse_bad_filters(approved)
        whole_names = () if entry.get("property_reads") else tuple(property_reads(approved))
        approved = _with_definitions(approved)._replace(whole_names=whole_names, code=entry.get("code"))
        entries.append((entry["name"], entry["path"], approved))
    return entries


def _with_definitions(approved: Contract) -> Contract:
    """Return an approved contract with its schema read. The lock holds the schema itself."""
    if approved.schema_file:
        message = "schema must be the mapping itself, not a file's name"
        raise InvalidInput(message, path=approved.path, line=approved.line_of("schema"))
    if not approved.shapes:
        return approved
    from ontobus.registry.shapes.reading import defined  # It loads pydantic.

    return approved._replace(shapes=tuple(map(defined, approved.shapes)))


def _document(text: str, path: str) -> Document:
    document = parse_yaml(text, path=path)
    return Document({}, {}) if document.data is None else document
