"""A memory file's store logs a change to a long list of observations without the list."""

import json
import random
import shutil
from contextlib import closing

import pytest
import yaml

from ontobus.bus.session.local import LocalSession
from ontobus.cli.main import main
from ontobus.registry.policy.loading import load_policy
from ontobus.registry.policy.policy import NO_POLICY
from tests.helpers import plain_replay
from tests.mcp.test_mirror import memory  # noqa: F401
from tests.mcp.wire import entity

LONG = [f"fact {number} about the orchard, and the pear trees in it" for number in range(60)]


@pytest.fixture
def store(memory):  # noqa: F811
    memory.edit(entity("Ada", "person", *LONG))
    return memory


def add(session, *texts):
    session.memory_write("add_observations", [{"entityName": "Ada", "contents": list(texts)}])


def delete(session, *texts):
    session.memory_write("delete_observations", [{"entityName": "Ada", "observations": list(texts)}])


def observations(session):
    return session.get("Ada")["properties"]["observations"]


def churn(session, rounds):
    """Add and delete at random, and return each list that this leads to."""
    chance, lists = random.Random(3), [LONG]
    for number in range(rounds):
        if chance.random() < 0.6:
            added = [f"new {number}"] * chance.choice([1, 2])
            add(session, *added)
            lists.append(lists[-1] + added)
        else:
            gone = chance.choice(lists[-1])
            delete(session, gone)
            lists.append([text for text in lists[-1] if text != gone])
    return lists


def command(store, *words):
    assert main(["--workspace", str(store.mirror.workspace.root), *words]) == 0


def test_neither_log_nor_index_repeats_the_list(store):
    lists = churn(store.session, 40)
    assert store.saved_items() == [entity("Ada", "person", *lists[-1])]
    stored = store.session.store.read(lambda view: [one.body + (one.detail or "") for one in view.changes()])
    assert len(stored) == 41 and max(map(len, stored[1:])) < 400


def test_history_and_a_rebuilt_index_have_each_whole_list(store):
    lists = churn(store.session, 20)
    shutil.rmtree(store.mirror.workspace.derived)
    assert observations(store.session) == lists[-1]
    for history in (store.session.history("Ada"), store.session.history()):
        assert [event["properties"]["observations"] for event in history] == lists


def test_a_skill_is_told_of_whole_lists(store):
    skill = store.mirror.workspace.root / "skills/keen/SKILL.md"
    skill.parent.mkdir(parents=True)
    subscription = {"type": "person", "events": ["updated"], "when": {"observations": {"$contains": LONG[0]}}}
    contract = json.dumps({"reads": ["person"], "subscribes": [subscription]})
    skill.write_text(f"---\nname: keen\ndescription: Follows people.\nontology: {contract}\n---\n")
    add(store.session, "a")
    add(store.session, "b")
    delete(store.session, LONG[0])
    with closing(LocalSession(store.mirror.workspace, "keen")) as keen:
        events = keen.inbox()["events"]
    told = [(event["old"]["observations"], event["new"]["observations"]) for event in events]
    assert told == [(LONG, [*LONG, "a"]), ([*LONG, "a"], [*LONG, "a", "b"])]


def test_a_write_that_another_process_has_indexed_counts_once(store):
    add(store.session, "once")
    with closing(LocalSession(store.mirror.workspace, None)) as other:
        observations(other)
    receipt = store.session.commit([{"op": "update", "id": "Ada", "properties": {"age": 3}}])
    assert receipt["results"][0]["properties"]["observations"] == [*LONG, "once"]


def test_an_edit_of_the_file_that_moves_observations_is_stored_whole(store):
    moved = entity("Ada", "person", "first", *LONG[::-1])
    assert store.edit(moved) == [moved]


def test_upkeep_follows_partial_records(store, capsys):
    lists = churn(store.session, 10)
    add(store.session, "a slip")
    command(store, "revert", "--event", store.session.history("Ada")[-1]["id"])
    assert observations(store.session) == lists[-1]
    command(store, "doctor")
    assert "warning" not in capsys.readouterr().out
    command(store, "compact", "--before", "2999-01-01")
    assert observations(store.session) == lists[-1]
    add(store.session, "a private matter")
    command(store, "purge", "--id", "Ada")
    assert "private" not in store.mirror.workspace.log.read_text()


def test_the_first_release_is_shut_out_only_once_it_would_misread(memory):  # noqa: F811
    workspace = memory.mirror.workspace
    memory.edit(entity("Ada", "person", "short"))
    add(memory.session, "still short")
    assert not workspace.policy.exists()
    add(memory.session, *LONG)
    versions = [json.loads(line)["ontobus"]["v"] for line in workspace.log.read_text().splitlines()]
    assert versions == [1, 1, 2]
    # All that 0.1.0 tells its user is the key.
    key = "upgrade ontobus, or delete the folder MEMORY_FILE.ontobus"
    assert yaml.safe_load(workspace.policy.read_text()) == {key: True}
    assert load_policy(workspace) == NO_POLICY


def test_a_store_with_its_owners_policy_keeps_whole_lists(store):
    store.mirror.workspace.policy.write_text("anonymous: allow\n")
    add(store.session, "a")
    assert '"partial"' not in store.mirror.workspace.log.read_text()


def test_a_workspace_keeps_whole_lists_for_the_old_script(ws, tools):
    caller = tools()
    caller.call("create_entities", entities=[entity("Ada", "idea", *LONG)])
    caller.call("add_observations", observations=[{"entityName": "Ada", "contents": ["a"]}])
    assert plain_replay(ws.log.read_text())[0][0]["properties"]["observations"] == [*LONG, "a"]
