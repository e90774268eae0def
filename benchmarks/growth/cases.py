"""Every command and MCP tool, with the size of its result."""

import json
from typing import Any, NamedTuple

from benchmarks.growth.shapes import HUB, UPDATED, WIDE, url


class Result(NamedTuple):
    """What a command prints, counts or changes, and the shapes with which that grows."""

    text: str
    grows_with: tuple[str, ...] = ()


FEW = Result("a few rows")
SET_UP = Result("the skills and the schema")
LINKS = Result("the subject's relations", (HUB,))
PAST = Result("the subject's history", (HUB, UPDATED))
GRAPH = Result("every entity or relation", (WIDE, HUB))
BACKLOG = Result("the backlog, which it counts or changes", (WIDE, HUB, UPDATED))
SINCE = Result("the log since that time, and the refs to what it would remove", (WIDE, HUB, UPDATED))
LOG = Result("the whole log, which it prints, checks or rewrites", (WIDE, HUB, UPDATED))


class Case(NamedTuple):
    """One call. `RUN` in it stands for a number that is new each time, and `STORE` for an empty store."""

    line: str
    """A command's words, or `mcp` and a tool's name."""
    result: Result
    given: Any = None
    """The command's last argument or, after `-` or `hook`, its input. For a tool, its arguments."""
    is_repeatable: bool = True
    """If so it runs twice, and the first run builds the indexes that it needs."""

    @property
    def words(self) -> list[str]:
        return self.line.split()

    def given_text(self, run: int) -> str:
        return json.dumps(self.given).replace("RUN", str(run))


NOT_ON_THE_GRAPH = {"demo": "it works in a scratch workspace of its own"}
"""The commands that are not measured, each with the reason."""

_NEW = {"title": "New RUN", "status": "open", "url": url("new-RUN")}
_PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "talk-RUN", "prompt": "Hello"}
_PLAN = [
    {"op": "create", "type": "Task", "properties": _NEW | {"url": url("planned-RUN")}, "name": "new"},
    {"op": "relate", "from": "$new", "rel": "blocks", "to": "subject"},
]
_NOTE = {"name": "note-RUN", "entityType": "Task", "observations": ["new"]}
_LINK = {"from": "subject", "to": "neighbour", "relationType": "likes-RUN"}
_SEEING_ALL_TASKS = ("reader", "filtered", "owner")

_SET_UP = [
    Case("init", SET_UP),
    Case("scan", SET_UP),
    Case("map", SET_UP),
    Case("flow --from Task --to reader", SET_UP),
    Case("check --fail-on never", SET_UP),
    Case("diff --against HEAD", SET_UP),
    Case("approve --dry-run", SET_UP),
    Case("schema", SET_UP),
    Case("mcp get_contract", SET_UP, {"skill": "reader"}),
    Case("mcp get_schema", SET_UP, {}),
]
_READS = [
    *(
        Case(f"{line} --as {skill}", result)
        for line, result in {
            "get --id subject": FEW,
            "list --type Task --limit 5": FEW,
            "related --id subject --dir both": LINKS,
            "history --id subject": PAST,
            "history --limit 5": FEW,
            "history": LOG,
            "export": GRAPH,
            "inbox --limit 1": BACKLOG,
            "inbox --limit 1000000": BACKLOG,
        }.items()
        for skill in _SEEING_ALL_TASKS
    ),
    Case("query --as reader --type Task --where", FEW, {"source": "calendar-sync", "ext": 1}),
    Case("query --as reader --type Task --where", FEW, {"url": url("subject")}),
    Case("list --as reader", GRAPH),
    Case("related --id subject --dir both", LINKS),
    Case("related --as reader --id subject --dir both --depth 100", GRAPH),
    Case("search --as reader neighbour", FEW),
    Case("about --as reader subject", LINKS),
    Case("path --as reader --from subject --to neighbour", LINKS),
    Case("history --id subject", PAST),
    Case("history --limit 5", FEW),
    Case("history", LOG),
    Case("ontology get --id subject", FEW),
    Case("ontology related --id subject --dir both", LINKS),
    Case("validate", GRAPH),
    Case("doctor", LOG),
    Case("status", BACKLOG),
    Case("hook claude-code", BACKLOG, _PROMPT),
    Case("audit", LOG),
    Case("suggest owner", LOG),
    Case("report --out report.html", LOG),
    Case("adopt --dry-run", LOG),
    Case("why --id subject", PAST),
    Case("run --sealed reader -- true", FEW),
    Case("mcp get_entity", FEW, {"skill": "reader", "id": "subject"}),
    Case("mcp query_entities", FEW, {"skill": "reader", "type": "Task", "limit": 5}),
    Case("mcp about_entity", LINKS, {"skill": "reader", "id_or_name": "subject"}),
    Case("mcp read_inbox", BACKLOG, {"skill": "reader", "limit": 1}),
    Case("mcp read_graph", GRAPH, {"skill": "reader"}),
    Case("mcp search_nodes", GRAPH, {"skill": "reader", "query": "row"}),
    Case("mcp open_nodes", LINKS, {"skill": "reader", "names": ["subject"]}),
    Case("mcp open_nodes", LINKS, {"names": ["subject"]}),
]
_WRITES = [
    Case("create --as worker --type Task --props", FEW, _NEW),
    Case(
        "ensure --as worker --type Task --match",
        FEW,
        {"source": "calendar-sync", "ext": "RUN", "title": "New", "status": "open"},
    ),
    Case("update --as linker --id subject --props", FEW, {"note": "RUN"}),
    Case("update --as owner --id subject --props", FEW, {"note": "own RUN"}),
    Case("relate --as worker --from subject --rel blocks --to neighbour", FEW, is_repeatable=False),
    Case("unrelate --as linker --from subject --rel blocks --to neighbour", FEW, is_repeatable=False),
    Case("plan --as worker -", FEW, _PLAN),
    Case("mcp apply_plan", FEW, {"plan": [{"op": "update", "id": "subject", "properties": {"n": "RUN"}}]}),
    Case("mcp create_entities", FEW, {"entities": [_NOTE | {"entityType": "Remark"}]}),
    Case("mcp create_relations", FEW, {"relations": [_LINK]}),
    Case("mcp add_observations", FEW, {"observations": [{"entityName": "subject", "contents": ["RUN"]}]}),
    Case("mcp delete_observations", FEW, {"deletions": [{"entityName": "subject", "observations": ["RUN"]}]}),
    Case("mcp delete_relations", FEW, {"relations": [_LINK]}),
    Case("mcp delete_entities", FEW, {"entityNames": ["note-RUN"]}),
    Case("mcp ack_events", FEW, {"skill": "reader", "events": []}),
    Case("watch --once", FEW, is_repeatable=False),
    Case("retry", FEW),
]
_UPHEAVALS = [
    Case("ack --as reader --all", BACKLOG),
    Case("ack --as filtered --all", BACKLOG),
    Case("replay --skill reader --since 1d", BACKLOG),
    Case("schema-append --data", GRAPH, {"types": {"Task": {"required": ["source"]}}}),
    Case("import --dry-run export.jsonl", GRAPH),
    Case("delete --as worker --id subject", LINKS),
    Case("revert --by worker --since 1d", SINCE),
    Case("revert --by owner --since 1d --dry-run", LOG),
    Case("purge --id neighbour", LOG),
    Case("compact --before 0s", LOG),
    Case("migrate --to STORE", LOG),
]
CASES = [*_SET_UP, *_READS, *_WRITES, *(case._replace(is_repeatable=False) for case in _UPHEAVALS)]
"""In the order in which they run on one workspace."""
