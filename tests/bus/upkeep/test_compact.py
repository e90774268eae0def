"""What `compact` keeps, folds and archives, on both stores."""

import gzip
import json
import os
import time

import pytest

from ontobus.bus.hosted.guarded_files import file_refusal
from ontobus.bus.inbox import ledger
from ontobus.bus.sealing.protected import secret_paths
from ontobus.graph.model import now
from ontobus.graph.records import BY_OPERATOR, transaction
from ontobus.support.clock import AHEAD_VARIABLE, seconds_now, time_text
from ontobus.support.workspace import Workspace
from tests.helpers import plain_replay
from tests.running import foreign_create

UPDATES = [{"type": "Item", "events": ["created", "updated"]}]
DAY = 86_400


@pytest.fixture
def run(command):
    return lambda *args, **options: json.loads(command(*args, "--json", **options).out)


def count_up(ws, *numbers, skill=None, entity="a"):
    with ws.connect(skill) as writer:
        if not any(one.id == entity for one in writer.query("Item")):
            writer.create("Item", {"n": "start"}, id=entity)
        for number in numbers:
            writer.update(entity, {"n": number})


def handle_all(ws, name):
    with ws.connect(name) as skill:
        skill.ack(*skill.inbox())


def inbox(ws, name):
    with ws.connect(name) as skill:
        return skill.inbox()


def history(command, entity="a"):
    return [(one["event"], one["properties"]) for one in json.loads(command("history", "--id", entity).out)]


def archived_text(store):
    return b"".join(gzip.decompress(store.archives.read(name)) for name in store.archives.names()).decode()


@pytest.mark.usefixtures("store_url")
class TestOnBothStores:
    def test_older_history_becomes_the_creation_and_newer_history_stays(self, ws, run, command):
        count_up(ws, 1, 2, 3)
        before = time_text(seconds_now())
        count_up(ws, 4)
        exported, whole = command("export").out, history(command)
        planned = run("compact", "--before", before, "--dry-run")
        assert history(command) == whole
        done = run("compact", "--before", before)
        assert (planned["archive"], planned["new"]) == (None, done["new"])
        assert history(command) == [("created", {"n": 3}), ("updated", {"n": 4})]
        assert command("export").out == exported
        assert run("compact", "--before", before)["archive"] is None
        assert run("compact", "--before", "0s")["archive"] not in (None, done["archive"])
        assert history(command) == [("created", {"n": 4})]
        assert run("doctor")["findings"] == []

    def test_a_pending_update_keeps_its_values_while_the_rest_is_folded(self, ws, run, command):
        ws.skill("reader", reads=["Item"], subscribes=UPDATES)
        count_up(ws, 1, 2, 3, 4, 5)
        with ws.connect("reader") as reader:
            events = reader.inbox()
            pending = events.pop(3)
            reader.ack(*events)
        assert run("compact", "--before", "0s")["held"] == {"reader": 1}
        assert inbox(ws, "reader") == [pending]
        assert (pending.old, pending.new) == ({"n": 2}, {"n": 3})
        assert [values["n"] for _, values in history(command)] == [2, 3, 5]

    def test_a_later_skill_and_a_replay_see_the_folded_state(self, ws, run):
        ws.skill("reader", reads=["Item"], subscribes=UPDATES)
        count_up(ws, 1, 2)
        handle_all(ws, "reader")
        run("compact", "--before", "0s")
        ws.skill("later", reads=["Item"], subscribes=UPDATES)
        assert [(one.event, one.entity.properties) for one in inbox(ws, "later")] == [("created", {"n": 2})]
        replayed = run("replay", "--skill", "reader", "--since", "1d")["events"]
        assert [one["event"] for one in replayed] == ["created"]

    def test_revert_takes_back_only_what_was_not_folded(self, ws, run, command):
        ws.skill("editor", reads=["Item"], writes=["Item"])
        count_up(ws, 1, 2, skill="editor")
        run("compact", "--before", "0s")
        count_up(ws, 3, skill="editor")
        assert "folded" in run("revert", "--by", "editor", "--since", "1d")["warnings"][0]
        assert json.loads(command("get", "--id", "a").out)["properties"] == {"n": 2}

    def test_the_audit_and_why_know_what_they_knew(self, ws, run):
        ws.skill("maker", reads=["Item", "Job"], writes=["Item", "Job"], subscribes=UPDATES)
        ws.skill("editor", reads=["Item"], writes=["Item"])
        count_up(ws, 1, 2, 3, skill="editor")
        with ws.connect("maker") as maker:
            with maker.transaction(ack=maker.inbox()[2]) as tx:
                tx.create("Job", {}, id="job")
            maker.ack(*maker.inbox())
        Workspace(ws.root).trail.unlink(missing_ok=True)
        asked = [("audit",), ("suggest", "editor"), ("why", "--id", "job")]
        known = [run(*question, code=None) for question in asked]
        assert run("compact", "--before", "0s")["archive"]
        assert [run(*question, code=None) for question in asked] == known

    def test_purge_reaches_every_archive(self, ws, run, opened, store_url):
        for round_ in range(2):
            count_up(ws, f"private {round_}", "public")
            count_up(ws, f"other {round_}", "public", entity="b")
            if round_:
                with ws.connect() as operator:
                    operator.delete("a")
            run("compact", "--before", "0s")
        store = opened(store_url)
        assert "private 0" in archived_text(store)
        assert run("purge", "--id", "a", "--dry-run")["records"] == run("purge", "--id", "a")["records"] == 7
        assert "private" not in archived_text(store)
        assert "other 0" in archived_text(store)


@pytest.mark.parametrize("state", ["broken", "unapproved", "absent"])
def test_a_skill_that_is_not_in_force_finds_its_inbox_as_it_was(ws, run, command, state):
    subscribes = [{**UPDATES[0], "when": {"n": {"$gt": 1}}}, {"type": "Item", "at": "due"}]
    file = ws.skill("reader", reads=["Item"], subscribes=subscribes)
    contract = file.read_text()
    count_up(ws, 1, 2, 3)
    with ws.connect() as operator:
        operator.update("a", {"due": "2020-01-01"})
    handle_all(ws, "reader")
    count_up(ws, 4)
    pending = inbox(ws, "reader")
    if state == "unapproved":
        ws.skill("other", reads=["Item"])
        command("approve", "other")
    else:
        file.write_text(contract.replace("reads:", "reads: [") if state == "broken" else "")
    run("compact", "--before", "0s")
    count_up(ws, 0)
    done = run("compact", "--before", "0s")
    assert done["guessed"] == ({} if state == "unapproved" else {"reader": state})
    assert len(history(command)) < 7
    file.write_text(contract)
    Workspace(ws.root).lock.unlink(missing_ok=True)
    assert [(one.id, one.old, one.new) for one in inbox(ws, "reader")] == [
        (pending[0].id, {"n": 3}, {"n": 4})
    ]


@pytest.mark.parametrize(
    ("right", "slip"), [("reads:", "reads: ["), ("reads:", "raeds:"), ("Item.n", "Item.m")]
)
def test_a_slip_in_a_skills_rights_loses_none_of_its_events(ws, run, right, slip):
    file = ws.skill("reader", reads=["Item.n"], subscribes=[{**UPDATES[0], "where": {"n": {"$gt": 1}}}])
    contract = file.read_text()
    count_up(ws, 1, 2, 3)
    pending = inbox(ws, "reader")
    file.write_text(contract.replace(right, slip))
    assert run("compact", "--before", "0s")["guessed"] == {"reader": "broken"}
    file.write_text(contract)
    assert inbox(ws, "reader") == pending != []


def test_a_broken_skill_keeps_what_when_caught_of_a_deleted_entity(ws, run):
    file = ws.skill("reader", reads=["Item"], subscribes=[{**UPDATES[0], "when": {"n": 2}}])
    contract = file.read_text()
    count_up(ws, 1, 2, 3)
    count_up(ws, 1, entity="b")
    with ws.connect() as operator:
        operator.delete("a")
    (pending,) = inbox(ws, "reader")
    file.write_text(contract.replace("reads:", "reads: ["))
    run("compact", "--before", "0s")
    file.write_text(contract)
    assert inbox(ws, "reader") == [pending]


def test_a_skill_that_is_long_gone_holds_nothing_up_and_is_told_nothing_again(ws, run, command, monkeypatch):
    subscribes = [{**UPDATES[0], "when": {"n": {"$gt": 1}}}]
    file = ws.skill("reader", reads=["Item"], subscribes=subscribes)
    count_up(ws, 1, 2)
    handle_all(ws, "reader")
    file.unlink()
    count_up(ws, 3, 4)
    monkeypatch.setenv(AHEAD_VARIABLE, str(31 * DAY))
    assert (
        "reader: would lose up to 3 unacknowledged events"
        in command("compact", "--before", "1d", "--dry-run").out
    )
    done = run("compact", "--before", "1d")
    assert (done["guessed"], done["held"], done["let_go"]) == ({"reader": "gone"}, {}, {"reader": 3})
    ws.skill("reader", reads=["Item"], subscribes=subscribes)
    assert inbox(ws, "reader") == []


@pytest.mark.parametrize("due", [None, "2020-01-01T00:00:00Z"], ids=["dead", "failed"])
def test_an_event_that_went_wrong_stays_though_its_skill_is_long_gone(ws, run, opened, monkeypatch, due):
    file = ws.skill("reader", reads=["Item"], subscribes=UPDATES)
    count_up(ws, 1, 2, 3)
    with ws.connect("reader") as reader:
        events = reader.inbox()
        failed = events.pop(2)
        reader.ack(*events)
    failure = ledger.failure("reader", failed.id, 1, "Oops", due, ledger.Setbacks())
    opened("file").write(lambda view: (transaction([failure], BY_OPERATOR, now()), None))
    file.unlink()
    monkeypatch.setenv(AHEAD_VARIABLE, str(31 * DAY))
    assert run("compact", "--before", "1d")["archive"]
    ws.skill("reader", reads=["Item"], subscribes=UPDATES)
    if due is None:
        run("retry", "--skill", "reader")
    assert inbox(ws, "reader") == [failed]


def test_it_says_why_a_log_with_no_times_stays_and_warns_of_a_future_time(ws, command):
    ws.append({"op": "create", "entity": {"id": "a", "type": "Item", "properties": {}}})
    ws.append(*({"op": "update", "id": "a", "properties": {"n": n}} for n in (1, 2)))
    assert "for want of a time: the last 3 records" in command("compact", "--before", "0s").out
    for args in (["revert", "--by", "operator", "--since"], ["history", "--since"], ["compact", "--before"]):
        assert "in the future" not in command(*args, "1h").err
        assert "in the future" in command(*args, "2999-01-01").err
    assert history(command) == [("created", {"n": 2})]


def test_it_says_when_the_log_would_grow(ws, command):
    ws.append(*(foreign_create(name, "Item") for name in "abc"), {"op": "delete", "id": "c"})
    assert "That is larger" in command("compact", "--before", "2999-01-01", "--dry-run").out


def test_a_line_that_reaches_the_old_file_just_after_the_swap_is_carried_over(ws, run, monkeypatch):
    count_up(ws, 1, 2)
    with open(ws.log, "a") as script:

        def take_turn(seconds):
            if not script.closed and os.fstat(script.fileno()).st_ino != ws.log.stat().st_ino:
                script.write(json.dumps(foreign_create("late", "Item")) + "\n")
                script.close()

        monkeypatch.setattr(time, "sleep", take_turn)
        run("compact", "--before", "0s")
    with ws.connect() as operator:
        assert [one.id for one in operator.query("Item")] == ["a", "late"]


def test_a_renamed_skill_keeps_its_inbox_and_its_own_entities(ws, run):
    file = ws.skill("first", reads=["Item"], writes=["Item"], read_where={"Item": "own"}, subscribes=UPDATES)
    count_up(ws, 1, skill="first")
    count_up(ws, 2, 3)
    count_up(ws, 1, entity="theirs")
    handle_all(ws, "first")
    file.write_text(file.read_text().replace("name: first", "name: second"))
    count_up(ws, 4, 5, skill="second")
    run("compact", "--before", "0s")
    with ws.connect("second") as skill:
        assert ([one.id for one in skill.query("Item")], skill.inbox()) == (["a"], [])


def test_a_renamed_skill_is_reported_by_its_present_name(ws, run):
    file = ws.skill("first", reads=["Item"], subscribes=UPDATES)
    count_up(ws, 1, 2)
    handle_all(ws, "first")
    file.write_text(file.read_text().replace("name: first", "name: second"))
    count_up(ws, 3, 4)
    assert run("compact", "--before", "0s", "--dry-run")["held"] == {"second": 2}
    file.write_text(file.read_text().replace("reads:", "reads: ["))
    done = run("compact", "--before", "0s")
    assert (done["held"], done["guessed"]) == ({"second": 2}, {"second": "broken"})


def test_a_deleted_entity_still_hides_the_relation_that_it_left(ws, run, command):
    ws.skill("reader", reads=["Item"])
    count_up(ws, 1, 2)
    ws.append(
        foreign_create("s", "Hidden"),
        {"op": "relate", "from": "a", "rel": "r", "to": "s", "properties": {}},
        {"op": "delete", "id": "s", "timestamp": "2020-01-01T00:00:00Z"},
    )
    run("compact", "--before", "0s")
    assert len(json.loads(command("export").out)["relations"]) == 1
    assert json.loads(command("export", "--as", "reader").out)["relations"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_another_programs_log_is_folded_and_its_faulty_lines_are_kept(ws, command, encoding):
    times = {"created": "2020-01-01T00:00:00Z", "updated": "2020-01-01T00:00:00Z"}
    lines = [{"op": "create", "entity": {"id": "é", "type": "Item", "properties": {}, **times}}]
    lines += [
        {"op": "update", "id": "é", "properties": {"n": n}, "timestamp": f"2020-01-0{n}"} for n in (2, 3)
    ]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\r\n" for line in lines)
    ws.log.write_text(f"\ufeff{text}half a li", encoding)
    assert "moved 1 comment or unreadable line" in command("compact", "--before", "2021-01-01").err
    assert plain_replay(ws.log.read_text()) == plain_replay(text)
    assert history(command, "é") == [("created", {"n": 3})]
    assert ws.log.with_suffix(".rejected").read_text() == "half a li\n"


def test_an_entity_too_large_for_one_record_keeps_its_records(ws, run, command):
    count_up(ws, 1, 2, entity="small")
    ws.append(foreign_create("large", "Item"))
    ws.append(*({"op": "update", "id": "large", "properties": {name: "x" * 2_200_000}} for name in "ab"))
    count_up(ws, 3, entity="small")
    exported = command("export").out
    run("compact", "--before", "0s")
    assert command("export").out == exported
    assert len(history(command, "small")) == 1


def test_migrate_carries_the_archives_and_purge_reaches_the_file_left_behind(
    ws, run, command, postgres, opened
):
    url = postgres.url()
    ws.skill("reader", reads=["Item"], subscribes=UPDATES)
    count_up(ws, "private", 2)
    handle_all(ws, "reader")
    run("compact", "--before", "0s")
    count_up(ws, 3)
    run("migrate", "--to", url)
    ws.policy(store=url)
    assert [one.new for one in inbox(ws, "reader")] == [{"n": 3}]
    assert archived_text(opened(url)) == archived_text(opened("file")) != ""
    handle_all(ws, "reader")
    run("compact", "--before", "0s")
    assert run("doctor")["findings"] == []
    run("purge", "--id", "a")
    assert "private" not in archived_text(opened(url)) + archived_text(opened("file"))


def test_the_archive_is_as_hidden_as_the_log(ws, run):
    count_up(ws, 1)
    ws.log.chmod(0o600)
    archive = ws.root / run("compact", "--before", "0s")["archive"]
    assert archive.stat().st_mode & 0o777 == 0o600
    assert "only for ontobus" in file_refusal(str(ws.root), str(archive), "/", writes=False)
    assert archive.parent in secret_paths(Workspace(ws.root))


def test_it_is_the_operators_and_needs_a_time(ws, command):
    ws.skill("writer", reads=["Item"], writes=["Item"])
    assert "Nothing to fold" in command("compact", "--before", "7d").out
    assert not ws.log.exists()
    command("compact", "--before", "7d", "--as", "writer", code=3)
    assert "--before is not a time" in command("compact", "--before", "soon", code=2).err
