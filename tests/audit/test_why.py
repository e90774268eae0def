import json

from tests.audit.scenes import VALUES, foreign


def outline(cli, entity_id, *options):
    steps = cli("why", "--id", entity_id, "--json", *options)["steps"]
    return [(step["depth"], step["name"] or step["via"], step["id"]) for step in steps]


def test_it_goes_from_the_task_through_the_commitment_to_the_message(story, cli):
    steps = cli("why", "--id", "t1", "--json")["steps"]
    assert [(step["type"], step["via"], step["by"], step["level"]) for step in steps] == [
        ("Task", None, "task-manager", "sealed"),
        ("Commitment", "cause", "email-reader", "cooperative"),
        ("Message", "ref", "email-reader", "cooperative"),
        ("Person", "ref", None, "operator"),
    ]
    assert [step["parent"] for step in steps[1:3]] == [step["event_id"] for step in steps[:2]]
    assert [step["time"][:19] for step in steps] == [time_of_creation(cli, step["id"]) for step in steps]
    lines = cli("why", "--id", "t1").splitlines()
    assert lines[0].startswith("Task t1: created by task-manager (sealed), 20")
    assert lines[2].startswith("    source_message names Message id-of-mail: created by email-reader")
    assert not [value for value in VALUES[:3] if value in "".join(lines)]


def time_of_creation(cli, entity_id):
    return json.loads(cli("get", "--id", entity_id))["created"][:19]


def test_with_no_event_it_follows_relations_of_the_same_transaction_only(story, ws, cli):
    with ws.connect() as operator:
        operator.create("Project", {"name": "x"}, id="project")
        with operator.transaction() as tx:
            tx.create("Task", {"title": "x", "status": "open"}, id="t2")
            tx.create("Note", {"content": "x"}, id="offspring")
            tx.relate("t2", "fulfills", "c1")
            tx.relate("project", "has_task", "t2")
            tx.relate("offspring", "mentions", "t2")
        operator.relate("t2", "blocks", "t1")
        operator.update("t2", {"assignee": "id-of-ada"})
    assert outline(cli, "t2") == [
        (0, None, "t2"),
        (1, "fulfills", "c1"),
        (2, "source_message", "id-of-mail"),
        (3, "sender", "id-of-ada"),
        (1, "has_task", "project"),
    ]


def test_a_ref_counts_as_it_stood_when_the_next_step_was_taken(ws, cli):
    ws.skill(
        "tasks",
        reads=["Commitment"],
        writes=["Task"],
        subscribes=[{"type": "Commitment", "events": ["updated"]}],
    )
    ws.append(foreign("m1", "Message"), foreign("m2", "Message"), foreign("c", "Commitment"))
    ws.append({"op": "update", "id": "c", "properties": {"source_message": "m1"}})
    with ws.connect("tasks") as tasks, tasks.transaction(ack=tasks.inbox()[0]) as tx:
        tx.create("Task", {"title": "x", "status": "open"}, id="t")
    ws.append({"op": "update", "id": "c", "properties": {"source_message": "m2"}})
    ws.append({"op": "delete", "id": "m1"}, foreign("m1", "Note"))
    assert outline(cli, "t") == [
        (0, None, "t"),
        (1, "cause", "c"),
        (2, "creation", "c"),
        (2, "source_message", "m1"),
    ]
    text = cli("why", "--id", "t")
    assert "caused by Commitment c: updated by another program (unattributed), at an unknown time" in text
    assert "names Message m1" in text


def test_a_loop_ends_and_a_long_chain_is_cut_at_the_limit(ws, cli):
    with ws.connect() as operator, operator.transaction() as tx:
        for number in range(60):
            tx.create("Note", {"content": "x", "refs": [f"n{(number + 1) % 60}"]}, id=f"n{number}")
    assert len(outline(cli, "n0")) == 50
    assert "raise --limit" in cli("why", "--id", "n0")
    whole = cli("why", "--id", "n0", "--limit", 60, "--json")
    assert ([step["id"] for step in whole["steps"]], whole["more"]) == ([f"n{n}" for n in range(60)], False)
    cli("why", "--id", "n0", "--limit", 0, code=2)


def test_a_deleted_entity_is_traced_and_a_missing_one_is_not_found(story, cli):
    before = outline(cli, "t1")
    cli("delete", "--id", "t1")
    assert outline(cli, "t1") == before
    assert "t1 has since been deleted" in cli("why", "--id", "t1")
    assert "Entity not found: t9" in cli("why", "--id", "t9", code=5)
