import errno
import json
import os
import shutil

import pytest

from ontobus import NotFound
from ontobus.cli.main import main
from tests.helpers import plain_replay

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def create(entity_id, type_name="Note", **properties):
    return {"op": "create", "entity": {"id": entity_id, "type": type_name, "properties": properties}}


@pytest.fixture
def nowhere(ws):
    shutil.rmtree(ws.root / "memory")
    return ws


def test_only_a_write_that_succeeds_makes_a_workspace(nowhere):
    assert nowhere.json("list") == []
    nowhere.run("doctor")
    nowhere.run("create", "--type", "Task", code=4)
    assert list(nowhere.root.iterdir()) == []
    nowhere.run("create", "--type", "Person", "--props", {"name": "Alice"})
    assert "extends: builtin" in (nowhere.log.parent / "schema.yaml").read_text()


def test_in_an_existing_graph_the_built_in_vocabulary_only_warns(ws):
    assert ws.run("create", "--type", "Task").stderr.startswith("warning: ")
    ws.run("init", "--skill")
    ws.run("create", "--type", "Task")
    ws.run("init")
    ws.run("create", "--type", "Task", code=4)


def test_an_unreadable_schema_refuses_writes_but_not_reads(ws):
    ws.append(create("n1"))
    ws.schema("types: [unclosed\n")
    assert "schema.yaml:" in ws.run("create", "--type", "Tag", code=4).stderr
    assert len(ws.json("list")) == 1


def test_purge_leaves_no_copy_and_delivers_nothing_again(ws):
    ws.skill("reader", reads=["Note"], subscribes=[{"type": "Note", "events": ["created", "updated"]}])
    ws.append(create("n1", content="fine"), create("leak", content=TOKEN), create("n2", content="fine"))
    ws.append({"op": "relate", "from": "n1", "rel": "cites", "to": "leak", "properties": {"why": TOKEN}})
    ws.append({"op": "update", "id": "n1", "properties": {"content": "edited"}})
    with open(ws.log, "a") as log:
        log.write(json.dumps(create("leak", content=TOKEN))[:-2] + "\n")
    ws.run("ack", "--all", "--as", "reader")
    assert ws.json("search", TOKEN)
    doctor = ws.run("doctor", "--repair", code=1)
    assert "stored-secret" in doctor.stdout
    assert TOKEN not in doctor.stdout

    with ws.connect() as running:
        running.search("fine")
        ws.run("purge", "--id", "leak")
        assert [note.id for note in running.query()] == ["n1", "n2"]
    assert [
        file
        for file in ws.root.rglob("*")
        if file.is_file() and TOKEN.lower().encode() in file.read_bytes().lower()
    ] == []
    assert ws.json("inbox", "--as", "reader") == []
    ws.run("doctor")
    ws.run("purge", "--id", "never", code=5)


def test_no_schema_rule_stands_in_the_way_of_a_purge(ws):
    ws.schema("constraints: [Each Topic is linked to at least 1 Note via cites]")
    ws.append(create("topic", "Topic"), create("leak", content=TOKEN))
    ws.append({"op": "relate", "from": "topic", "rel": "cites", "to": "leak"})
    ws.run("delete", "--id", "leak", code=4)
    assert "warning: topic: breaks the rule" in ws.run("purge", "--id", "leak").stderr
    assert TOKEN not in ws.log.read_text()


def test_purge_keeps_every_other_byte(ws):
    around = b"# comment\r\n{broken\n" + json.dumps(create("n1")).encode()
    ws.log.write_bytes(around + b"\n" + json.dumps(create("leak", content="hunter2")).encode() + b"\n")
    ws.run("purge", "--id", "leak")
    assert ws.log.read_bytes().startswith(around)
    assert b"hunter2" not in ws.log.read_bytes()


def test_a_long_import_does_not_warn_of_refs_to_what_comes_later(ws, monkeypatch, capsys):
    monkeypatch.setattr("ontobus.bus.upkeep.importing._A_TRANSACTION", 1)
    ws.append(create("old", "Task"))
    rows = [
        create("t1", "Task", title="Call", status="open", assignee="ada"),
        create("t2", "Task", title="Write", status="open", assignee="nobody"),
        create("ada", "Person", name="Ada"),
    ]
    file = ws.write("other.jsonl", "\n".join(map(json.dumps, rows)))
    for options in (["--dry-run"], []):
        assert main(["import", str(file), "--workspace", str(ws.root), "--json", *options]) == 0
        assert [text[:3] for text in json.loads(capsys.readouterr().out)["warnings"]] == ["t2:"]


def test_import_warns_keeps_what_is_there_and_leaves_out_secrets(ws):
    ws.schema("extends: builtin\n")
    ws.append(create("n1", content="mine"))
    rows = [create("n1", content="theirs"), create("t1", "Task"), create("leak", content=TOKEN)]
    rows[1]["entity"]["created"] = "2020-01-01"
    result = ws.run("import", "-", stdin="\n".join(map(json.dumps, rows)), code=4)
    assert all(
        words in result.stderr for words in ("n1 is stored with other", "warning: t1", "left out leak")
    )
    assert TOKEN not in result.stderr + ws.log.read_text()
    assert [(entity["properties"], entity["created"]) for entity in ws.json("list")] == [
        ({"content": "mine"}, None),
        ({}, "2020-01-01"),
    ]


def test_an_export_is_read_by_the_old_rules_and_by_import(ws, tmp_path):
    ws.append(*(create(f"n{number}", content="x" * 1_500_000) for number in range(3)))
    ws.run("relate", "--from", "n0", "--rel", "cites", "--to", "n1", "--props", {"page": 3})
    graph = ws.json("export")
    assert plain_replay(ws.run("export", "--format", "ontology").stdout) == (
        graph["entities"],
        graph["relations"],
    )
    ws.run("import", "-", "--workspace", tmp_path, stdin=ws.run("export").stdout)
    assert ws.json("export", "--workspace", tmp_path) == graph


def test_purge_tells_its_own_broken_lines_from_those_that_only_mention_it(ws):
    mention = json.dumps(create("t1", title="only copy", assignee="a"))[:-1]
    own = repr({"op": "update", "id": "a", "properties": {"key": "hunter2"}})
    ws.log.write_text("\n".join([json.dumps([create("a"), create("b"), {"other": 1}]), mention, own, ""]))
    ws.run("purge", "--id", "a")
    text = ws.log.read_text()
    assert (mention in text, '"other"' in text, "hunter2" in text) == (True, True, False)
    assert [entity["id"] for entity in ws.json("list")] == ["b"]


def test_doctor_finds_secrets_outside_records_and_a_write_that_was_cut_short(ws):
    ws.append({"op": "observe", "entity": "a", "data": TOKEN})
    ws.run("plan", "-", stdin=json.dumps([{"op": "create", "type": "Tag"}] * 2))
    ws.log.write_text(f"{{broken {TOKEN}\n" + "".join(ws.log.read_text().splitlines(True)[:-1]))

    def findings(*options):
        found = ws.json("doctor", "--json", *options, code=1)["findings"]
        return {(one["rule"], one["path"].rpartition(".")[2], one["line"]) for one in found}

    assert findings() >= {
        ("stored-secret", "jsonl", 1),
        ("stored-secret", "jsonl", 2),
        ("uncommitted-write", "jsonl", 3),
    }
    assert findings("--repair") >= {("stored-secret", "jsonl", 1), ("stored-secret", "rejected", 1)}


def test_replay_takes_days_ago_as_audit_does(ws):
    ws.skill("reader", reads=["Note"])
    ws.append(create("old", content="x") | {"timestamp": "2020-01-01T00:00:00Z"})
    ws.run("create", "--type", "Note", "--id", "new", "--props", {"content": "y"})
    ws.run("ack", "--all", "--as", "reader")
    events = ws.json("replay", "--skill", "reader", "--since", "7d", "--json")["events"]
    assert [event["entity"] for event in events] == ["new"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_doctor_gives_the_line_of_a_secret_and_of_a_dangling_relation(ws, encoding):
    records = [
        create("n1", content="fine"),
        {"op": "relate", "from": "n1", "rel": "cites", "to": "gone", "properties": {}},
        {"op": "update", "id": "n1", "properties": {"content": TOKEN}},
    ]
    ws.log.write_text("\n\n".join(map(json.dumps, records)), encoding)
    lines = {one["rule"]: one["line"] for one in ws.json("doctor", "--json", code=1)["findings"]}
    assert (lines["dangling-relation"], lines["stored-secret"]) == (3, 5)


@pytest.mark.parametrize(
    "words",
    [["why", "--id", TOKEN], ["plan", TOKEN], ["create", "-t", "T", "-p", f'{{"{TOKEN}":1,"{TOKEN}":2}}']],
)
def test_no_error_echoes_a_token(ws, capsys, words):
    assert main(["--workspace", str(ws.root), *words]) in (2, 5)
    assert "[redacted GitHub token]" in capsys.readouterr().err


def test_a_filtered_consumer_of_deletions_is_told_of_a_purge_once(ws):
    subscription = {"type": "Note", "events": ["deleted"], "where": {"shared": True}}
    ws.skill("copier", reads=["Note"], subscribes=[subscription])
    ws.append(*(create(name, content="x", shared=name != "own") for name in ("told", "purged", "own")))
    ws.run("delete", "--id", "told")
    ws.run("delete", "--id", "own")
    ws.run("ack", "--all", "--as", "copier")
    ws.run("purge", "--id", "told")
    ws.run("purge", "--id", "purged")
    with ws.connect("copier") as copier:
        (event,) = copier.inbox()
    assert (event.event, event.entity.id, event.entity.properties) == ("deleted", "purged", {})


def test_purge_removes_the_drafts_of_a_rewrite_that_was_killed(ws):
    ws.append(create("leak", content="private"))
    for name in (".graph.jsonl.0a1b2c3d.tmp", ".graph.jsonl.20260304T101500Z-0a1b.bak.0a1b2c3d.tmp"):
        shutil.copy(ws.log, ws.log.with_name(name))
    others = ws.write("memory/ontology/.notes.md.0a1b2c3d.tmp", "mine")
    ws.run("purge", "--id", "leak")
    assert not [file for file in ws.root.rglob("*") if file.is_file() and b"private" in file.read_bytes()]
    assert others.exists()


def test_a_purge_that_runs_out_of_room_says_how_far_it_got(ws, monkeypatch, capsys):
    def full(source, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    ws.append(create("leak", content="private"))
    ws.run("list")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        assert main(["purge", "--id", "leak", "--workspace", str(ws.root)]) == 7
    message = capsys.readouterr().err
    assert "leak is deleted, but its values are not yet erased" in message
    assert "nothing was written" not in message
    ws.run("purge", "--id", "leak")
    assert "private" not in ws.log.read_text()


def test_purge_says_that_a_name_stays_and_who_mentions_it(ws):
    ws.append(create("Ann Lee", "person", observations=["likes tea"]), create("Ann Lee's party", "event"))
    ws.append(create("Bo", "person", observations=["works with ann lee."]), create("Ann Leeds", "person"))
    before = ws.log.read_bytes()
    preview = ws.json("purge", "--id", "Ann Lee", "--dry-run", "--json")
    assert (preview["records"], preview["mentioned_by"]) == (1, ["Ann Lee's party", "Bo"])
    ws.run("purge", "--id", "nobody", "--dry-run", code=NotFound.exit_code)
    assert ws.log.read_bytes() == before
    said = ws.run("purge", "--id", "Ann Lee").stdout
    assert "The id itself stays" in said
    assert "Still mentioned by: Ann Lee's party, Bo\n" in said


@pytest.mark.parametrize(
    "command",
    [
        ("create", "--type", "Person", "--props", {"name": "Ann"}),
        ("schema-append", "--data", {"types": {"Pet": {}}}),
    ],
)
def test_a_command_that_makes_a_workspace_says_where(nowhere, command):
    (line,) = nowhere.run(*command).stderr.splitlines()
    assert line.endswith(f"a new one was made in {nowhere.root}")
    assert nowhere.run(*command).stderr == ""


@pytest.mark.parametrize("named", ["memory", "memory/ontology"])
def test_naming_the_data_folder_names_its_workspace(ws, named):
    ws.append(create("n1"))
    ws.run("init", named)
    ws.run("create", "--type", "Person", "--props", {"name": "Ann"}, "--workspace", named)
    assert len(ws.json("list")) == 2
    assert not (ws.root / named / "memory").exists()


def test_a_graph_that_lies_inside_a_data_folder_still_opens(ws):
    ws.write("memory/ontology/memory/ontology/graph.jsonl", json.dumps(create("inner")))
    assert [entity["id"] for entity in ws.json("list", "--workspace", "memory/ontology")] == ["inner"]
