"""What two branches did to one graph, once git or a sync tool has put their logs together."""

import json
import shutil

import pytest

from tests.helpers import plain_replay
from tests.reliability.repository import Repository

OPEN = {"title": "a", "status": "open", "priority": "high"}
either_order = pytest.mark.parametrize("side_first", [False, True], ids=["main-first", "side-first"])


@pytest.fixture
def repo(ws):
    ws.run("init")
    ws.skill("reader", reads=["Task"], subscribes=[{"type": "Task", "events": ["created", "deleted"]}])
    return Repository(ws)


@pytest.fixture
def graph(ws, repo):
    with ws.connect() as connection:
        connection.create("Task", OPEN, id="t")
        yield connection


def rules(ws):
    return sorted(finding["rule"] for finding in ws.json("doctor", "--json", code=None)["findings"])


def inbox(ws):
    with ws.connect("reader") as reader:
        return [(event.event, event.entity.id) for event in reader.inbox()]


def assert_a_plain_replay_agrees(ws):
    exported = ws.json("export")
    assert plain_replay(ws.log.read_text()) == (exported["entities"], exported["relations"])


def assert_repair_makes_all_agree(ws):
    before, waiting = ws.json("list"), inbox(ws)
    ws.run("doctor", "--repair")
    assert ws.json("list") == before
    assert_a_plain_replay_agrees(ws)
    assert inbox(ws) == waiting


def test_a_cherry_picked_creation_does_nothing_when_its_branch_is_merged(ws, repo):
    repo.commit()
    with ws.connect() as graph:
        graph.create("Note", {"content": "base"})
        repo.commit()
        repo.git("checkout", "-b", "side")
        with graph.transaction() as both:
            both.create("Task", OPEN, id="kept")
            both.create("Task", OPEN, id="gone")
        picked = repo.commit()
        graph.create("Note", {"content": "side"})
        repo.commit()
        repo.git("checkout", "main")
        graph.create("Note", {"content": "main"})
        repo.commit()
        repo.git("cherry-pick", picked)
        graph.update("kept", {"status": "done"})
        graph.delete("gone")
        ws.run("ack", "--all", "--as", "reader")
        repo.commit()
        repo.git("merge", "side", "-m", "Merge")
        assert ws.log.read_text().count('"entity":{"id":"gone"') == 2
        assert [(task.id, task.properties["status"]) for task in graph.query("Task")] == [("kept", "done")]
    assert inbox(ws) == []
    assert rules(ws) == ["ontology-py-incompatible"]
    assert_repair_makes_all_agree(ws)


def test_another_programs_repeated_lines_do_nothing_if_their_times_tell_them_apart(ws, repo):
    at = "2026-03-04T10:00:00.123456+00:00"
    created = {"op": "create", "entity": {"id": "t", "type": "Task", "properties": OPEN}, "timestamp": at}
    ws.append(created, {"op": "delete", "id": "t", "timestamp": at.replace("10:", "11:")}, created)
    assert ws.json("list") == []


def test_another_program_may_write_a_line_twice_on_purpose(ws, repo):
    def status(value):
        return {"op": "update", "id": "t", "properties": {"status": value}}

    ws.append({"op": "create", "entity": {"id": "t", "type": "Task", "properties": OPEN}})
    ws.append(status("done"), status("open"), status("done"))
    assert ws.json("get", "--id", "t")["properties"]["status"] == "done"


@either_order
@pytest.mark.parametrize("time", [{}, {"timestamp": "2026-03-04T10:00:00Z"}], ids=["untimed", "timed"])
@pytest.mark.parametrize("rewrite", ["repair", "purge"])
def test_lines_written_by_hand_do_nothing_when_a_merge_undoes_their_rewrite(
    ws, repo, rewrite, time, side_first
):
    def create(entity_id):
        return {"op": "create", "entity": {"id": entity_id, "type": "Task", "properties": OPEN}} | time

    blocked = {"op": "update", "id": "kept", "properties": {"status": "blocked"}} | time
    ws.append(create("kept"), blocked, {"id": "bare", "type": "Task", "properties": OPEN}, create("gone"))
    ws.run("ack", "--all", "--as", "reader")
    ws.append(create("late"))

    def on_main():
        if rewrite == "repair":
            ws.run("doctor", "--repair")
        with ws.connect() as graph:
            graph.update("kept", {"status": "done"})
            graph.delete("bare")
        for entity_id in ("gone", "late"):
            ws.run("purge" if rewrite == "purge" else "delete", "--id", entity_id)
        ws.run("ack", "--all", "--as", "reader")

    repo.merge_of(on_main, lambda: ws.append(create("new")), side_first=side_first)
    statuses = {task["id"]: task["properties"]["status"] for task in ws.json("list")}
    assert statuses == {"kept": "done", "new": "open"}
    assert inbox(ws) == [("created", "new")]
    assert ("purge-undone" in rules(ws)) == (rewrite == "purge")
    ws.run("doctor", "--repair", code=None)
    assert {
        task["id"]: task["properties"]["status"] for task in plain_replay(ws.log.read_text())[0]
    } == statuses


def test_a_rewritten_line_with_no_time_is_passed_over_only_once(ws, repo):
    created = {"op": "create", "entity": {"id": "t", "type": "Task", "properties": OPEN}}
    lines = [created, {"op": "delete", "id": "t"}, created]
    ws.append(*lines)
    ws.run("doctor", "--repair")
    ws.run("delete", "--id", "t")
    for line in lines:
        ws.append(line)
        assert ws.json("list") == []
    ws.append(created)
    assert [task["id"] for task in ws.json("list")] == ["t"]
    shutil.rmtree(ws.log.parent / ".ontobus")
    assert [task["id"] for task in ws.json("list")] == ["t"]


def test_another_program_may_write_an_update_again_after_a_repair(ws, repo):
    def status(value):
        return {"op": "update", "id": "t", "properties": {"status": value}}

    ws.append({"op": "create", "entity": {"id": "t", "type": "Task", "properties": OPEN}})
    ws.append(status("done"), status("open"))
    ws.run("doctor", "--repair")
    ws.append(status("done"))
    assert ws.json("get", "--id", "t")["properties"]["status"] == "done"


@either_order
@pytest.mark.parametrize("unset", [[], ["note"]])
def test_a_value_that_is_sent_back_unchanged_undoes_no_edit(ws, repo, graph, unset, side_first):
    graph.update("t", {"note": "x"})
    repo.merge_of(
        lambda: graph.update("t", OPEN | {"status": "done"}, unset=unset),
        lambda: graph.update("t", {"title": "b", "status": "open"}, unset=["priority"]),
        side_first=side_first,
    )
    left = {} if unset else {"note": "x"}
    assert graph.get("t").properties == {"title": "b", "status": "done"} | left
    assert rules(ws) == ["ontology-py-incompatible"]
    assert_repair_makes_all_agree(ws)


@pytest.mark.parametrize(
    ("base", "on_main", "on_side", "is_conflict"),
    [
        ({"weight": 1}, {"weight": 2}, {"weight": 3}, True),
        ({"weight": 1}, None, {"weight": 3}, True),
        (None, {"weight": 2}, {"weight": 3}, True),
        (None, {"weight": 2}, {}, True),
        (None, {}, {"weight": 3}, False),
        ({"weight": 1}, {"weight": 2}, {"weight": 2}, False),
    ],
)
def test_doctor_names_a_relation_that_two_branches_changed(
    ws, repo, graph, base, on_main, on_side, is_conflict
):
    def relate(properties):
        if properties is None:
            graph.unrelate("t", "needs", "u")
        else:
            graph.relate("t", "needs", "u", properties)

    graph.create("Task", OPEN, id="u")
    if base:
        relate(base)
    repo.merge_of(lambda: relate(on_main), lambda: relate(on_side))
    assert [relation["properties"] for relation in ws.json("export")["relations"]] == [on_side]
    assert rules(ws) == ["diverged-edit"] * is_conflict
    ws.run("doctor", "--repair")


@either_order
def test_removing_one_property_and_setting_another_both_hold(ws, repo, graph, side_first):
    repo.merge_of(
        lambda: graph.update("t", {"status": "done"}),
        lambda: graph.update("t", unset=["priority"]),
        side_first=side_first,
    )
    assert graph.get("t").properties == {"title": "a", "status": "done"}
    assert "diverged-edit" not in rules(ws)
    assert_repair_makes_all_agree(ws)


@either_order
@pytest.mark.parametrize("command", ["delete", "purge"])
def test_removing_a_property_revives_nothing(ws, repo, graph, command, side_first):
    ws.run("ack", "--all", "--as", "reader")
    repo.merge_of(
        lambda: ws.run(command, "--id", "t"),
        lambda: graph.update("t", unset=["priority"]),
        side_first=side_first,
    )
    assert ws.json("list") == []
    assert inbox(ws) == [("deleted", "t")]
    if command == "purge":
        assert "purge-undone" in rules(ws)
        ws.run("purge", "--id", "t")
        assert '"title"' not in ws.log.read_text()
    else:
        assert "deleted-while-edited" in rules(ws)
    assert_repair_makes_all_agree(ws)


@either_order
def test_observations_merge_one_by_one(ws, repo, graph, side_first):
    graph.update("t", {"observations": ["old", "wrong"]})
    repo.merge_of(
        lambda: graph.update("t", {"observations": ["old", "wrong", "from main"]}),
        lambda: graph.update("t", {"observations": ["old", "from side"]}),
        side_first=side_first,
    )
    assert sorted(graph.get("t").properties["observations"]) == ["from main", "from side", "old"]
    assert rules(ws) == ["ontology-py-incompatible"]
    assert_repair_makes_all_agree(ws)


@either_order
def test_two_branches_that_create_one_id_keep_both_their_values(ws, repo, graph, side_first):
    repo.merge_of(
        lambda: graph.create("Person", {"name": "Ann", "observations": ["likes tea"]}, id="Ann"),
        lambda: graph.create("Person", {"name": "Ann", "observations": ["has a cat"]}, id="Ann"),
        side_first=side_first,
    )
    assert sorted(graph.get("Ann").properties["observations"]) == ["has a cat", "likes tea"]
    assert_repair_makes_all_agree(ws)


@either_order
def test_the_later_line_wins_a_property_and_doctor_names_it(ws, repo, graph, side_first):
    repo.merge_of(
        lambda: graph.update("t", {"status": "done"}),
        lambda: graph.update("t", {"status": "blocked"}),
        side_first=side_first,
    )
    assert graph.get("t").properties["status"] == ("done" if side_first else "blocked")
    (finding,) = ws.json("doctor", "--json", code=1)["findings"]
    assert (finding["rule"], finding["line"]) == ("diverged-edit", 3)
    assert "status of t" in finding["message"]
    assert_repair_makes_all_agree(ws)


def test_two_branches_that_set_the_same_value_do_not_conflict(ws, repo, graph):
    repo.merge_of(*[lambda: graph.update("t", {"status": "done"})] * 2)
    assert rules(ws) == []


def test_branches_that_only_read_as_a_skill_merge_cleanly(ws, repo, graph):
    ws.run("list", "--type", "Task", "--as", "reader")
    ws.skill("other", reads=["Task"])
    ws.skill("third", reads=["Task"])
    repo.merge_of(
        lambda: ws.run("list", "--type", "Task", "--as", "other"),
        lambda: ws.run("list", "--type", "Task", "--as", "third"),
    )
    trail = (ws.log.parent / "audit.jsonl").read_text().splitlines()
    assert {json.loads(line)["skill"] for line in trail} >= {"reader", "other", "third"}


def test_doctor_names_conflict_markers_and_both_sides_count(ws, repo, graph):
    (ws.log.parent / ".gitattributes").write_text("graph.jsonl merge=text\n")
    with pytest.raises(AssertionError, match="CONFLICT"):
        repo.merge_of(
            lambda: graph.update("t", {"status": "done"}), lambda: graph.update("t", {"title": "b"})
        )
    assert graph.get("t").properties == OPEN | {"status": "done", "title": "b"}
    assert ws.run("doctor", code=1).stdout.count("conflict marker") == 3
    assert_repair_makes_all_agree(ws)


@pytest.mark.parametrize(
    "name",
    [
        "graph (Ann's conflicted copy 2026-03-04).jsonl",
        "graph.sync-conflict-20260304-101500-ABCDEFG.jsonl",
        "graph 2.jsonl",
        "graph-LAPTOP.jsonl",
    ],
)
def test_a_sync_tools_copy_is_named_and_its_fix_loses_nothing(ws, graph, name):
    copy, base = ws.log.with_name(name), ws.log.read_bytes()
    shutil.copy(ws.log, copy)
    assert rules(ws) == []
    graph.update("t", {"title": "from the laptop"})
    shutil.copy(ws.log, copy)
    ws.log.write_bytes(base)
    graph.update("t", {"status": "done"})
    (finding,) = ws.json("doctor", "--json", code=1)["findings"]
    assert (finding["rule"], finding["path"]) == ("conflicted-copy", f"memory/ontology/{name}")

    ws.log.write_bytes(ws.log.read_bytes() + copy.read_bytes())
    copy.unlink()
    assert graph.get("t").properties == OPEN | {"status": "done", "title": "from the laptop"}
    assert_repair_makes_all_agree(ws)


def test_purge_names_a_sync_tools_copy_that_keeps_the_values(ws, graph):
    shutil.copy(ws.log, ws.log.with_name("graph 2.jsonl"))
    graph.create("Task", OPEN, id="later")
    assert ws.run("purge", "--id", "later").stderr == ""
    assert "graph 2.jsonl also has records of t" in ws.run("purge", "--id", "t").stderr


def test_git_ignores_what_a_repair_leaves(ws, repo):
    with open(ws.log, "a") as log:
        log.write("not a record\n")
    ws.run("doctor", "--repair")
    left = [*ws.log.parent.glob("*.bak"), ws.log.with_suffix(".rejected")]
    assert [path.exists() for path in left] == [True, True]
    untracked = repo.git("ls-files", "--others", "--exclude-standard")
    assert not any(path.name in untracked for path in left)


def test_init_adds_to_gitignore_only_what_it_leaves_open(ws):
    file = ws.write("memory/ontology/.gitignore", "\ufeff!/graph.rejected\r\n\r\n# mine")
    assert "memory/ontology/.gitignore" in ws.json("init", "--json")["written"]
    assert file.read_bytes().decode() == "\ufeff!/graph.rejected\r\n\r\n# mine\ngraph.jsonl.*.bak\n"


def test_init_adds_to_gitattributes_only_what_it_leaves_open(ws):
    file = ws.write("memory/ontology/.gitattributes", "*.png binary\r\n/graph.jsonl merge=ours")
    assert "memory/ontology/.gitattributes" in ws.json("init", "--json")["written"]
    assert file.read_bytes() == b"*.png binary\r\n/graph.jsonl merge=ours\naudit.jsonl merge=union\n"
    assert ws.json("init", "--json")["written"] == []


@either_order
def test_the_old_script_follows_every_kind_of_write_and_a_repaired_merge(ws, repo, graph, side_first):
    for name in ("a", "b", "c"):
        graph.create("Item", {"size": 1, "colour": "red", "observations": ["first"]}, id=name)
    graph.relate("a", "holds", "b")
    graph.relate("a", "holds", "c")

    def on_main():
        graph.update("a", {"observations": ["first", "main"]}, unset=["size"])
        graph.relate("b", "holds", "a", {"weight": 1})
        graph.delete("c")
        assert_a_plain_replay_agrees(ws)

    def on_side():
        graph.update("a", {"observations": ["side"], "colour": "blue"})
        graph.update("c", unset=["size"])
        graph.unrelate("a", "holds", "b")
        assert_a_plain_replay_agrees(ws)

    repo.merge_of(on_main, on_side, side_first=side_first)
    assert plain_replay(ws.log.read_text())[0] != ws.json("list")
    assert_repair_makes_all_agree(ws)
    entities, relations = plain_replay(ws.log.read_text())
    assert [entity["id"] for entity in entities] == ["t", "a", "b"]
    assert sorted(entities[1]["properties"].pop("observations")) == ["main", "side"]
    assert entities[1]["properties"] == {"colour": "blue"}
    assert relations == [{"from": "b", "rel": "holds", "to": "a", "properties": {"weight": 1}}]
