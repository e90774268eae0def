import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontobus.support.digraph import reached_from, strong_components
from ontobus.support.errors import ContractViolation

HOSTILE = '"]; x --> y["<img src=x onerror=alert(1)> `__a__` \\N &amp; %%{init}%% \x1b[2J\u202e\\'


def test_scan_lists_every_file_with_its_contract(ws, cli):
    ws.skill(
        "a", reads=["Task"], preconditions=["Task.due must exist", "Be kind to all"], subscribes=["Task"]
    )
    ws.write("skills/b/SKILL.md", "---\nname: b\n")
    ws.write(".claude/skills/a/SKILL.md", "# Shadowed\n")
    scanned = cli("scan", "--json")
    assert scanned["skills"][0] == {
        "name": "a",
        "path": "skills/a/SKILL.md",
        "contract": {
            "reads": ["Task"],
            "writes": [],
            "subscribes": [{"type": "Task", "events": ["created"], "where": {}}],
            "preconditions": [
                {"text": "Task.due must exist", "enforced": True},
                {"text": "Be kind to all", "enforced": False},
            ],
            "postconditions": [],
        },
    }
    assert [skill["marks"] for skill in scanned["skills"][1:]] == [["broken"], ["shadowed"]]
    assert list(scanned["findings"][0]) == ["rule", "severity", "path", "line", "message"]
    assert "Be kind to all  (unenforced)" in cli("scan")


def test_scan_takes_folders_and_refuses_a_missing_one(ws, cli):
    ws.skill("usual")
    ws.write("vendor/other/SKILL.md", "# Other\n")
    assert [skill["name"] for skill in cli("scan", "vendor", "--json")["skills"]] == ["other"]
    assert "nowhere is not a folder" in cli("scan", "nowhere", code=2)


def test_map_gives_writers_updaters_and_readers(mail_to_post, cli):
    mapped = cli("map", "--format", "json")
    assert list(mapped["types"]) == ["Message", "Note", "Person", "Task"]
    assert mapped["types"]["Message"] == {"writers": ["mail"], "updaters": ["triage"], "readers": ["triage"]}
    assert mapped["cycles"] == []
    assert "Message\n  written by  mail\n  updated by  triage\n  read by     triage\n" in cli("map")


def test_map_finds_cycles(ws, mail_to_post, cli):
    ws.skill("poster", reads=["Note"], writes=["Task.status"])
    assert cli("map", "--json")["cycles"] == [["digest", "poster"]]


def test_a_wildcard_counts_for_every_type_but_the_denied(ws, mail_to_post, cli):
    ws.skill("backup", reads=["*"])
    ws.policy(deny={"backup": ["Message"]}, sealed=["backup"])
    types = cli("map", "--json")["types"]
    assert [name for name, users in types.items() if "backup" in users["readers"]] == [
        "*",
        "Note",
        "Person",
        "Task",
    ]
    assert "backup (sealed)" in cli("map")


def test_map_of_one_skill(ws, mail_to_post, cli):
    ws.skill("apart", reads=["Goal"])
    mapped = cli("map", "--skill", "digest", "--json")
    assert (mapped["upstream"], mapped["downstream"]) == (["contacts", "mail", "triage"], ["poster"])
    assert "Goal" not in mapped["types"]
    assert "did you mean digest?" in cli("map", "--skill", "digets", code=2)


def test_map_of_one_type_groups_by_reason(ws, cli):
    for name, reads in {"named": "person", "greedy": "*", "barred": "Person", "other": "Task"}.items():
        ws.skill(name, reads=[reads])
    for name in ("seen", "unseen", "bare"):
        ws.write(f"skills/{name}/SKILL.md", "# No contract\n")
    ws.policy(observe=["seen", "unseen", "barred"], deny={"barred": ["Person"]})
    with ws.connect("seen") as seen:
        seen.query("Person")
    with ws.connect("bare") as bare, pytest.raises(ContractViolation):
        bare.query("Person")
    assert cli("map", "--type", "PERSON", "--json")["readers"] == {
        "declared": ["named"],
        "wildcard": ["greedy"],
        "observed": ["seen"],
        "unapproved": [],
        "denied": ["barred"],
        "unknown": ["bare", "unseen"],
    }


def test_names_stay_text_in_mermaid(ws, cli):
    ws.skill("a", reads=[HOSTILE + "\nclick s0 call f()"], writes=["end"])
    rows = cli("map", "--format", "mermaid").splitlines()
    label = r'"(?:[^\W_]|[ -]|#\d+;)+"'
    assert len(rows) == 6
    assert all(re.fullmatch(rf"  (s\d\[{label}\]|t\d\(\[{label}\]\)|\w\d --> \w\d)", row) for row in rows[1:])


def test_names_stay_text_in_dot(ws, cli):
    ws.skill("a", reads=['x"]; s0 -> s0; //\n\\N &amp; \x1b\\'])
    rows = cli("map", "--format", "dot").splitlines()
    assert rows[3:] == [
        r'  t0 [shape=ellipse, label="x\"]; s0 -> s0; // \\N &amp;amp; \\x1b\\"];',
        "  t0 -> s0;",
        "}",
    ]


@pytest.mark.parametrize("command", ["scan", "map", "check", "approve"])
def test_names_cannot_repaint_a_terminal_or_forge_a_row(ws, cli, command):
    ws.skill("a\x1b[2J\nforged", reads=[HOSTILE + "\nforged"])
    printed = cli(command)
    assert "forged" in printed
    assert not re.search("\x1b|\u202e|^forged", printed, re.MULTILINE)


def flow(cli, source, target, *more):
    return cli("flow", "--from", source, "--to", target, "--json", *more)


def test_flow_gives_the_chain(mail_to_post, cli):
    chain = ["Message", "triage", "Task", "digest", "Note", "poster"]
    assert flow(cli, "MESSAGE", "poster") == {"reaches": True, "chain": chain, "unknown": [], "unscanned": []}
    assert flow(cli, "Note", "triage") == {"reaches": False, "chain": [], "unknown": [], "unscanned": []}
    assert not flow(cli, "Message", "poster", "--except-via", "digest")["reaches"]


def test_a_writer_passes_what_it_writes_into_all_it_writes(ws, cli):
    ws.skill("mail", writes=["Message", "Commitment"])
    ws.skill("tasks", reads=["Commitment"])
    ws.skill("planner", writes=["Commitment"])
    assert flow(cli, "Message", "tasks")["chain"] == ["Message", "mail", "Commitment", "tasks"]
    assert flow(cli, "Message", "mail")["reaches"]
    assert not flow(cli, "Message", "planner")["reaches"]


def test_deny_stops_a_flow_but_wildcards_carry_it_round(ws, cli):
    ws.skill("poster", reads=["*"])
    ws.policy(deny={"poster": ["Message"]})
    assert not flow(cli, "Message", "poster")["reaches"]
    ws.skill("sync", reads=["Message"], writes=["*"])
    assert flow(cli, "Message", "poster")["chain"] == ["Message", "sync", "*", "poster"]


def test_skills_that_no_contract_binds_are_never_counted_safe(ws, mail_to_post, cli):
    ws.write("skills/bare/SKILL.md", "# No contract\n")
    ws.skill("broken", reads=[1])
    ws.policy(observe=["contacts"])
    assert flow(cli, "Note", "triage")["unknown"] == ["bare", "broken", "contacts"]
    assert "can't be ruled out" in cli("flow", "--from", "Note", "--to", "triage")


def test_a_misspelt_type_is_not_quietly_called_safe(mail_to_post, cli):
    assert "did you mean Message?" in cli("flow", "--from", "Mesage", "--to", "poster")


@given(st.dictionaries(st.integers(0, 7), st.lists(st.integers(0, 7), max_size=3)))
def test_components_are_the_nodes_that_reach_each_other(edges):
    reach = {node: reached_from(edges, [node]) for node in reached_from(edges, edges)}
    expected = {tuple(sorted(other for other in reach[node] if node in reach[other])) for node in reach}
    assert sorted(tuple(sorted(group)) for group in strong_components(edges)) == sorted(expected)


def test_a_long_ring_needs_no_recursion():
    assert len(strong_components({node: [(node + 1) % 5000] for node in range(5000)})) == 1


def test_a_flow_from_the_wildcard_is_a_flow_from_any_type(ws, mail_to_post, cli):
    assert cli("flow", "--from", "*", "--to", "poster", "--json")["chain"] == ["Note", "poster"]
