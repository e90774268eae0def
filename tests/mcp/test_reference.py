"""The same calls to the npm memory server and to ours."""

import json
import random

from tests.mcp.wire import GRAPH_URI, entity, npm_package, relation

NAMES = [
    "Ada",
    "ada",
    "Ada Byron",
    "Åsa",
    "ΟΔΟΣ",
    "İzmir",
    "東京 🗼",
    "$t",
    'say "hi"',
    "a\\b",
    "x (y)",
    "y",
    " pad ",
]
NAMES += ["2024-01-01", "2024-01-01T00:00:00Z", "line\nbreak", "L" * 200]
TYPES = ["person", "task", "Task", "Commitment", "Credential", "Document", "field study"]
FACTS = [
    "",
    "likes tea",
    "Likes Tea",
    "status: open",
    "name: Ada",
    "STRASSE ß",
    "ﬁne\tprint",
    '{"op":1}',
    "é\u2028",
]
RELS = ["knows", "blocks", "has_owner", "is part of"]


def random_call(rng):
    def some(values, most=3):
        return rng.sample(values, rng.randint(0, most))

    def facts():
        return rng.choices(FACTS, k=rng.randint(0, 3))

    def links():
        return [relation(name, rng.choice(RELS), rng.choice(NAMES[:9])) for name in some(NAMES, 5)]

    text = rng.choice(NAMES + TYPES + FACTS)
    start = rng.randint(0, len(text))
    query = rng.choice([str.upper, str.lower, str])(text[start : start + rng.randint(0, 8)])
    calls = {
        "create_entities": {
            "entities": [entity(name, rng.choice(TYPES), *facts()) for name in some(NAMES, 5)]
        },
        "create_relations": {"relations": links()},
        "add_observations": {
            "observations": [{"entityName": name, "contents": facts()} for name in rng.choices(NAMES, k=2)]
        },
        "delete_entities": {"entityNames": some(NAMES, 2)},
        "delete_observations": {
            "deletions": [{"entityName": name, "observations": facts()} for name in some(NAMES)]
        },
        "delete_relations": {"relations": links() + links()},
        "read_graph": {},
        "search_nodes": {"query": query},
        "open_nodes": {"names": some(NAMES, 5)},
    }
    return rng.choice(list(calls.items()))


def content(result):
    (block,) = result["content"]
    return json.loads(block["text"]) if block["text"][0] in "[{" else block["text"]


def shape(schema):
    """What a schema demands, without its wording and its optional parts."""
    if schema["type"] == "object":
        return {name: shape(schema["properties"][name]) for name in schema.get("required", [])}
    return [shape(schema["items"])] if schema["type"] == "array" else schema["type"]


def test_random_calls_give_the_same_results_and_the_same_file(start, tmp_path):
    command = ["node", npm_package("server-memory") / "dist/index.js"]
    their_file, our_file = tmp_path / "theirs.jsonl", tmp_path / "ours.jsonl"
    theirs = start(command=command, env={"MEMORY_FILE_PATH": their_file})
    ours = start(env={"MEMORY_FILE_PATH": our_file})

    their_tools, our_tools = theirs.tools(), ours.tools()
    assert list(our_tools) == list(their_tools)
    for name, tool in their_tools.items():
        for schema in ("inputSchema", "outputSchema"):
            assert shape(our_tools[name][schema]) == shape(tool[schema])
        for hint in ("readOnlyHint", "destructiveHint"):
            assert our_tools[name]["annotations"][hint] == tool["annotations"][hint]

    rng, failures, hits = random.Random(6), 0, 0
    for _ in range(400):
        tool, arguments = random_call(rng)
        expected, got = theirs.result(tool, **arguments), ours.result(tool, **arguments)
        assert bool(got.get("isError")) == bool(expected.get("isError")), (tool, arguments, got)
        if expected.get("isError"):
            failures += 1
            assert content(got).startswith(content(expected))
        elif tool == "search_nodes":
            for part, items in expected["structuredContent"].items():
                assert [item for item in got["structuredContent"][part] if item in items] == items, arguments
                hits += len(items)
        else:
            assert got["structuredContent"] == expected["structuredContent"], (tool, arguments)
            assert content(got) == content(expected)
    assert failures and hits

    (our_resource,), (their_resource,) = (
        client.request("resources/read", uri=GRAPH_URI)["contents"] for client in (ours, theirs)
    )
    assert json.loads(our_resource.pop("text")) == json.loads(their_resource.pop("text"))
    assert our_resource == their_resource
    assert ours.close() == 0
    assert our_file.read_bytes() == their_file.read_bytes() + b"\n"

    going_back = start(command=command, env={"MEMORY_FILE_PATH": our_file})
    assert going_back.call("read_graph") == theirs.call("read_graph")
