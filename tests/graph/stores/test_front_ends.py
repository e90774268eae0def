"""MCP, sealing and the operator's commands, on each store."""

import sys

from ontobus.bus.sealing.bubblewrap import try_bubblewrap
from ontobus.support.errors import OntobusError
from tests.graph.stores.server import PASSWORD
from tests.helpers import require
from tests.mcp.wire import Client, entity

SEALED = """import ontobus, pathlib, sys
with ontobus.connect() as skill:
    skill.create("Note", {"content": "from inside"}, id="n")
print(pathlib.Path(sys.argv[1]).read_text())"""


def test_mcp_writes_to_the_store(ws, store_url, opened):
    client = Client("--workspace", ws.root, cwd=ws.root)
    client.call("create_entities", entities=[entity("Ada", "person", "counts engines")])
    assert client.names("search_nodes", query="ENGINE") == ["Ada"]
    assert client.close() == 0
    assert opened(store_url).read(lambda view: view.counts()) == (1, 0)


def test_a_sealed_skill_writes_is_audited_and_is_purged(ws, store_url, opened, command):
    try:
        try_bubblewrap()
    except OntobusError as error:
        require(False, error.message)
    ws.skill("notes", writes=["Note"])
    policy = ws.policy(store=store_url, sealed=["notes"])
    inside = ws.run("run", "--sealed", "notes", "--", sys.executable, "-c", SEALED, policy)
    assert PASSWORD not in inside.stdout + inside.stderr
    store = opened(store_url)
    assert [(use["level"], use["action"]) for use in store.trail.entries()] == [("sealed", "write")]
    assert "notes" in command("audit").out
    assert "from 2 records" in command("purge", "--id", "n").out
    assert "from inside" not in str(store.read(lambda view: list(view.records())))
