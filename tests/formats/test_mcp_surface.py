"""What hosts, prompts and allow-lists rely on in the MCP server. Add to these lists; never take from them."""

import json
from contextlib import closing

import pytest

from ontobus.mcp.mirror import Mirror
from ontobus.mcp.server import GRAPH_URI
from ontobus.mcp.service import Service, Setup
from ontobus.support.workspace import Workspace

# An argument's path, then its JSON type. A `!` marks it required, and its choices follow an `=`.
NARROWING = "entityTypes:array entityTypes[]:string namesOnly:boolean limit:integer offset:integer"
RELATIONS = """relations:array! relations[]:object relations[].from:string! relations[].to:string!
    relations[].relationType:string!"""
ARGUMENTS = {
    "create_entities": """entities:array! entities[]:object entities[].name:string!
        entities[].entityType:string! entities[].observations:array! entities[].observations[]:string""",
    "create_relations": RELATIONS,
    "add_observations": """observations:array! observations[]:object observations[].entityName:string!
        observations[].contents:array! observations[].contents[]:string""",
    "delete_entities": "entityNames:array! entityNames[]:string",
    "delete_observations": """deletions:array! deletions[]:object deletions[].entityName:string!
        deletions[].observations:array! deletions[].observations[]:string""",
    "delete_relations": RELATIONS,
    "read_graph": NARROWING,
    "search_nodes": f"query:string! {NARROWING}",
    "open_nodes": f"names:array! names[]:string {NARROWING}",
    "get_contract": "",
    "get_schema": "type:string",
    "query_entities": "type:string where:object order:string limit:integer offset:integer",
    "get_entity": "id:string!",
    "about_entity": "id_or_name:string!",
    "apply_plan": """plan:array! plan[]:object plan[].op:string! plan[].op=create plan[].op=ensure
        plan[].op=update plan[].op=delete plan[].op=relate plan[].op=unrelate plan[].type:string
        plan[].id:string plan[].properties:object plan[].match:object plan[].unset:array
        plan[].unset[]:string plan[].from:string plan[].rel:string plan[].to:string plan[].name:string
        dry_run:boolean ack:array ack[]:string""",
    "read_inbox": "type:string limit:integer",
    "ack_events": "events:array! events[]:string",
    "project_memory_append": "text:string!",
    "project_memory_read": "",
}
# Hosts run these without asking, so none may ever write.
READING = """read_graph search_nodes open_nodes get_contract get_schema query_entities get_entity about_entity
    read_inbox project_memory_read"""

ADA = {"name": "Ada", "entityType": "Person", "observations": ["likes tea"]}
CY = {"name": "Cy", "entityType": "Person", "observations": []}
REPORT = {"name": "Report", "entityType": "Task", "observations": ["status: open"]}
WROTE = {"from": "Ada", "to": "Report", "relationType": "wrote"}
KNOWS = {"from": "Ada", "to": "Cy", "relationType": "knows"}
# Clients reject any further key in the memory server's results, so these never grow.
EXACT_RESULTS = {
    "create_entities": ({"entities": [ADA, CY]}, {"entities": [CY]}),
    "create_relations": ({"relations": [WROTE, KNOWS]}, {"relations": [KNOWS]}),
    "add_observations": (
        {"observations": [{"entityName": "Ada", "contents": ["likes tea", "rows"]}]},
        {"results": [{"entityName": "Ada", "addedObservations": ["rows"]}]},
    ),
    "delete_entities": (
        {"entityNames": ["Ada"]},
        {"success": True, "message": "Entities deleted successfully"},
    ),
    "delete_observations": (
        {"deletions": [{"entityName": "Ada", "observations": ["likes tea"]}]},
        {"success": True, "message": "Observations deleted successfully"},
    ),
    "delete_relations": (
        {"relations": [WROTE]},
        {"success": True, "message": "Relations deleted successfully"},
    ),
    "read_graph": ({}, {"entities": [ADA, REPORT], "relations": [WROTE]}),
    "search_nodes": ({"query": "TEA"}, {"entities": [ADA], "relations": [WROTE]}),
    "open_nodes": ({"names": ["Report"]}, {"entities": [REPORT], "relations": [WROTE]}),
}

# Where a class stands, any value of that class may.
TASK = {"id": "t1", "type": "Task", "properties": {"title": "Report"}, "created": str, "updated": str}
FIRST_EVENT = "113e7701a15026b78256b667"
GROWING_RESULTS = {
    "get_contract": (
        {},
        {
            "skill": "tasks",
            "level": "cooperative",
            "contract": {
                "reads": ["Person", "Task", "ProjectMemory"],
                "writes": ["Person", "Task", "ProjectMemory"],
                "preconditions": [{"text": "Task.title must exist", "enforced": True}],
                "postconditions": [],
                "subscribes": [{"type": "Person", "events": ["created"], "where": {}}],
            },
        },
    ),
    "get_schema": (
        {},
        {
            "extends": "builtin",
            "types": {"Task": {"required": ["title", "status"], "properties": {"title": {"type": "string"}}}},
            "relations": {"has_owner": {"from_types": list, "to_types": ["Person"]}},
            "findings": [],
        },
    ),
    "query_entities": ({"type": "Task"}, {"entities": [TASK], "more": False}),
    "get_entity": ({"id": "t1"}, TASK),
    "about_entity": (
        {"id_or_name": "Report"},
        {
            "entity": TASK,
            "related": [{"relation": "wrote", "direction": "incoming", "entity": {"id": "ada"}}],
            "candidates": [],
        },
    ),
    "apply_plan": (
        {
            "plan": [{"op": "update", "id": "t1", "properties": {"status": "done"}, "name": "t"}],
            "ack": [FIRST_EVENT],
        },
        {
            "results": [TASK],
            "names": {"t": "t1"},
            "changed": True,
            "acknowledged": [FIRST_EVENT],
            "warnings": [],
            "dry_run": False,
            "action": None,
        },
    ),
    "read_inbox": (
        {},
        {
            "events": [
                {
                    "id": FIRST_EVENT,
                    "event": "created",
                    "entity": {"id": "ada", "type": "Person", "properties": {"name": "Ada"}},
                    "changed": [],
                    "relation": None,
                    "by": None,
                    "cause": None,
                }
            ],
            "more": 0,
        },
    ),
    "ack_events": ({"events": [FIRST_EVENT]}, {"acknowledged": [FIRST_EVENT]}),
    "project_memory_append": ({"text": "More."}, {"project": "garden", "appended": True}),
    "project_memory_read": ({}, {"project": "garden", "text": "Water daily.\n"}),
}


def words_of(schema, path=""):
    for choice in schema.get("enum", ()):
        yield f"{path}={choice}"
    parts = {f"{path}[]": (schema["items"], False)} if "items" in schema else {}
    for name, part in schema.get("properties", {}).items():
        parts[f"{path}.{name}".lstrip(".")] = part, name in schema.get("required", ())
    for inner, (part, is_required) in parts.items():
        yield f"{inner}:{part['type']}{'!' * is_required}"
        yield from words_of(part, inner)


def breaks(released, current):
    """What a call that fitted the released arguments could fail on: one that is lost, or newly required."""
    known = {word.removesuffix("!") for word in current}
    lost = {word for word in released if word.removesuffix("!") not in known}
    holders = {"", *(word.partition(":")[0] for word in released)}
    required = {word for word in current if word.endswith("!") and word.rpartition(".")[0] in holders}
    return lost | (required - set(released))


def as_released(released, current):
    """The current value without what was added to it, so that a failure shows only the difference."""
    if isinstance(released, type):
        return released if isinstance(current, released) else current
    if type(released) is not type(current):
        return f"{current!r}, of another type"
    if isinstance(released, dict):
        return {key: as_released(released[key], current[key]) for key in released if key in current}
    if isinstance(released, list) and len(released) == len(current):
        return list(map(as_released, released, current))
    return current


@pytest.fixture
def service(ws):
    rights = ["Person", "Task", "ProjectMemory"]
    conditions, subscriptions = ["Task.title must exist"], [{"type": "Person"}]
    ws.skill("tasks", reads=rights, writes=rights, preconditions=conditions, subscribes=subscriptions)
    ws.schema("extends: builtin")
    ws.write("projects/garden/MEMORY.md", "Water daily.\n")
    ada = {"id": "ada", "type": "Person", "properties": {"name": "Ada", "observations": ["likes tea"]}}
    ws.append({"op": "create", "entity": ada})
    with ws.connect() as operator:
        operator.create("Task", {"title": "Report", "status": "open"}, id="t1")
        operator.relate("ada", "wrote", "t1")
    with closing(Service(Setup(Workspace(ws.root), None, None, "garden", False), pytest.fail)) as service:
        yield service


def test_every_tool_keeps_its_arguments(service):
    broken = {
        name: breaks(["skill:string", *words.split()], list(words_of(service.tools[name].arguments)))
        for name, words in ARGUMENTS.items()
    }
    assert broken == {name: set() for name in ARGUMENTS}


@pytest.mark.parametrize(
    ("current", "broken"),
    [
        ("a:object! a.b:string c:object c.d:string!", set()),
        ("a:object a.b:string", set()),
        ("a:object!", {"a.b:string"}),
        ("a:object! a.b:integer", {"a.b:string"}),
        ("a:object! a.b:string!", {"a.b:string!"}),
        ("a:object! a.b:string c:string!", {"c:string!"}),
    ],
)
def test_an_optional_addition_passes_and_any_other_change_fails(current, broken):
    assert breaks(["a:object!", "a.b:string"], current.split()) == broken


def test_the_tools_that_only_read_and_the_resource_stay(service):
    assert [name for name in ARGUMENTS if service.tools[name].effect == "reads"] == READING.split()
    assert GRAPH_URI == "memory://knowledge-graph"
    assert json.loads(service.graph_text()) == EXACT_RESULTS["read_graph"][1]


@pytest.mark.parametrize("tool", EXACT_RESULTS)
def test_the_memory_servers_results_stay_exactly(service, tool):
    arguments, released = EXACT_RESULTS[tool]
    assert service.call(tool, arguments).data == released


@pytest.mark.parametrize("tool", GROWING_RESULTS)
def test_every_other_result_keeps_its_keys(service, tool):
    arguments, released = GROWING_RESULTS[tool]
    assert as_released(released, service.call(tool, arguments | {"skill": "tasks"}).data) == released


def test_a_memory_files_released_store_still_gives_up_its_unsaved_writes(ws, tmp_path):
    """In the layout of 0.1.0, after a kill: the store has made Cy and deleted Bob, and the file has not."""
    bob = {"name": "Bob", "entityType": "Person", "observations": []}
    saved = "".join(json.dumps({"type": "entity", **one}) + "\n" for one in (ADA, bob))
    file, store = ws.write(tmp_path / "memory.jsonl", saved), tmp_path / "memory.jsonl.ontobus"
    ws.write(store / "mirror/1-2-3.base", saved)
    records = [
        {"op": "create", "entity": {"id": name, "type": "Person", "properties": {"name": name} | facts}}
        for name, facts in (("Ada", {"observations": ["likes tea"]}), ("Bob", {}), ("Cy", {}))
    ]
    log = "".join(json.dumps(record) + "\n" for record in [*records, {"op": "delete", "id": "Bob"}])
    ws.write(store / "memory/ontology/graph.jsonl", log)
    setup = Setup(Workspace(tmp_path), None, Mirror(file, pytest.fail), None, False)
    with closing(Service(setup, pytest.fail)) as service:
        service.start()
    assert list(map(json.loads, file.read_text().splitlines())) == [
        {"type": "entity", **one} for one in (ADA, CY)
    ]
