"""Real servers, with the official clients and on the bare wire."""

import asyncio
import json
import re
import subprocess
import sys

import pytest

from ontobus.bus.sealing.bubblewrap import try_bubblewrap
from ontobus.mcp.mirror import Mirror
from ontobus.support import waiting
from ontobus.support.errors import OntobusError
from ontobus.support.locks import FileLock
from tests.helpers import ONTOBUS, require, wait_until
from tests.mcp.wire import GRAPH_URI, HERE, entity, npm_package, relation

HOSTS_ALLOW = r"(?:^|__)(?:read_graph|search_nodes|open_nodes)$"


def stored_names(file):
    return [json.loads(line)["name"] for line in file.read_text().splitlines()]


def test_the_typescript_client(ws):
    npm_package("sdk")
    command = ["node", HERE / "client.mjs", *ONTOBUS, "mcp", "--workspace", ws.root]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "tools": 17,
        "updated": GRAPH_URI,
        "page": {
            "entities": [entity("n0", "thing", "first")],
            "relations": [relation("n0", "precedes", "n1")],
            "more": True,
            "nextOffset": 1,
        },
        "stored": 99,
        "large": {"write": ["entities", "notice"], "read": True, "paged": 2},
    }


def test_the_python_client_started_from_the_printed_config(ws):
    from mcp import Client, StdioServerParameters

    launch = ws.json("mcp", "--print-config", "claude-desktop")["mcpServers"]["ontobus"]

    async def use():
        async with asyncio.timeout(60), Client(StdioServerParameters(**launch, cwd="/")) as client:
            assert len((await client.list_tools()).tools) == 17
            async with client.listen(resource_subscriptions=[GRAPH_URI]) as changes:
                calls = (
                    client.call_tool("create_entities", {"entities": [entity(f"n{n}")]}) for n in range(100)
                )
                assert not any(result.is_error for result in await asyncio.gather(*calls))
                assert (await anext(aiter(changes))).uri == GRAPH_URI
            found = await client.call_tool("open_nodes", {"names": ["n7"]})
            assert found.structured_content == {"entities": [entity("n7")], "relations": []}
            assert (await client.call_tool("get_entity", {"id": "nobody"})).is_error

    asyncio.run(use())
    assert len(ws.json("list")) == 100


def test_a_skill_on_the_wire(ws, start):
    ws.skill("notes", reads=["Note"], writes=["Note"])
    ws.append({"op": "create", "entity": {"id": "n", "type": "Note", "properties": {"name": "half \ud83d"}}})
    client = start("--as", "notes", "--project", "garden", cwd=ws.root)

    tools = client.tools()
    assert not re.search(r'"(\$schema|\$ref|anyOf|oneOf|null)"|"type": \[', json.dumps(tools))
    writing = {name for name, tool in tools.items() if not tool["annotations"]["readOnlyHint"]}
    assert writing == {name for name in tools if re.search("create|add|delete|apply|ack|append", name)}
    assert not any(re.search(HOSTS_ALLOW, name) for name in writing)
    destroying = {name for name, tool in tools.items() if tool["annotations"]["destructiveHint"]}
    assert destroying == {name for name in tools if re.search("delete|apply|ack", name)}

    refusal = client.refusal("create_entities", entities=[entity("Ada", "Person")])
    assert re.search(r"notes may not write Person\n.*SKILL.md:\d+.*\n  fix: add Person to writes", refusal)
    assert client.names() == ["half \ufffd"]
    assert "error" in client.result("search_nodes", query="half \ud83d")

    client.request("resources/subscribe", uri=GRAPH_URI)
    with ws.connect() as operator:
        operator.create("Note", {"content": "from elsewhere"})
    wait_until(lambda: client.request("ping") == {} and client.notifications)
    client.request("resources/unsubscribe", uri=GRAPH_URI)

    # Calls that are still queued when the input ends are carried out, in order, and answered.
    calls = [client.start("create_entities", entities=[entity(f"n{n}", "Note")]) for n in range(30)]
    last = client.start("read_graph", namesOnly=True)
    assert client.close() == 0
    assert not any(client.receive(call)["isError"] for call in calls)
    assert len(client.receive(last)["structuredContent"]["entities"]) == 32
    assert [message["params"]["uri"] for message in client.notifications] == [GRAPH_URI]


@pytest.mark.parametrize(("revision", "code"), [("2025-11-25", -32002), ("2026-07-28", -32602)])
def test_an_unknown_tool_or_resource_is_the_revisions_protocol_error(ws, start, revision, code):
    client = start("--read-only", cwd=ws.root, revision=revision)
    for name in ("drop_everything", "create_entities"):
        error = client.result(name)["error"]
        assert error["code"] == -32602 and "offers no tool" in error["message"]
    error = client.request("resources/read", uri="memory://other")["error"]
    assert (error["code"], error["data"]) == (code, {"uri": "memory://other"})
    assert "error" in client.request("resources/subscribe", uri="memory://other")
    assert "needs the argument names" in client.refusal("open_nodes")


def test_a_sealed_skills_server_has_only_its_rights(ws, start):
    try:
        try_bubblewrap()
    except OntobusError as error:
        require(False, error.message)
    ws.skill("notes", reads=["Note"], writes=["Note"])
    ws.skill("nosy", reads=["*"])
    ws.append({"op": "create", "entity": {"id": "p1", "type": "Person", "properties": {"name": "Ada"}}})
    sealed = [*ONTOBUS, "run", "--sealed", "notes", "--", *ONTOBUS, "mcp"]
    client = start("--project", "garden", command=sealed, cwd=ws.root)
    client.call("create_entities", entities=[entity("n", "Note")])
    assert client.names() == ["n"]
    assert "fixed" in client.refusal("read_graph", skill="nosy")
    assert "may not write ProjectMemory" in client.refusal("project_memory_append", text="hello")
    assert client.close() == 0


def test_eight_servers_on_one_file_lose_nothing(start, tmp_path):
    file = tmp_path / "memory.jsonl"
    file.write_text(json.dumps({"type": "entity", **entity("shared")}))
    servers = [start(env={"MEMORY_FILE_PATH": file}) for _ in range(8)]
    for server in servers:
        assert server.names() == ["shared"]
    calls = []
    for n in range(15):
        for s, server in enumerate(servers):
            fact = {"entityName": "shared", "contents": [f"{s}/{n}"]}
            calls.append(
                (server, server.start("create_entities", entities=[entity(f"{s}/{n}"), entity(f"all/{n}")]))
            )
            calls.append((server, server.start("add_observations", observations=[fact])))
    results = [server.receive(call)["structuredContent"] for server, call in calls]
    own = [f"{s}/{n}" for s in range(8) for n in range(15)]
    made = sorted(own + [f"all/{n}" for n in range(15)])
    assert sorted(one["name"] for result in results for one in result.get("entities", [])) == made
    for server in servers:
        server.process.stdin.close()
    assert [server.close() for server in servers] == [0] * 8
    assert sorted(stored_names(file)[1:]) == made
    assert sorted(json.loads(file.read_text().splitlines()[0])["observations"]) == sorted(own)


def test_the_file_is_saved_after_writes_on_a_signal_and_after_a_kill(start, tmp_path):
    file = tmp_path / "new folder/my memory.jsonl"
    env = {"HOME": tmp_path, "MEMORY_FILE_PATH": "~/new folder/my memory.jsonl", "ONTOBUS_STORE": "nowhere"}
    killed = start(env=env, cwd="/")
    killed.call("create_entities", entities=[entity("one", "task")])
    wait_until(lambda: file.exists() and stored_names(file) == ["one"])
    assert str(file) in killed.stderr() and "does not exist yet" in killed.stderr()
    killed.call("create_entities", entities=[entity("two")])
    killed.process.kill()
    wait_until(lambda: stored_names(file) == ["one", "two"])

    ended = start(env={"MEMORY_FILE_PATH": "new folder/my memory.jsonl"})
    with open(file, "a") as appending:
        appending.write(json.dumps({"type": "entity", **entity("three")}))
    assert ended.names() == ["one", "two", "three"]
    assert "does not exist yet" not in ended.stderr()
    ended.call("create_entities", entities=[entity("four")])
    ended.process.terminate()
    assert ended.process.wait(60) == 0
    assert stored_names(file) == ["one", "two", "three", "four"]


def test_a_host_connects_and_subscribes_while_the_file_is_loading(start, tmp_path):
    file = tmp_path / "memory.jsonl"
    file.write_text(json.dumps({"type": "entity", **entity("old")}))
    mirror = Mirror(file, print)
    mirror.make_store()
    with FileLock(mirror.workspace.root / "mirror/lock"):
        client = start(env={"MEMORY_FILE_PATH": file})
        assert len(client.tools()) == 9
        assert client.request("resources/subscribe", uri=GRAPH_URI) == {}
        assert "has held" not in client.stderr()
        write = client.start("create_entities", entities=[entity("new")])
    assert not client.receive(write)["isError"]
    assert client.names() == ["old", "new"]
    assert [message["params"]["uri"] for message in client.notifications] == [GRAPH_URI]


def test_a_call_that_waits_for_the_lock_is_told_why(ws, start, monkeypatch):
    monkeypatch.setattr(waiting, "_SECONDS_BETWEEN_SIGNS", 0)
    client = start(cwd=ws.root)
    client.call("create_entities", entities=[entity("Ada")])
    arguments = {"entities": [entity("Bea")]}
    with FileLock(ws.log.with_name(".locks") / "graph.jsonl.writer"), waiting.working_on("tidying up"):
        write = client.send(
            "tools/call", {"name": "create_entities", "arguments": arguments, "_meta": {"progressToken": 7}}
        )
        wait_until(lambda: waiting.made_progress() or "is tidying up" in client.stderr())
    assert not client.receive(write)["isError"]
    progress = client.notifications[0]["params"]
    assert progress["progressToken"] == 7 and progress["message"].endswith("is tidying up")


def test_an_unforeseen_failure_is_explained_and_the_server_goes_on(ws, start):
    faulty = (
        "import runpy, ontobus.bus.memory.view as view\n"
        "view.MemoryView.changes_since = view.MemoryView._matching = lambda *_: {}['private']\n"
        "runpy.run_module('ontobus', run_name='__main__')"
    )
    client = start(command=[sys.executable, "-c", faulty, "mcp"], cwd=ws.root)
    assert client.request("resources/subscribe", uri=GRAPH_URI) == {}
    client.call("create_entities", entities=[entity("Ada")])
    refusal = client.refusal("search_nodes", query="a")
    assert "KeyError" in refusal and "private" not in refusal
    assert "KeyError: 'private'" in client.stderr()
    assert client.names() == ["Ada"]
