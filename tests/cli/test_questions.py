import json

import pytest

from ontobus import InvalidInput


@pytest.fixture
def graph(ws):
    with ws.connect() as operator:
        with operator.transaction() as tx:
            tx.create("Person", {"name": "Alice Ng"}, id="ng")
            tx.create("Person", {"name": "Alice Öst", "notes": "负责梨园调查"}, id="ost")
            tx.create("Person", {"name": "Bob"}, id="bob")
            tx.create("Person", {"name": "Bobby"}, id="bobby")
            task = {"status": "open", "title": "Quarterly report"}
            tx.create(
                "Task", task | {"hours": 10, "due": "2030-01-02T01:00:00+05:00", "tags": ["a"]}, id="t1"
            )
            tx.create("Task", task | {"hours": 9, "due": "2030-01-01T22:00:00", "assignee": "bob"}, id="t2")
            tx.create(
                "Task", {"title": "Ship", "status": "done", "blockers": ["t2"], "hours": "many"}, id="t3"
            )
            tx.relate("t1", "blocks", "t2")
            tx.relate("bob", "knows", "ng")
        yield operator


@pytest.mark.parametrize(
    ("where", "found"),
    [
        ({"hours": {"$gt": 9}}, "t1"),
        ({"hours": {"$gte": 9, "$lt": 10}}, "t2"),
        ({"due": {"$lte": "2030-01-01T21:00:00Z"}}, "t1"),
        ({"status": {"$ne": "open"}}, "t3"),
        ({"status": {"$in": ["done", "blocked"]}}, "t3"),
        ({"tags": {"$contains": "a"}}, "t1"),
        ({"title": {"$contains": "terly"}}, "t1 t2"),
        ({"due": {"$exists": False}}, "t3"),
        ({"assignee": None}, "t1 t3"),
        ({"tags": "a"}, ""),
    ],
)
def test_filters(graph, where, found):
    assert [task.id for task in graph.query("Task", where)] == found.split()


@pytest.mark.parametrize(
    "where", [{"a": {"$like": 1}}, {"a": {"$in": 1}}, {"a": {"$gt": None}}, {"$or": []}, [1]]
)
def test_a_bad_filter_is_refused_rather_than_matching_nothing(graph, where):
    with pytest.raises(InvalidInput):
        graph.query("Task", where)


def test_order_and_paging(ws, graph):
    assert [task.id for task in graph.query("Task", order="due")] == ["t1", "t2", "t3"]
    assert [task.id for task in graph.query("Task", order="-due")] == ["t2", "t1", "t3"]
    page = ws.json("list", "--type", "Task", "--order", "-due", "--offset", 1, "--limit", 1)
    assert [task["id"] for task in page] == ["t1"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("REPORT quarter", "t1 t2"),
        ("梨园", "ost"),
        ("园调查", "ost"),
        ("o\u0308st", "ost"),
        ("status", ""),
        ('" OR *', ""),
    ],
)
def test_search(graph, text, found):
    assert [entity.id for entity in graph.search(text)] == found.split()


def test_accents_need_not_be_typed(ws):
    with ws.connect() as operator:
        person = operator.create("Person", {"name": "José Álvarez", "notes": "İzmir"})
        operator.create("Note", {"content": "कुल"})
        assert operator.search("alvarez izmir") == operator.search("ÁLVAREZ") == [person]
        assert operator.search("कल") == []
    assert ws.json("about", "Jose Alvarez")["entity"]["id"] == person.id


def test_about_gathers_relations_and_refs(ws, graph):
    answer = ws.json("about", "bob")
    links = [
        (link.get("relation") or link["property"], link["direction"], link["entity"]["id"])
        for link in answer["related"]
    ]
    assert links == [("knows", "outgoing", "ng"), ("assignee", "incoming", "t2")]
    assert ws.json("about", "BOB")["entity"]["id"] == "bob"
    assert [person["id"] for person in ws.json("about", "Alice")["candidates"]] == ["ng", "ost"]
    ws.run("about", "Zed", code=5)


def test_what_must_be_done_before_a_task(ws, graph):
    before = ws.json("related", "--id", "t3", "--rel", "blocks", "--dir", "incoming", "--depth", 5)
    assert [(link["entity"]["id"], link["depth"], link["via"]) for link in before] == [
        ("t2", 1, "t3"),
        ("t1", 2, "t2"),
    ]
    assert [link.entity.id for link in graph.related("t1", "blocks", depth=5)] == ["t2", "t3"]


def test_path(ws, graph):
    assert [step["entity"]["id"] for step in ws.json("path", "--from", "t1", "--to", "ng")] == [
        "t1",
        "t2",
        "bob",
        "ng",
    ]
    ws.run("path", "--from", "t1", "--to", "ost", code=5)


def test_history_outlives_the_entity_and_shows_a_removed_property(ws, graph):
    assert ws.json("update", "--id", "ost", "--unset", "notes")["properties"] == {"name": "Alice Öst"}
    graph.delete("ost")
    changes = [(change["event"], change["changed"]) for change in ws.json("history", "--id", "ost")]
    assert changes == [("created", []), ("updated", ["notes"]), ("deleted", [])]


def test_both_directions_come_in_order_of_creation(graph):
    graph.relate("ng", "knows", "ost")
    graph.relate("ng", "knows", "ng")
    links = [(link.direction, link.entity.id) for link in graph.related("ng", direction="both")]
    assert links == [("incoming", "bob"), ("outgoing", "ost"), ("outgoing", "ng")]


def test_a_long_result_is_printed_as_one_indented_list(ws):
    ws.append(*({"id": f"n{number}", "type": "Tag", "shade": "red"} for number in range(601)))
    printed = ws.run("query", "--where", {"shade": "red"}).stdout
    assert printed == json.dumps(ws.json("export")["entities"], indent=2) + "\n"
