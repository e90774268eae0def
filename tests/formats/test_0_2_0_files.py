"""A workspace as 0.2.0 wrote it must mean the same to every later release.

Its log was compacted, merged twice, repaired, reverted and purged, and the skill in desk/ was renamed.
Never edit 0.2.0/, or what is expected of it, to make a test pass.
"""

import gzip
import json
import shutil
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

import ontobus
from ontobus.graph.archives import archived
from ontobus.graph.stores import open_store
from ontobus.registry.access import resolve
from ontobus.support.workspace import Workspace
from tests.graph.stores.fixtures import command  # noqa: F401
from tests.running import deliver_once

HERE = Path(__file__).parent
EXPORT = json.loads((HERE / "0.2.0-export.json").read_text())
LAST_USE = "2026-03-05T09:30:00Z"
INBOXES = {
    "reminder": ["18f637a6ed8be94c9cb63d14@due1 due deferred", "18f637a6eed8fde450a4ae5c@due1 due failing"],
    "helpdesk": [
        "18f637a6ee0a5cb8128773ad created hopeless",
        "18f637a6eed8fde450a4ae5c created failing",
        "18f637a6ef7dbdcc3360c15e created waiting",
        "18f637a6efe41c3718dd914d updated early",
        "18f637a6f8cda5ea55c140f6 created oars",
        "18f637a6ed8be94c9cb63d14@after1 created deferred",
        "18f637a6ee0a5cb8128773ad@after1 created hopeless",
        "18f637a6eed8fde450a4ae5c@after1 created failing",
        "18f637a6ef7dbdcc3360c15e@after1 created waiting",
    ],
    "directory": [
        "18f637a7cff2dbb35b330e2f-1 deleted bob",
        "18f637a7d0ec1da004d07459 updated ada",
        "18f637a7fb405d90984a6c4f-0 restored bob",
        "18f637a7fb405d90984a6c4f-1 updated ada",
        "18f637a83a753b68bb1d65c2 deleted eve",
    ],
    "coach": [],
    "echo": ["18f637a854ee57bda1308b15-0 created echo-3"],
}
# Each is the entity, the event, what it changed, its level, and who made it.
HISTORY = [
    "ada created unattributed",
    "early created operator",
    "old created operator",
    "overdue-old created cooperative reminder",
    "held created operator",
    "held updated status operator",
    "held updated status operator",
    "unpushed created operator",
    "reminded created operator",
    "deferred created operator",
    "hopeless created operator",
    "failing created operator",
    "waiting created operator",
    "early updated status operator",
    "early updated status operator",
    "row created operator",
    "untitled created operator",
    "save created operator",
    "oars created cooperative coach",
    "zoe created operator",
    "bob created operator",
    "bob related operator",
    "eve created operator",
    "zoe updated city observations operator",
    "zoe updated observations nick operator",
    "bob unrelated cooperative tidy",
    "bob deleted cooperative tidy",
    "ada updated name cooperative tidy",
    "bob restored operator",
    "ada updated name operator",
    "bob related operator",
    "eve deleted operator",
    "echo-0 created operator",
    "echo-1 created cooperative echo",
    "echo-2 created cooperative echo",
    "echo-3 created cooperative echo",
    "twins created cooperative twin",
    "row updated title hosted coach",
    "overdue-reminded created cooperative reminder",
]
TRAIL = [
    "coach cooperative refused write Ticket (outside its filter) contract",
    "coach cooperative used read Goal",
    "coach cooperative used write Ticket",
    "coach hosted refused read Person contract",
    "coach hosted used update Goal title",
    "desk cooperative used read Ticket",
    "directory cooperative used read Person",
    "echo cooperative used read Echo",
    "echo cooperative used write Echo",
    "reminder cooperative used read Ticket",
    "reminder cooperative used write Note",
    "stranger cooperative observed read Echo",
    "tidy cooperative used update Person city",
    "tidy cooperative used update Person name",
    "tidy cooperative used write Person",
    "twin skills/twin-b cooperative used write Note",
]


def set_clock(monkeypatch, moment):
    monkeypatch.setenv("ONTOBUS_TEST_CLOCK", repr(datetime.fromisoformat(moment).timestamp() - time.time()))


@pytest.fixture
def released(ws, monkeypatch):
    shutil.copytree(HERE / "0.2.0", ws.root, dirs_exist_ok=True)
    set_clock(monkeypatch, LAST_USE)
    return ws


@pytest.fixture
def operator(released, command):  # noqa: F811
    """Runs a command, and gives its JSON."""
    return lambda *words: json.loads(command("--as", "operator", *words, code=None).out)


def inboxes(ws):
    found = {}
    for name in INBOXES:
        with ws.connect(name) as skill:
            found[name] = [f"{event.id} {event.event} {event.entity.id}" for event in skill.inbox()]
    return found


def in_words(*values):
    return " ".join(str(value) for value in values if value)


def test_the_graph_with_both_sides_of_a_merged_edit(operator):
    assert operator("export") == EXPORT
    merged = {"name": "Zoë", "city": "Linz", "observations": ["rows", "sings", "bakes"]}
    assert operator("get", "--id", "zoe")["properties"] == merged


def test_each_inbox_with_its_events_ids(released):
    assert inboxes(released) == INBOXES


def test_who_wrote_what_and_why(operator):
    changes = operator("history")
    assert [
        in_words(one["entity"], one["event"], *one["changed"], one["level"], one["by"]) for one in changes
    ] == HISTORY
    assert {one["entity"]: one["cause"] for one in changes if one["by"] == "reminder"} == {
        "overdue-old": "18f637a4c6db2472a3717e4e@due1",
        "overdue-reminded": "18f637a6ecabd48057561ff9@due1",
    }
    assert [one["properties"] for one in changes if one["entity"] == "eve"] == [{}, {}]


def test_timers_retries_and_dead_letters(operator):
    consumers = {one["skill"]: one for one in operator("status", "--json")["consumers"]}
    reminder = consumers["reminder"]
    assert (reminder["timers"], reminder["next_timer"][:16]) == (1, "2026-04-01T09:00")
    assert [
        (one["entity"], one["attempts"], one["conflicts"], one["error"], one["due"][:16])
        for one in reminder["retries"]
    ] == [("deferred", 0, 0, "Retry", "2026-03-10T09:00"), ("failing", 1, 1, "KeyError", "2026-03-05T10:00")]
    assert [
        (skill, one["entity"], one["error"], one["reason"].partition(" (")[0])
        for skill, consumer in consumers.items()
        for one in consumer["dead_letters"]
    ] == [
        ("coach", "untitled", "InvalidEntity", "missing required property 'title'"),
        ("reminder", "hopeless", "GiveUp", "no one to remind"),
    ]


def test_nothing_is_delivered_again_and_what_waits_comes_at_its_time(released, monkeypatch):
    assert deliver_once(released, "--as", "operator") == []
    set_clock(monkeypatch, "2026-04-02T09:00:00Z")
    reports = deliver_once(released, "--as", "operator")
    assert sorted((one["entity"], one["event"], one["attempt"], one["outcome"]) for one in reports) == [
        ("deferred", "due", 1, "retrying"),
        ("failing", "due", 2, "dead"),
        ("waiting", "due", 1, "delivered"),
    ]


def test_the_audit_trail_and_the_archive(released):
    with closing(open_store(Workspace(released.root), None)) as store:
        entries = store.trail.entries()
        (name,) = store.archives.names()
        records = list(archived(store.archives, name))
    keys = ("skill", "folder", "level", "outcome", "action", "type", "property", "reason")
    assert set(TRAIL) - {in_words(*(entry[key] for key in keys)) for entry in entries} == set()
    assert name == "20260220T090000Z-8743bf.jsonl.gz"
    cities = [one["properties"].get("city") for one in records if one.get("id") == "ada"]
    assert cities == ["Turku", "Oulu", "Tromsø", None]


def test_folded_records_still_count_in_the_audit(operator):
    writes = operator("audit", "--json")["writes"]
    counts = {one["skill"] or one["level"]: one["records"] for one in writes if one["type"] == "Person"}
    assert counts == {"operator": 12, "unattributed": 2, "tidy": 5}


def test_a_repair_changes_neither_graph_nor_inboxes(released, operator):
    operator("doctor", "--repair", "--json")
    assert (operator("export"), inboxes(released)) == (EXPORT, INBOXES)


def test_a_merge_that_brings_folded_records_back_is_noticed_and_repaired(released, operator):
    (archive,) = released.log.with_name("graph.jsonl.archive").iterdir()
    released.log.write_bytes(released.log.read_bytes() + gzip.decompress(archive.read_bytes()))
    with pytest.raises(ontobus.StoreUnavailable):
        inboxes(released)
    operator("doctor", "--repair", "--json")
    assert (operator("export"), inboxes(released)) == (EXPORT, INBOXES)


def test_property_reads_and_row_rules(released):
    with released.connect("directory") as directory, released.connect("coach") as coach:
        assert directory.get("ada").properties == {"name": "Ada"}
        assert [goal.id for goal in coach.query("Goal")] == ["row", "untitled"]
        coach.update("oars", {"title": "Buy two oars"})
        with pytest.raises(ontobus.ContractViolation, match="write_where"):
            coach.update("old", {"title": "Mine now"})


def test_the_policy(released):
    with released.connect("sync") as program:
        assert list(program.get("ada").properties) == ["name", "city", "role"]
    workspace = Workspace(released.root)
    assert resolve(workspace, "stranger").observed and resolve(workspace, "legacy").seal.log


def test_the_lock_alone_keeps_its_row_rules_and_its_schema(released):
    released.policy(pin_code=False)
    released.skill("coach", reads=["Goal"], writes=["Goal"])
    with released.connect("coach") as coach:
        assert [goal.id for goal in coach.query("Goal")] == ["row", "untitled"]
        with pytest.raises(ontobus.SchemaViolation, match="title"):
            coach.create("Goal", {"coach": "health"})


def test_the_pinned_digests_fit_this_code_and_no_other(released, operator):
    def unapproved():
        findings = operator("check", "--json")["findings"]
        return [(one["rule"], one["path"]) for one in findings if "approv" in one["rule"]]

    assert unapproved() == []
    released.write("skills/reminder/handler.py", "def remind(event, tx): ...\n")
    assert unapproved() == [("unapproved-code", "skills/reminder/SKILL.md")]
