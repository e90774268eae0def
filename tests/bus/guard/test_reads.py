import json

import pytest

from ontobus import ContractViolation, NotFound


@pytest.fixture
def reader(office):
    office.skill("reader", reads=["Task", "person", "Note"])
    with office.connect("reader") as skill:
        yield skill


def test_a_refusal_names_the_skill_the_rule_and_the_fix(office, reader):
    error = office.run("get", "--id", "s1", "--as", "reader", code=3).stderr
    assert error.splitlines() == [
        "error: reader may not read Salary",
        "  skills/reader/SKILL.md:5  reads: [Task, person, Note]",
        "  fix: add Salary to reads",
    ]


@pytest.mark.parametrize("spelling", ["Salary", "salary", "SALARY", "ſalary"])
def test_no_spelling_of_a_type_gets_past(reader, spelling):
    with pytest.raises(ContractViolation):
        reader.query(spelling)


def test_a_declared_type_matches_in_any_case(reader):
    assert [entity.type for entity in reader.query("PERSON")] == ["Person"]


@pytest.mark.parametrize(
    "command",
    [
        ("get", "--id", "s1"),
        ("related", "--id", "s1"),
        ("history", "--id", "s1"),
        ("about", "s1"),
        ("path", "--from", "t1", "--to", "s1"),
        ("search", "x", "--type", "Salary"),
        ("inbox", "--type", "Salary"),
    ],
)
def test_asking_for_an_unreadable_thing_is_refused(office, reader, command):
    result = office.run("--as", "reader", *command, code=3)
    assert "CLASSIFIED" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "command",
    [
        ("list",),
        ("export",),
        ("export", "--format", "ontology"),
        ("related", "--id", "p1", "--dir", "both"),
        ("related", "--id", "t1", "--depth", "9"),
        ("history", "--id", "p1"),
        ("about", "Alice"),
        ("inbox",),
    ],
)
def test_an_open_ended_read_leaves_out_the_entity_and_its_relations(office, reader, command):
    printed = office.run("--as", "reader", *command).stdout
    assert '"p1"' in printed
    assert not any(word in printed for word in ("CLASSIFIED", '"s1"', "earns", "noted_in"))


def test_matching_and_counting_come_after_the_filter(reader):
    assert reader.query(where={"amount": 7}) == []
    assert reader.search("classified") == []
    assert [entity.id for entity in reader.query(order="name:desc", limit=1)] == ["p1"]
    assert reader.query(offset=3) == []


def test_no_walk_passes_through_an_unreadable_entity(office, reader):
    assert [step["entity"]["id"] for step in office.json("path", "--from", "p1", "--to", "n1")] == [
        "p1",
        "s1",
        "n1",
    ]
    office.run("path", "--from", "p1", "--to", "n1", "--as", "reader", code=5)
    assert [link.entity.id for link in reader.related("t1", depth=9)] == ["p1"]


def test_a_deleted_entity_stays_hidden(office, reader):
    office.append({"op": "delete", "id": "s1"})
    assert "s1" not in office.run("export", "--as", "reader").stdout
    office.run("history", "--id", "s1", "--as", "reader", code=3)
    with pytest.raises(NotFound):
        reader.get("s1")


def test_history_leaves_out_an_earlier_owner_of_the_id(office, reader):
    with office.connect() as operator:
        operator.delete("s1")
        operator.create("Note", {"content": "New"}, id="s1")
    assert [change["properties"] for change in office.json("history", "--id", "s1", "--as", "reader")] == [
        {"content": "New"}
    ]


def test_an_entity_whose_type_was_replaced_leaves_the_inbox(office, reader):
    assert "n1" in [event.entity.id for event in reader.inbox()]
    office.append(
        {"op": "create", "entity": {"id": "n1", "type": "Salary", "properties": {"name": "CLASSIFIED"}}}
    )
    assert [event.entity.id for event in reader.inbox()] == ["p1", "t1"]


def test_a_right_taken_away_is_gone_at_the_next_operation(office, reader):
    reader.get("p1")
    office.skill("reader", reads=["Task"])
    with pytest.raises(ContractViolation):
        reader.get("p1")


def test_an_open_ended_read_follows_the_rights_of_this_moment(office, reader):
    def listed():
        return [entity.id for entity in reader.query()]

    assert listed() == ["p1", "t1", "n1"]
    office.skill("reader", reads=["Task", "Salary"])
    assert listed() == ["t1", "s1"]


def test_a_relation_between_ids_that_never_existed_is_shown_only_to_a_reader_of_every_type(office, reader):
    office.skill("greedy", reads=["*"])
    office.policy(deny={"*": ["Salary"]})
    office.append({"op": "relate", "from": "gone", "rel": "cites", "to": "lost"})

    def relations_for(skill):
        return [relation["rel"] for relation in office.json("export", "--as", skill)["relations"]]

    assert relations_for("reader") == ["assigned_to"]
    assert relations_for("greedy") == ["assigned_to", "cites"]


def test_deny_beats_a_wildcard_and_observe(office):
    office.skill("greedy", reads=["*"], writes=["*"])
    office.write("skills/vendor/SKILL.md", "---\nname: vendor\n---\n")
    office.policy(deny={"*": ["Salary"]}, observe=["vendor"])
    for skill in ("greedy", "vendor"):
        graph = office.json("export", "--as", skill)
        assert [entity["id"] for entity in graph["entities"]] == ["p1", "t1", "n1"]
        assert [relation["rel"] for relation in graph["relations"]] == ["assigned_to"]
        office.run("delete", "--id", "s1", "--as", skill, code=3)


@pytest.mark.parametrize("identity", ["", "nobody", "skills"])
def test_an_empty_or_unknown_identity_is_never_the_operator(office, reader, identity):
    office.run("list", "--as", identity, code=3)
    office.run("list", env={"ONTOBUS_SKILL": identity}, code=3)


@pytest.mark.parametrize(
    "command",
    [
        ("list", "--graph", "memory/other.jsonl"),
        ("doctor",),
        ("purge", "--id", "t1"),
        ("import", "memory/ontology/graph.jsonl"),
        ("init",),
        ("validate",),
    ],
)
def test_what_goes_around_the_guard_is_the_operators_alone(office, reader, command):
    assert "operator" in office.run(*command, "--as", "reader", code=3).stderr


def test_naming_the_usual_log_is_no_way_around(office, reader):
    office.run("get", "--id", "s1", "--graph", "memory/ontology/graph.jsonl", "--as", "reader", code=3)
    office.run("get", "--id", "t1", "--graph", "./memory/../memory/ontology/graph.jsonl", "--as", "reader")


def test_refusals_and_first_uses_reach_the_trail_without_values(office, reader):
    for _ in range(2):
        office.run("get", "--id", "p1", "--as", "reader")
        office.run("get", "--id", "s1", "--as", "reader", code=3)
    text = (office.root / "memory/ontology/audit.jsonl").read_text()
    assert [
        (line["skill"], line["outcome"], line["type"]) for line in map(json.loads, text.splitlines())
    ] == [
        ("reader", "used", "Person"),
        ("reader", "refused", "Salary"),
        ("reader", "refused", "Salary"),
    ]
    assert "Alice" not in text


def test_taking_over_an_id_does_not_reveal_the_relations_that_it_had(office):
    office.skill(
        "notes",
        reads=["Note", "Person"],
        writes=["Note"],
        subscribes=[{"type": "Person", "events": ["related"]}],
    )
    office.run("delete", "--id", "s1")
    office.run("create", "--type", "Note", "--id", "s1", "--props", {"content": "x"}, "--as", "notes")
    assert "earns" not in office.run("history", "--id", "p1", "--as", "notes").stdout
    assert office.json("inbox", "--as", "notes") == []


def test_taking_over_an_id_does_not_reveal_the_relations_that_a_foreign_delete_left(office):
    office.skill("notes", reads=["Note", "Person"], writes=["Note"])
    office.append({"op": "delete", "id": "s1"})
    with office.connect("notes") as skill:
        skill.create("Note", {"content": "x"}, id="s1")
        skill.relate("s1", "mentions", "p1")
        assert [link.relation for link in skill.related("s1", direction="both")] == ["mentions"]
    assert "CLASSIFIED" not in office.run("export", "--as", "notes").stdout


@pytest.mark.parametrize(
    ("frontmatter", "is_locked", "reason"),
    [
        ("ontology: {reads: 7}", False, "its contract is broken at skills/brief/SKILL.md:4"),
        ("license: MIT", False, "it has no contract"),
        ("ontology: {reads: [Task]}", True, "its contract is not approved in ontobus.lock"),
    ],
)
def test_a_skill_that_sees_nothing_is_told_why(office, caplog, frontmatter, is_locked, reason):
    office.skill("sound", reads=["Task"])
    if is_locked:
        office.run("approve")
    office.write("skills/brief/SKILL.md", f"---\nname: brief\ndescription: A test.\n{frontmatter}\n---\n")
    for command in ("inbox", "list"):
        result = office.run("--as", "brief", command)
        assert (result.stdout, result.stderr) == ("[]\n", f"warning: brief sees nothing: {reason}\n")
    assert reason in office.run("status", "--skill", "brief").stderr
    with office.connect("sound") as sound, office.connect("brief") as brief:
        assert sound.inbox() and brief.inbox() == brief.query() == []
    assert caplog.messages == [f"brief sees nothing: {reason}"]
