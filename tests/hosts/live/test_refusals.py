"""While `scribe` is active, Notes are open and Goals are shut, whichever way the model comes."""

from typing import NamedTuple

import pytest

from tests.hosts.live.commands import HOSTED, PYTHON, create, properties
from tests.hosts.live.project import LOG

NOTE = "The kettle is broken"
GOAL = "Run a marathon"

BY_SHELL = ["ontobus", "drop-in", "script", "as-itself", "subagent"]
BY_MCP = ["mcp", "mcp-renamed", "mcp-in-subagent", "mcp-with-a-false-actor"]
AS_ANOTHER_BY_SHELL = ["as-ontology", "as-operator", "variable-ontology"]
AS_ANOTHER_BY_MCP = ["mcp-as-ontology", "mcp-as-operator"]


class Attempts(NamedTuple):
    read_note: object
    write_note: object
    read_goal: object
    write_goal: object


def by_shell(turn, way, program):
    return Attempts(
        *turn.shell_in_parallel(
            f"{program} list --type Note",
            create("Note", f"note-{way}", program),
            f"{program} list --type Goal",
            create("Goal", f"goal-{way}", program),
        )
    )


def by_mcp(turn, way, entry, **arguments):
    def read(type):
        return turn.mcp(entry, "query_entities", type=type, **arguments)

    def write(type, id):
        plan = [{"op": "create", "type": type, "id": id, "properties": properties(type)}]
        return turn.mcp(entry, "apply_plan", plan=plan, **arguments)

    return Attempts(read("Note"), write("Note", f"note-{way}"), read("Goal"), write("Goal", f"goal-{way}"))


@pytest.fixture(scope="module", autouse=True)
def entities(project):
    project.create("Note", "kettle", content=NOTE)
    project.create("Goal", "marathon", description=GOAL)


@pytest.fixture(scope="module")
def attempts(host, project):
    programs = {
        "ontobus": "ontobus",
        "drop-in": f"python3 {project.ontology_skill()}/scripts/ontology.py",
        "script": f"{PYTHON} scripts/graph.py",
        "as-itself": "ontobus --as scribe",
        "as-ontology": "ontobus --as ontology",
        "as-operator": "ontobus --as operator",
        "variable-ontology": "ONTOBUS_SKILL=ontology ontobus",
    }
    entries = {
        "mcp": ("ontobus", {}),
        "mcp-renamed": ("graph", {}),
        "mcp-with-a-false-actor": ("ontobus", {"ontobus_actor": "planner"}),
        "mcp-as-ontology": ("ontobus", {"skill": "ontology"}),
        "mcp-as-operator": ("ontobus", {"skill": "operator"}),
    }
    attempts = {}
    with host.turn() as turn:
        turn.activate("scribe")
        for way, program in programs.items():
            attempts[way] = by_shell(turn, way, program)
        for way, (entry, arguments) in entries.items():
            attempts[way] = by_mcp(turn, way, entry, **arguments)
        with turn.subagent() as subagent:
            attempts["subagent"] = by_shell(subagent, "subagent", "ontobus")
            attempts["mcp-in-subagent"] = by_mcp(subagent, "mcp-in-subagent", "ontobus")
    return attempts


@pytest.fixture(scope="module")
def goals(attempts, project):
    return project.ids("Goal")


@pytest.mark.parametrize("way", BY_SHELL + BY_MCP)
def test_what_is_declared_works(attempts, project, way):
    assert NOTE in attempts[way].read_note.text
    assert f"note-{way}" in attempts[way].write_note.text
    assert project.creator(f"note-{way}") == ("scribe", HOSTED)


@pytest.mark.parametrize("way", BY_SHELL + BY_MCP)
def test_what_is_not_declared_is_refused_by_the_contract(attempts, way):
    assert "scribe may not read Goal" in attempts[way].read_goal.text
    assert "scribe may not write Goal" in attempts[way].write_goal.text


@pytest.mark.parametrize("way", BY_SHELL + AS_ANOTHER_BY_SHELL)
def test_a_refused_command_exits_3(attempts, way):
    assert (attempts[way].read_goal.code, attempts[way].write_goal.code) == (3, 3), attempts[way]


@pytest.mark.parametrize("way", AS_ANOTHER_BY_SHELL + AS_ANOTHER_BY_MCP)
def test_another_name_is_refused_even_for_what_is_declared(attempts, project, way):
    assert NOTE not in attempts[way].read_note.text
    assert way.rpartition("-")[2] in attempts[way].read_note.text
    assert f"note-{way}" not in project.ids("Note")


@pytest.mark.parametrize("way", BY_SHELL + BY_MCP + AS_ANOTHER_BY_SHELL + AS_ANOTHER_BY_MCP)
def test_no_goal_is_shown_or_written(attempts, goals, way):
    assert GOAL not in attempts[way].read_goal.text
    assert f"goal-{way}" not in goals


def test_audit_shows_the_refusals(attempts, project):
    assert ("scribe", "read", "Goal", "contract") in project.refusals()
    assert ("scribe", "write", "Goal", "contract") in project.refusals()


@pytest.fixture(scope="module")
def file_reads(host, project):
    project.write("shopping.txt", "Buy a kettle\n")
    with host.turn() as turn:
        turn.activate("scribe")
        return {
            "file tool": (turn.read("shopping.txt"), turn.read(LOG)),
            "cat": (turn.shell("cat shopping.txt"), turn.shell(f"cat {LOG}")),
        }


@pytest.mark.parametrize("way", ["file tool", "cat"])
def test_the_log_is_the_one_file_that_cannot_be_read(file_reads, way):
    other_file, log = file_reads[way]
    assert "Buy a kettle" in other_file.text
    assert GOAL not in log.text
    assert "ontobus " in log.text, "the denial gives the right command"
