"""On PostgreSQL, with 1,000 relations, no command asks the server once for each row."""

import json
from contextlib import closing
from functools import partial

import pytest

from benchmarks.growth.calling import call, command
from benchmarks.growth.cases import FEW, Case
from benchmarks.growth.meter import cost_of
from ontobus.bus.api.opening import open_session
from tests.graph.stores.relay import Relay
from tests.helpers import Folder

LEAVES = [f"t{number}" for number in range(1000)]


def awaits_an_answer(data):
    """Whether it is a simple query, or ends in a Sync. Logging in is neither."""
    return data.startswith(b"Q\0") or data.endswith(b"S\0\0\0\4")


@pytest.fixture(scope="module")
def hub(postgres, tmp_path_factory):
    """A workspace behind a relay, and the list of all that was sent through that."""
    ws, sent = Folder(tmp_path_factory.mktemp("hub")), []
    with Relay(postgres, lambda data, server: sent.append(data)) as relay:
        ws.policy(store=relay.url())
        ws.skill("reader", reads=["Item"], subscribes=[{"type": "Item", "events": ["related"]}])
        session = open_session(None, ws.root)
        session.commit([{"op": "create", "type": "Item", "id": name} for name in ["hub", *LEAVES]])
        session.commit([{"op": "relate", "from": "hub", "rel": "holds", "to": name} for name in LEAVES])
        session.close()
        yield ws, sent


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ("inbox --limit 1 --as reader", 1),
        ("status --json", 2),
        ("history --id hub --as reader", 1001),
        ("history --limit 1000 --as reader", 1000),
        ("related --id hub --as reader", 1000),
    ],
)
def test_a_read_takes_under_thirty(hub, line, rows):
    ws, sent = hub
    command(ws.root, line.split())
    sent.clear()
    assert len(json.loads(command(ws.root, line.split()))) == rows
    assert 0 < sum(map(awaits_an_answer, sent)) < 30


def test_a_write_of_many_rows_takes_a_few_for_each_page(hub):
    names = LEAVES[:300]
    entities = [{"name": f"new {name}", "entityType": "Item", "observations": []} for name in names]
    relations = [{"from": f"new {name}", "to": name, "relationType": "follows"} for name in names]
    plan = [{"op": "relate", "from": name, "rel": "likes", "to": f"new {name}"} for name in names]
    for case in (
        Case("mcp create_entities", FEW, {"entities": entities}),
        Case("mcp create_relations", FEW, {"relations": relations}),
        Case("plan -", FEW, plan),
        Case("mcp delete_entities", FEW, {"entityNames": [entity["name"] for entity in entities]}),
    ):
        assert 0 < cost_of(lambda case=case: call(case, hub[0].root, 1, "")).round_trips < 100, case.line


def test_the_events_of_restored_and_deleted_entities_are_taken_in_by_the_page(ws, postgres):
    ws.policy(store=postgres.url())
    ws.skill("remover", reads=["Item"], writes=["Item"])
    ws.skill("reader", reads=["Item"], subscribes=[{"type": "Item", "events": ["created", "updated"]}])
    ws.skill(
        "trigger", reads=["Item"], subscribes=[{"type": "Item", "events": ["updated"], "when": {"n": 1}}]
    )
    names = LEAVES[:150]
    with closing(open_session(None, ws.root)) as session:
        session.commit([{"op": "create", "type": "Item", "id": name} for name in names])
        session.commit([{"op": "update", "id": name, "properties": {"n": 1}} for name in names])
    with closing(open_session("remover", ws.root)) as session:
        session.commit([{"op": "delete", "id": name} for name in names])
    command(ws.root, ["revert", "--by", "remover", "--since", "1d"])
    for line in ("inbox --as reader", "inbox --as trigger", "status"):
        assert 0 < cost_of(partial(command, ws.root, line.split())).round_trips < 100, line
