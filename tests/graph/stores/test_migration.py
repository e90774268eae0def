"""To PostgreSQL and back."""

import json
import shutil
from contextlib import contextmanager

import pytest

import ontobus
from ontobus.graph import migration
from ontobus.graph.migration import migrate
from tests.graph.stores.server import PASSWORD
from tests.graph.stores.writing import commit, creation, ids, quietly
from tests.helpers import SAMPLES, Folder


def while_copying(action, step="Copying"):
    @contextmanager
    def progress(title, total):
        yield action if title == step else lambda done: None

    return progress


def everything(store):
    def look(view):
        events = [(change.id, change.event, change.changed) for change in view.changes()]
        return json.dumps([list(view.entities()), list(view.all_relations()), events])

    return store.read(look)


def test_there_and_back_nothing_is_lost_or_delivered_twice(ws, postgres, opened, command):
    url = postgres.url()
    ws.skill("reader", reads=["Note"])
    ws.append(*(creation(name, content=name) for name in ("done", "dead", "waiting")))
    with ws.connect("reader") as skill:
        done, dead, waiting = skill.inbox()
        skill.ack(done)
    commit(
        opened("file"), {"op": "dead", "consumer": "reader", "event": dead.id, "attempts": 5, "error": "E"}
    )
    with open(ws.log, "a") as log:
        log.write("not json\n")
    original = ws.log.read_bytes()

    there = command("migrate", "--to", url)
    assert "3 entities, 0 relations, 1 acknowledgement, 1 dead letter" in there.out
    assert "unreadable line 6" in there.err and "5 of 5 records" in there.err
    assert PASSWORD not in there.out + there.err
    assert ws.log.read_bytes() == original
    assert opened(url).trail.entries() == opened("file").trail.entries() != []

    ws.policy(store=url)
    with ws.connect("reader") as skill, ws.connect() as graph:
        assert [event.id for event in skill.inbox()] == [waiting.id]
        skill.ack(waiting)
        with graph.transaction() as tx:
            tx.create("Note", {"content": "new"}, id="new")
            tx.relate("new", "references", "done")
    again = json.loads(command("migrate", "--to", url, "--json").out)
    assert (again["copied"], again["newer"]) == (0, 4)

    assert json.loads(command("migrate", "--to", "file", "--json").out)["copied"] == 4
    assert ws.log.read_bytes().startswith(original)
    ws.policy(store="file")
    with ws.connect("reader") as skill:
        assert [event.entity.id for event in skill.inbox()] == ["new"]
    assert everything(opened("file")) == everything(opened(url))
    assert "both the source and the target" in command("migrate", "--to", "file", code=2).err


def test_every_dialect_and_awkward_value_survives_both_ways(ws, tmp_path, postgres, opened):
    samples = sorted((SAMPLES / "graphs").glob("*.jsonl"))
    ws.log.write_bytes(b"\n".join(sample.read_bytes() for sample in samples) + b"\n")
    values = {"nul": "a\x00", "\ud800": "\udfff", "nan": float("nan"), "far": float("inf"), "big": 10**400}
    ws.append(
        creation("a\x00\ud800", "T\x00", **values),
        creation("é" * 9000, **values) | {"to": ["not an id"]},
        *[
            {"op": "update", "id": "é" * 9000, "properties": {"n": n % 2}, "timestamp": "\x00"}
            for n in range(5)
        ],
    )
    file, database, back = opened("file"), opened(postgres.url()), opened("file", Folder(tmp_path / "back"))
    for store in (database, back):
        assert (
            store.read(lambda view: [*view.with_words(["x"]), *view.having("nan", 1), *view.having("big", 1)])
            == []
        )
    migrate(file, database, quietly)
    assert migrate(database, back, quietly).contents.records > 80
    assert everything(file) == everything(database) == everything(back)
    assert back.read(lambda view: view.unreadable()) == []
    assert migrate(back, file, quietly).copied == 0


@pytest.mark.parametrize("direction", [1, -1], ids=["to PostgreSQL", "to the file"])
def test_an_interrupted_copy_holds_whole_transactions_and_goes_on(postgres, opened, monkeypatch, direction):
    monkeypatch.setattr(migration, "_BATCH_RECORDS", 4)
    source, target = [opened("file"), opened(postgres.url())][::direction]
    for group in "abcd":
        commit(source, creation(f"{group}1"), creation(f"{group}2"))

    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        migrate(source, target, while_copying(interrupt))
    assert ids(target) == ["a1", "a2", "b1", "b2"]
    assert migrate(source, target, quietly).copied == 6
    assert everything(target) == everything(source)


def test_a_target_with_another_history_is_refused(postgres, opened):
    file, database = opened("file"), opened(postgres.url())
    commit(file, creation("shared"))
    migrate(file, database, quietly)
    commit(file, creation("here"))
    commit(database, creation("there"))
    for source, target in [(file, database), (database, file)]:
        with pytest.raises(ontobus.Conflict, match="from record 2 on"):
            migrate(source, target, quietly)
    assert (ids(file), ids(database)) == (["shared", "here"], ["shared", "there"])


def test_writes_to_the_source_during_the_copy_are_copied_or_reported(postgres, opened):
    source, target = opened("file"), opened(postgres.url())
    commit(source, creation("first"))
    late = [f"late{number}" for number in range(9)]
    writing = while_copying(lambda done: late and commit(source, creation(late.pop())))
    with pytest.raises(ontobus.Conflict, match="still being written"):
        migrate(source, target, writing)
    migrate(source, target, writing)
    assert len(ids(target)) == 10


@pytest.mark.parametrize("step", ["Comparing", "Copying"])
def test_a_write_to_the_target_during_the_copy_stops_it(postgres, opened, monkeypatch, step):
    monkeypatch.setattr(migration, "_BATCH_RECORDS", 1)
    source, target = opened("file"), opened(postgres.url())
    commit(source, creation("copied before"))
    migrate(source, target, quietly)
    for name in "ab":
        commit(source, creation(name))
    with pytest.raises(ontobus.Conflict, match="something else wrote"):
        migrate(source, target, while_copying(lambda done: commit(target, creation("stray")), step))


def test_verification_notices_a_copy_that_differs(postgres, opened):
    source, target = opened("file"), opened(postgres.url("spoilt"))
    commit(source, creation("a", content="right"))
    spoil = "UPDATE ontobus_spoilt.entities SET doc = replace(doc, 'right', 'wrong')"
    with pytest.raises(ontobus.StoreUnavailable, match="differs from the source in its entities"):
        migrate(source, target, while_copying(lambda done: postgres.sql(spoil)))


def test_a_record_that_outgrew_the_file_is_refused_before_anything_is_copied(ws, tmp_path, postgres, opened):
    lines = [creation("small"), creation("wide", content="é" * 800_000)]
    ws.log.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8")
    database, elsewhere = opened(postgres.url()), Folder(tmp_path / "elsewhere")
    migrate(opened("file"), database, quietly)
    with pytest.raises(ontobus.InvalidInput, match=r"about wide .* size limit"):
        migrate(database, opened("file", elsewhere), quietly)
    assert not elsewhere.log.exists()


def test_a_watch_on_the_source_is_warned_of_and_skills_may_not_migrate(ws, postgres, opened, command):
    ws.skill("reader", reads=["Note"])
    lock = opened("file").dispatcher_lock("reader")
    assert lock.try_acquire()
    assert "delivered twice" in command("migrate", "--to", postgres.url()).err
    lock.close()
    command("migrate", "--to", postgres.url(), "--as", "reader", code=3)


def test_an_empty_source_is_warned_of(ws, postgres, command):
    assert "holds no records" in command("migrate", "--from", postgres.url("misspelt"), "--to", "file").err
    ws.append(creation("a"))
    assert "holds no records" not in command("migrate", "--to", postgres.url()).err


def test_a_stray_url_is_not_quoted(postgres, command):
    refused = command("migrate", "--to", "file", postgres.url(), code=2)
    assert "--from" in refused.err and PASSWORD not in refused.err


def test_purge_reaches_the_file_that_was_left_and_the_way_back_stays_open(ws, postgres, opened, command):
    url = postgres.url()
    ws.skill("reader", reads=["Note"])
    ws.append(creation("a", content="Xanthippe"), creation("b", content="kept"))
    with ws.connect() as graph, ws.connect("reader") as skill:
        graph.relate("b", "references", "a", {"as": "Xanthippe"})
        skill.ack(*skill.inbox())
    command("migrate", "--to", url)
    ws.policy(store=url)
    assert "from 4 records, and from 2 in memory/ontology/graph.jsonl" in command("purge", "--id", "a").out
    assert [file for file in ws.root.rglob("*") if file.is_file() and b"Xanth" in file.read_bytes()] == []
    command("migrate", "--to", "file")
    ws.policy(store="file")
    with ws.connect("reader") as skill:
        assert skill.inbox() == []
    assert ids(opened("file")) == ["b"]


def test_purge_names_a_file_with_records_of_its_own_and_leaves_it(ws, postgres, opened, command):
    url = postgres.url()
    commit(opened(url), creation("a", content="shared"))
    ws.append(creation("a", content="local"))
    original = ws.log.read_bytes()
    ws.policy(store=url)
    purged = command("purge", "--id", "a", "--json")
    assert json.loads(purged.out) == {
        "id": "a",
        "records": 2,
        "file_records": 0,
        "mentioned_by": [],
        "dry_run": False,
    }
    assert "ONTOBUS_STORE=file" in purged.err and ws.log.read_bytes() == original


def test_purge_needs_no_workspace_on_this_host(ws, postgres, opened, command, monkeypatch):
    url = postgres.url()
    store = opened(url)
    commit(store, creation("a", content="Xanthippe"), {"op": "delete", "id": "a"})
    shutil.rmtree(ws.root / "memory")
    monkeypatch.setenv("ONTOBUS_STORE", url)
    command("purge", "--id", "a")
    assert "Xanthippe" not in str(store.read(lambda view: list(view.records())))
