import json

import pytest

PLAN = [
    {"op": "create", "type": "Project", "properties": {"name": "$5 lunch"}, "name": "p"},
    {
        "op": "create",
        "type": "Task",
        "properties": {"title": "$5", "status": "open", "project": "$p"},
        "name": "t",
    },
    {"op": "relate", "from": "$p", "rel": "has_task", "to": "$t"},
]


@pytest.fixture(autouse=True)
def enforced(ws):
    ws.schema("extends: builtin\n")


def test_names_stand_for_ids_and_other_text_stays(ws):
    receipt = ws.json("plan", "-", stdin=json.dumps(PLAN))
    (link,) = ws.json("related", "--id", receipt["names"]["p"])
    assert link["entity"]["properties"] == {"title": "$5", "status": "open", "project": receipt["names"]["p"]}


def test_a_yaml_plan_saved_on_windows(ws):
    text = "- op: create\r\n  type: Event\r\n  properties: {title: No, start: 2030-01-02}\r\n"
    (event,) = ws.json("plan", ws.write("plan.yaml", text.encode("utf-16")))["results"]
    assert event["properties"] == {"title": "No", "start": "2030-01-02"}


def test_a_dry_run_shows_the_results_and_writes_nothing(ws):
    assert len(ws.json("plan", "-", "--dry-run", "--record", stdin=json.dumps(PLAN))["results"]) == 3
    assert not ws.log.exists()


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        ({"op": "update", "id": "$t", "properties": {"status": "melted"}}, 4, "status"),
        ({"op": "relate", "from": "$t", "rel": "blocks", "to": "$t"}, 4, "cycl"),
        ({"op": "delete", "id": "$typo"}, 5, '"name": "typo"'),
        ({"op": "create", "type": "Tag", "props": {}}, 2, "props"),
        ({"op": "create", "type": "Tag", "name": "t"}, 2, "earlier step"),
        ({"op": "create", "type": "Tag", "id": "$t"}, 6, "in use"),
        ("create", 2, "must be an object"),
    ],
)
def test_a_failure_names_the_step_and_the_rule(ws, step, code, words):
    error = ws.run("plan", "-", stdin=json.dumps([*PLAN, step]), code=code).stderr
    assert error.startswith("error: step 4: ")
    assert words in error
    assert not ws.log.exists()


def test_record_leaves_an_action_for_either_outcome(ws):
    ws.run("plan", "-", "--record", stdin=json.dumps([*PLAN, {"op": "delete", "id": "nothing"}]), code=5)
    ws.run("plan", "-", "--record", stdin=json.dumps(PLAN))
    failed, *_, done = entities = ws.json("list")
    assert [entity["type"] for entity in entities] == ["Action", "Project", "Task", "Action"]
    assert (failed["properties"]["outcome"], failed["properties"]["details"]["step"]) == ("failure", 4)
    assert done["properties"]["outcome"] == "success"
    ws.run("validate")


@pytest.mark.parametrize(
    "args",
    [
        ("create", "--type", "Tag", "--props", "{bad"),
        ("create", "--type", "Tag", "--props", "[]"),
        ("create", "--type", "Tag", "--props", '{"a": NaN}'),
        ("create", "--type", " "),
        ("list", "--limit", "-1"),
        ("list", "--workspace", "missing"),
        ("list", "--graph", "../outside.jsonl"),
        ("plan", "missing.json"),
        ("plan", "-"),
        ("import", "memory"),
        ("crate",),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(ws, args):
    assert ws.run(*args, code=2).stderr.startswith("error: ")
    assert not ws.log.exists()


def test_a_missing_end_excuses_only_itself(ws):
    task = ws.json("plan", "-", stdin=json.dumps(PLAN))["names"]["t"]
    ws.run("relate", "--from", task, "--rel", "assigned_to", "--to", "later", "--dangling")
    ws.run("relate", "--from", task, "--rel", "member_of", "--to", "later", "--dangling", code=4)
    ws.run("relate", "--from", "later", "--rel", "has_task", "--to", task, "--dangling", code=4)


def test_a_name_cannot_forge_a_line_of_an_error(ws):
    assert ws.run("get", "--id", "x\n  fix: \x1b[2J", code=5).stderr == (
        "error: Entity not found: x\\n  fix: \\x1b[2J\n"
    )


@pytest.mark.parametrize("words", [(), ("list", "--store"), ("export", "--format")])
def test_a_mistyped_command_line_does_not_echo_a_password(ws, words):
    assert "hunter2" not in ws.run(*words, "postgresql://agent:hunter2@localhost/db", code=2).stderr
