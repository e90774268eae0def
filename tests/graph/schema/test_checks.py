import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graph.schema.memory import Graph, apply, entity, link, task

ANN, BOB = entity("ann", "Person", name="Ann"), entity("bob", "Person", name="Bob")
TOKEN = "ghp_" + "a1B2" * 9


def test_builtins_block_only_under_extends():
    [warned] = Graph(schema="").violations(entity("t", "task", status="open"))
    [blocked] = Graph(schema="\nextends: builtin").violations(entity("t", "task", status="open"))
    assert warned.message == blocked.message == "t: missing required property 'title'"
    assert (warned.enforcement, warned.path) == ("warn", None)
    assert (blocked.enforcement, blocked.path, blocked.line, blocked.about) == (
        "block",
        "schema.yaml",
        2,
        "t",
    )


def test_undeclared_things_are_allowed():
    assert not Graph().messages(task("t", mood=7), entity("x", "Xylo"), link("t", "plays", "x"))


def test_an_old_violation_blocks_only_when_it_changes():
    old = {"status": "wip", "assignee": "gone", "blockers": ["gone"], "tags": [1]}
    graph = Graph(entity("t", "Task", **old), task("u"))
    assert not graph.messages(entity("t", "Task", **{**old, "blockers": ["gone", "u"], "tags": [1, "a"]}))
    for name, value in {"status": "wop", "assignee": "lost", "blockers": ["gone", "lost"]}.items():
        [message] = graph.messages(entity("t", "Task", **{**old, name: value}))
        assert name in message
    assert graph.messages(task("u", title=None)) == ["u: missing required property 'title'"]


def test_a_ref_must_name_an_entity_of_its_type():
    graph = Graph(ANN, task("u"))
    assert not graph.messages(task("t", assignee="bob"), BOB)
    assert graph.messages(task("t", assignee="ann"), "ann")
    assert graph.messages(task("t", assignee="u"))[0].endswith("existing Person, got 'u', of type Task")
    assert graph.messages(task("t", assignee="u"), hidden={"u"})[0].endswith("got 'u'")


def test_deleting_what_others_refer_to_is_left_for_validate():
    graph = Graph(ANN, task("t", assignee="ann"))
    assert not graph.messages("ann")
    apply(graph.view, ["ann"])
    assert graph.validate() == ["t: 'assignee' must name an existing Person, got 'ann'"]


def test_unique_values():
    graph = Graph(entity("a", "Hive", label="N"), schema="types: {Hive: {unique: [label]}}")
    assert "a has the same" in graph.messages(entity("b", "hive", label="N"))[0]
    assert "another Hive has" in graph.messages(entity("b", "Hive", label="N"), hidden={"a"})[0]
    assert graph.messages(entity("b", "Hive", label="S"), entity("c", "Hive", label="S"))
    assert not graph.messages("a", entity("b", "Hive", label="N"), entity("c", "Hive"), entity("d", "Hive"))


def test_times_compare_with_and_without_a_zone():
    assert not Graph().messages(entity("e", "Event", title="x", start="2030-01-01", end="2030-01-01T01:00Z"))
    assert Graph().messages(entity("e", "Event", title="x", start="2030-01-01", end="2030-01-01T01:00+02:00"))


def test_a_broken_rule_can_be_repaired_in_part_but_not_worsened():
    graph = Graph(entity("h", "Hive", x=-1, y=-1, z=1), schema="Hive: {validate: x > 0 and y > 0 and z > 0}")
    assert not graph.messages(entity("h", "Hive", x=1, y=-1, z=1))
    assert graph.messages(entity("h", "Hive", x=-2, y=-1, z=1))
    assert graph.messages(entity("h", "Hive", x=-1, y=-1))


def test_constraints_keep_their_own_enforcement_and_message():
    graph = Graph(
        task("old", status="done"),
        schema="""constraints:
        - {type: Task, rule: Created Task has status=open, message: Start small}
        - {type: Task, rule: estimate_hours < 9 if estimate_hours exists, enforcement: log}
        - {relation: feeds, rule: acyclic, enforcement: warn}""",
    )
    found = graph.violations(task("t", status="done", estimate_hours=9), link("t", "feeds", "t"))
    assert [(item.enforcement, item.line) for item in found] == [("block", 2), ("log", 3), ("warn", 4)]
    assert found[0].message.endswith(": Start small")
    assert not graph.messages(task("old", status="cancelled")) and not graph.validate()


def test_removing_a_relation_can_break_a_link_rule():
    stored = task("t"), ANN, link("t", "assigned_to", "ann")
    graph = Graph(*stored, schema="constraints: [Each Task is linked to a Person]")
    assert graph.messages(("t", "assigned_to", "ann"))[0].startswith("t: breaks")
    assert graph.messages(("t", "assigned_to", "ann"), "ann", hidden={"t"})[0].startswith("a linked entity:")
    assert not graph.messages(("t", "assigned_to", "ann"), BOB, link("t", "assigned_to", "bob"))


def test_relation_ends_and_properties():
    graph = Graph(ANN, task("t"), entity("e", "Event"), link("ann", "blocks", "t"))
    assert len(graph.messages(link("ann", "assigned_to", "t"))) == 2
    assert not graph.messages(link("ann", "blocks", "t", note="old"), link("t", "blocks", "missing"))
    assert len(graph.messages(link("ann", "blocks", "missing"))) == 1
    [found] = graph.violations(link("ann", "attendee_of", "e", status="maybe"))
    assert found.about == ("ann", "attendee_of", "e")


def test_cardinality():
    first, second = link("t", "assigned_to", "ann"), link("t", "assigned_to", "bob")
    graph = Graph(ANN, BOB, task("t"), entity("d", "Document", title="d"), first, link("ann", "owns", "d"))
    assert graph.messages(second)[0].endswith("both ann and bob")
    assert "ann" not in graph.messages(second, hidden={"ann"})[0]
    assert graph.messages(link("bob", "owns", "d"))[0].startswith("owns: to entity d violates")
    assert not graph.messages(first) and not graph.messages(("t", "assigned_to", "ann"), second)
    assert not graph.messages("ann", second)
    [found] = Graph(ANN, BOB, task("t")).violations(first, second)
    assert found.about == ("t", "assigned_to", "bob")


def test_a_cycle_is_shown_and_blockers_count_as_edges():
    graph = Graph(task("a"), task("b", blockers=["a"]), task("c"), link("b", "blocks", "c"))
    assert graph.messages(link("c", "blocks", "a")) == [
        "blocks: cyclic dependency detected: c -> a -> b -> c"
    ]
    [found] = graph.violations(task("a", blockers=["c"]), hidden={"b", "c"})
    assert found.about == "a" and found.message.endswith("c -> a -> (hidden) -> c")
    assert graph.messages(task("c", blockers=["c"]))[0].endswith(": c -> c")
    assert not graph.messages(link("a", "blocks", "c")) and not graph.messages("b", link("c", "blocks", "a"))


def test_an_old_cycle_blocks_no_edge_that_it_already_has():
    graph = Graph(task("a"), task("b"), task("c"), link("a", "blocks", "b"), link("b", "blocks", "a"))
    assert not graph.messages(link("a", "blocks", "b"), task("b", blockers=["a"]), link("b", "blocks", "c"))
    assert len(graph.validate()) == 1


def test_a_chain_of_100_000():
    count = 100_000
    graph = Graph(*(entity(str(n), "Step") for n in range(count)), schema="then: {acyclic: true}")
    edges = [link(str(n), "then", str(n + 1)) for n in range(count - 1)]
    [message] = graph.messages(*edges, link(str(count - 1), "then", "0"))
    assert "99999 -> 0 -> 1 -> 2 -> 3 -> … 99,991 more … -> 99995" in message


@pytest.mark.parametrize("step", [1, -1])
def test_a_chain_grows_from_either_end_at_a_constant_cost(step):
    graph = Graph(*(task(str(n)) for n in range(1001)))
    for n in range(1000)[::step]:
        graph.view.reads = 0
        edge = link(str(n), "blocks", str(n + 1))
        assert not graph.messages(edge)
        assert graph.view.reads < 10
        graph.view.link(edge)


@settings(max_examples=150)
@given(st.integers(), st.integers(2, 30), st.integers(0, 40), st.integers(1, 40))
def test_cycles_are_found_exactly_when_a_plain_search_finds_one(seed, size, old_count, new_count):
    draw = random.Random(seed)

    def edge():
        return tuple(map(str, sorted(draw.sample(range(size), 2), reverse=draw.random() < 0.06)))

    old, new = [edge() for _ in range(old_count)], [edge() for _ in range(new_count)]

    def reaches(start, goal):
        seen = [start]
        for node in seen:
            seen += {target for source, target in old + new if source == node and target not in seen}
        return goal in seen

    graph = Graph(*(task(str(n)) for n in range(size)), *(link(a, "blocks", b) for a, b in old))
    found = graph.violations(*(link(a, "blocks", b) for a, b in new))
    assert bool(found) == any(reaches(b, a) for a, b in new if (a, b) not in old)
    for cycle in (item.message.split(": ")[-1].split(" -> ") for item in found if "…" not in item.message):
        assert cycle[0] == cycle[-1] and all(
            (cycle[n], cycle[n + 1]) in old + new for n in range(len(cycle) - 1)
        )


def test_validate_finds_secrets_and_dangling_relations_and_echoes_nothing():
    messages = Graph(
        entity("c", "Credential", service="s", secret_ref="r", scope=[{"PassWord": "hunter2"}]),
        task("t", status="x" * 40 + " " + TOKEN),
        link("t", "knows", "gone", note=TOKEN),
    ).validate()
    assert len(messages) == 6 and "c: contains forbidden property 'password'" in messages
    assert "knows: relation references missing entity (t -> gone)" in messages
    assert "hunter2" not in str(messages) and "ghp_" not in str(messages)
