"""What `doctor` finds wrong with a workspace's data and set-up."""

import os
from collections.abc import Iterator

from ontobus.audit.merge_health import conflicted_copies, merge_findings
from ontobus.bus.sealing.own_log.waiting import unstored_lines
from ontobus.bus.sealing.readiness import check_readiness
from ontobus.contracts.skillfile import error_finding
from ontobus.graph.log.encoding import line_text
from ontobus.graph.log.file import LogFile
from ontobus.graph.log.legacy import read_as_legacy
from ontobus.graph.log.lines import pieces
from ontobus.graph.log.reader import records_in
from ontobus.graph.log.store import LogStore
from ontobus.graph.model import ends_of, triple_of
from ontobus.graph.records import Record, subject_of
from ontobus.graph.schema import Schema, load_schema
from ontobus.graph.store import Store
from ontobus.graph.stored_view import StoredView
from ontobus.registry.checks.folders import check_encodings
from ontobus.registry.skills.registry import load_registry
from ontobus.registry.skills.users import find_users
from ontobus.support.findings import Finding
from ontobus.support.jsontext import Json
from ontobus.support.secrets import find_secret, redact
from ontobus.support.workspace import Workspace

_REPAIR = "`ontobus doctor --repair` rewrites the log so that it can"
_REPAIRED_RULES = (
    "unreadable-line",
    "ontology-py-incompatible",
    "compaction-undone",
    "diverged-edit",
    "deleted-while-edited",
    "conflicted-copy",
)
"""The findings whose cure is a repair."""


def examine(workspace: Workspace, store: Store) -> Json:
    """Return the graph's counts, and all that is wrong with the data and the set-up."""
    schema = load_schema(workspace)
    log = workspace.shown(workspace.log) if isinstance(store, LogStore) else ""

    def look(view: StoredView) -> tuple[Json, list[Finding]]:
        entities, relations = view.counts()
        unreadable = view.unreadable()
        findings = [
            Finding("unreadable-line", "error", log, line, f"this line is kept but skipped: {reason}")
            for line, reason in unreadable
        ]
        findings += [*_secrets(view, schema, log), *_dangling(view, log)]
        lines = [problem.line for problem in unreadable]
        return {"entities": entities, "relations": relations, "unreadable_lines": lines}, findings

    summary, findings = store.read(look)
    if isinstance(store, LogStore):
        findings += store.read(lambda view: merge_findings(view, log))
        findings += conflicted_copies(workspace, store.log)
        findings += [*_legacy(store, log), *_uncommitted(store, log), *_stray_secrets(workspace, store)]
        if any(finding.rule in _REPAIRED_RULES for finding in findings):
            findings = [*scripts_that_open_log(workspace), *findings]
    if schema.error:
        findings.append(error_finding("invalid-schema", schema.error, ""))
    findings += [*schema.findings, *check_readiness(workspace), *store.host_findings(workspace)]
    findings += [*check_encodings(workspace), *unstored_lines(workspace)]
    return summary | {"findings": [finding._replace(message=redact(finding.message)) for finding in findings]}


def scripts_that_open_log(workspace: Workspace) -> list[Finding]:
    """Report the scripts that a repair could break, since they may expect the log's present form."""
    message = "this script opens the log itself, and may rely on its present form; check it before a repair"
    findings = []
    for user in find_users(load_registry(workspace), loose=True, remember=True).users:
        lines = {one.file: one.line for one in reversed(user.use.evidence)}
        for file in () if user.is_interface else user.use.log_scripts:
            findings.append(
                Finding("opens-log", "warning", workspace.shown(file), lines.get(file, 1), message)
            )
    return findings


def _secrets(view: StoredView, schema: Schema, log: str) -> Iterator[Finding]:
    """Report secrets in any record, since one that was overwritten or deleted is still in the log."""
    found: dict[str, tuple[int, str]] = {}
    for number, record in enumerate(view.ahead(view.records(), lambda one: [subject_of(one)]), 1):
        entity_id = subject_of(record)
        if entity_id and entity_id not in found and (what := _secret_in(view, schema, record, entity_id)):
            found[entity_id] = number, what
    lines = view.lines_of(number for number, _ in found.values())
    for entity_id, (number, what) in found.items():
        message = (
            f"the records of {entity_id} hold a secret ({what}); revoke it, then use `ontobus purge --id`"
        )
        yield Finding("stored-secret", "error", log, lines.get(number, 1), message)


def _secret_in(view: StoredView, schema: Schema, record: Record, entity_id: str) -> str | None:
    """The kind of secret that a record holds, if any."""
    kind = find_secret(record)
    if kind or record["op"] not in ("create", "update"):
        return kind
    if record["op"] == "create":
        name = schema.forbidden(record["entity"]["type"], record["entity"]["properties"])
    else:
        entity = view.last_state(entity_id)
        name = schema.forbidden(entity["type"], record["properties"]) if entity else None
    return name and f"the forbidden property {name}"


def _stray_secrets(workspace: Workspace, store: LogStore) -> Iterator[Finding]:
    """Report secrets that belong to no entity: in comments, unreadable lines and graph.rejected."""
    for source in (store.log, LogFile(store.log.rejected)):
        with source.open() as file:
            for piece in pieces(file, 0, file.seek(0, os.SEEK_END), 1):
                stray = records_in(piece)[1]
                if source is not store.log or not piece.values:
                    stray = [line_text(source.read(piece.start, piece.end))]
                if kind := find_secret(stray):
                    message = f"this line holds a secret ({kind}); revoke it, then delete the line"
                    yield Finding("stored-secret", "error", workspace.shown(source.path), piece.line, message)


def _uncommitted(store: LogStore, log: str) -> Iterator[Finding]:
    problems = store.read(lambda view: store.index.problems())
    lines = [problem.line for problem in problems if problem.debris]
    if lines:
        message = "a write was cut short here and does not count; the next write moves it to graph.rejected"
        yield Finding("uncommitted-write", "warning", log, min(lines), message)


def _dangling(view: StoredView, log: str) -> Iterator[Finding]:
    found = []
    for source, rel, target in map(
        triple_of, view.ahead(view.all_relations(), lambda one: [triple_of(one), *ends_of(one)])
    ):
        if missing := [end for end in (source, target) if view.get(end) is None]:
            message = (
                f"{source} {rel} {target}: {missing[0]} does not exist; create it, or use `ontobus unrelate`"
            )
            found.append((view.linked_at((source, rel, target)) or 0, message))
    lines = view.lines_of(number for number, _ in found)
    for number, message in found:
        yield Finding("dangling-relation", "warning", log, lines.get(number, 1), message)


def _legacy(store: LogStore, log: str) -> Iterator[Finding]:
    with store.log.open() as file:
        reading = read_as_legacy(file)
    for lines, what in ((reading.crashes, "crash on"), (reading.drops, "silently skip")):
        if lines:
            others = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
            message = f"ontology.py can't read this log: it would {what} this line{others}; {_REPAIR}"
            yield Finding("ontology-py-incompatible", "warning", log, lines[0], message)
