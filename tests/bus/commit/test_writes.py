import json

import pytest

from ontobus import ConditionFailed, Conflict, ContractViolation, InvalidInput, OntobusError, SchemaViolation
from ontobus.graph.operations import parse_operations, parse_plan_text
from ontobus.graph.where import parse_where
from tests.running import records_of

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def refused(office, skill, error, write):
    before = office.log.read_bytes()
    with office.connect(skill) as connection, pytest.raises(error) as caught:
        write(connection)
    assert office.log.read_bytes() == before
    assert "CLASSIFIED" not in str(caught.value)
    return caught.value


@pytest.mark.parametrize(
    "write",
    [
        lambda skill: skill.create("Salary", {}),
        lambda skill: skill.create("Person", {"name": "Only read"}),
        lambda skill: skill.ensure("Salary", {"amount": 7}),
        lambda skill: skill.update("s1", {"amount": 8}),
        lambda skill: skill.update("s1", {}),
        lambda skill: skill.update("s1", unset=["amount"]),
        lambda skill: skill.delete("s1"),
        lambda skill: skill.relate("t1", "pays", "s1"),
        lambda skill: skill.relate("s1", "pays", "t1"),
        lambda skill: skill.relate("p1", "knows", "p1"),
        lambda skill: skill.unrelate("p1", "earns", "s1"),
        lambda skill: skill.update("t1", {"project": "s1"}),
        lambda skill: skill.create("Task", {"title": "x", "status": "open", "blockers": ["t1", "s1"]}),
    ],
)
def test_nothing_undeclared_is_allowed(office, write):
    office.skill("tasks", reads=["Person"], writes=["Task"])
    refused(office, "tasks", ContractViolation, write)


def test_a_skill_without_a_usable_contract_has_no_rights(office):
    office.write("skills/bare/SKILL.md", "---\nname: bare\n---\n")
    office.write("skills/broken/SKILL.md", "---\nname: broken\nontology:\n\treads: [Task]\n---\n")
    for skill in ("bare", "broken"):
        refused(office, skill, ContractViolation, lambda skill: skill.create("Note", {"content": "x"}))
        assert office.json("list", "--as", skill) == []


def test_create_never_replaces_a_live_id(office):
    office.skill("notes", writes=["Note"])
    refused(office, "notes", Conflict, lambda skill: skill.create("Note", {"content": "x"}, id="s1"))


def test_a_property_right_covers_only_that_property(office):
    office.skill("payer", reads=["Person"], writes=["Salary.state"])
    for write in (
        lambda skill: skill.update("s1", {"state": "paid", "amount": 0}),
        lambda skill: skill.create("Salary", {"state": "paid"}),
        lambda skill: skill.delete("s1"),
        lambda skill: skill.relate("s1", "paid_to", "p1"),
    ):
        refused(office, "payer", ContractViolation, write)
    reply = office.json("update", "--id", "s1", "--props", {"state": "paid"}, "--as", "payer")
    assert reply == {
        "id": "s1",
        "type": "Salary",
        "properties": {"state": "paid"},
        "created": None,
        "updated": None,
    }
    assert office.json("get", "--id", "s1")["properties"] == {
        "name": "CLASSIFIED",
        "amount": 7,
        "state": "paid",
    }


def test_a_writer_that_may_not_read_learns_only_what_it_sent(office):
    office.skill("blind", writes=["Salary"], postconditions=["Salary.name == other"])
    office.skill("writer", writes=["Salary"])
    with office.connect("writer") as skill:
        assert skill.ensure("Salary", {"amount": 7}).properties == {"amount": 7}
        with skill.transaction() as tx:
            assert tx.ensure("Salary", {"amount": 7}).properties == {"amount": 7}
            tx.update("s1", {"amount": 8})
            with pytest.raises(ContractViolation):
                tx.get("s1")
    plan = json.dumps([{"op": "update", "id": "s1", "unset": ["state"]}])
    assert "CLASSIFIED" not in office.run("plan", "-", "--dry-run", "--as", "writer", stdin=plan).stdout
    refused(office, "blind", ConditionFailed, lambda skill: skill.update("s1", {"amount": 9}))
    refused(
        office, "writer", ContractViolation, lambda skill: skill.update("s1", {"amount": 9}, if_version="0")
    )


def test_a_schema_error_quotes_no_stored_value(office):
    office.schema("types:\n  Salary:\n    validate: amount <= 7 or name == other\n")
    office.skill("writer", writes=["Salary.amount"])
    refused(office, "writer", SchemaViolation, lambda skill: skill.update("s1", {"amount": 8}))


def test_a_delete_takes_relations_that_the_skill_cannot_see(office):
    office.skill("notes", writes=["Note"])
    assert "s1" not in office.run("delete", "--id", "n1", "--as", "notes").stdout
    assert [relation["rel"] for relation in office.json("export")["relations"]] == ["assigned_to", "earns"]


def test_a_ref_to_a_later_step_is_checked_too(office):
    office.skill("tasks", writes=["Task"], reads=["Person"])
    plan = [
        {"op": "update", "id": "t1", "properties": {"assignee": "p2"}},
        {"op": "create", "type": "Person", "id": "p2", "properties": {"name": "Bo"}},
    ]
    assert "step 2" in office.run("plan", "-", "--as", "tasks", stdin=json.dumps(plan), code=3).stderr


def test_only_its_own_events_can_be_acknowledged(office):
    office.skill("payroll", reads=["Salary"])
    office.skill("tasks", reads=["Task"])
    (event,) = office.json("inbox", "--as", "payroll")
    refused(office, "tasks", ContractViolation, lambda skill: skill.ack(event["id"]))


@pytest.mark.parametrize(
    "write",
    [
        lambda skill: skill.create("Note", {"content": f"use {TOKEN}"}),
        lambda skill: skill.create("Note", {"content": "x", "deep": [{TOKEN: 1}]}),
        lambda skill: skill.create("Note", {"content": "x"}, id=TOKEN),
        lambda skill: skill.update("n1", {"content": TOKEN}),
        lambda skill: skill.relate("n1", "cites", "t1", {"why": TOKEN}),
        lambda skill: skill.create(
            "credential", {"service": "x", "secret_ref": "y", "a": {"PassWord": TOKEN[4:]}}
        ),
    ],
)
def test_a_secret_is_refused_in_every_mode_and_never_echoed(office, write):
    office.schema("")
    assert TOKEN[4:] not in str(refused(office, None, SchemaViolation, write))


def test_a_secret_sent_as_a_name_is_masked_in_errors_and_the_trail(office):
    office.skill("tasks", reads=["Task"])
    assert TOKEN not in office.run("get", "--id", TOKEN, code=5).stderr
    assert TOKEN not in office.run("list", "--type", TOKEN, "--as", "tasks", code=3).stderr
    assert TOKEN not in (office.root / "memory/ontology/audit.jsonl").read_text()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda ws: ws.connect(TOKEN),
        lambda ws: parse_where({TOKEN: {"$in": 1}}),
        lambda ws: parse_where({"a": {f"${TOKEN}": 1}}),
        lambda ws: parse_operations([{"op": "create", TOKEN: None}]),
        lambda ws: parse_operations([{"op": "create", "type": "Note", "name": TOKEN}] * 2),
        lambda ws: parse_plan_text(f"- content: *{TOKEN}", "the plan"),
    ],
)
def test_a_secret_in_malformed_input_is_masked(ws, mistake):
    with pytest.raises(OntobusError, match=r"\[redacted GitHub token\]"):
        mistake(ws)


def test_an_unreadable_schema_refuses_every_write_but_a_purge(office):
    office.append({"op": "update", "id": "n1", "properties": {"content": TOKEN}})
    office.schema("types: [")
    refused(office, None, SchemaViolation, lambda operator: operator.delete("n1"))
    office.write("more.jsonl", json.dumps({"op": "create", "entity": {"id": "x", "type": "Tag"}}))
    office.run("import", "more.jsonl", code=4)
    assert "the schema can't be read" in office.run("purge", "--id", "n1").stderr
    assert TOKEN not in office.log.read_text()


def test_each_record_notes_its_skill_and_level(office):
    office.skill("notes", writes=["Note"])
    office.run("update", "--id", "n1", "--props", {"content": "Mine"}, "--as", "notes")
    office.append({"op": "update", "id": "n1", "properties": {"content": "Theirs"}})
    changes = [change for change in office.json("history", "--id", "n1") if not change["relation"]]
    assert [(change["by"], change["level"]) for change in changes] == [
        (None, "operator"),
        ("notes", "cooperative"),
        (None, "unattributed"),
    ]


def test_a_condition_does_not_name_a_hidden_neighbour(office):
    office.skill(
        "blind", writes=["Note", "Salary"], postconditions=["Each Salary is linked to at least 1 Note"]
    )
    assert "s1" not in str(refused(office, "blind", ConditionFailed, lambda skill: skill.delete("n1")))


def test_a_guess_at_a_hidden_relation_gets_one_answer_and_is_audited(office):
    office.skill("blind", writes=["Person", "Salary"])
    for guess in ("CLASSIFIED", "other"):
        plan = json.dumps(
            [{"op": "relate", "from": "p1", "rel": "earns", "to": "s1", "properties": {"since": guess}}]
        )
        assert office.json("plan", "-", "--dry-run", "--as", "blind", stdin=plan)["changed"]
    assert "blind" in (office.root / "memory/ontology/audit.jsonl").read_text()


def test_padding_does_not_make_another_type(office):
    refused(office, None, InvalidInput, lambda skill: skill.create("Credential ", {"password": "x"}))


def test_a_schema_error_names_an_entity_only_to_a_skill_that_may_see_it(office):
    office.schema("relations:\n  leads_to: {acyclic: true}\n")
    office.skill("blind", reads=["Task"], writes=["Note"])
    office.skill("sighted", reads=["Task", "Salary"], writes=["Note"])
    with office.connect() as operator:
        operator.relate("t1", "leads_to", "s1")
        operator.relate("s1", "leads_to", "n1")

    def refusal_for(name):
        return str(refused(office, name, SchemaViolation, lambda skill: skill.relate("n1", "leads_to", "t1")))

    assert "t1 -> s1 -> n1" in refusal_for("sighted")
    assert "s1" not in refusal_for("blind")


@pytest.mark.parametrize(
    "step", [{"op": "relate", "dangling": True}, {"op": "unrelate"}], ids=["add", "remove"]
)
@pytest.mark.parametrize(
    ("source", "target", "right"), [("t1", "gone", "Task"), ("gone", "t1", "Task"), ("gone", "lost", "*")]
)
def test_a_dangling_relation_needs_the_right_to_write_what_is_left_of_it(office, step, source, target, right):
    office.skill("notes", reads=["Task"], writes=["Note"])
    office.skill("entitled", writes=[right])
    ends = {"from": source, "rel": "cites", "to": target}
    if step["op"] == "unrelate":
        office.append({"op": "relate", **ends})
    plan = json.dumps([step | ends])
    before = office.log.read_bytes()
    assert "may not write" in office.run("plan", "-", "--as", "notes", stdin=plan, code=3).stderr
    assert office.log.read_bytes() == before
    assert office.json("plan", "-", "--as", "entitled", stdin=plan)["changed"]


def test_a_refused_transaction_uses_none_of_the_rights_of_its_earlier_steps(office):
    office.skill("notes", writes=["Note"])

    def write(skill):
        with skill.transaction() as tx:
            tx.create("Note", {"content": "Allowed"})
            tx.create("Salary", {})

    refused(office, "notes", ContractViolation, write)
    trail = records_of(office.root / "memory/ontology/audit.jsonl")
    assert [(use["outcome"], use["type"]) for use in trail] == [("refused", "Salary")]
