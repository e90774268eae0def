import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from skills_ref import validate

from ontobus import compat

SCRIPT = "skills/ontology/scripts/ontology.py"


@pytest.fixture
def script(ws):
    ws.log.touch()
    ws.run("init", "--skill")

    def run(*args, code=0, python=(), env=None):
        command = [sys.executable, *python, SCRIPT, *args]
        result = subprocess.run(command, cwd=ws.root, capture_output=True, text=True, env=env)
        assert result.returncode == code, result.stderr
        return result.stdout

    return run


def test_the_old_flags_and_json(script):
    printed = script("create", "-t", "Person", "-p", '{"name": "Zoë"}')
    person = json.loads(printed)
    assert printed == json.dumps(person, indent=2) + "\n"
    assert list(person) == ["id", "type", "properties", "created", "updated"]
    assert person["id"].startswith("pers_")
    assert person["created"].endswith("+00:00")
    relation = json.loads(script("relate", "--from", "later", "-r", "knows", "--to", person["id"]))
    assert list(relation) == ["op", "from", "rel", "to", "properties", "timestamp"]
    assert json.loads(script("related", "--id", "later")) == [{"relation": "knows", "entity": person}]
    assert list(json.loads(script("related", "--id", "later", "-d", "both"))[0]) == [
        "relation",
        "direction",
        "entity",
    ]
    assert json.loads(script("query", "-w", '{"email": null}', "-g", "memory/ontology/graph.jsonl")) == [
        person
    ]
    assert script("delete", "--id", person["id"]) == f"Deleted: {person['id']}\n"


def test_the_old_texts_and_exit_codes(ws, script):
    for command in (["get"], ["delete"], ["update", "--props", "{}"]):
        assert script(*command, "--id", "x") == "Entity not found: x\n"
    assert script("validate") == "Graph is valid.\n"
    ws.append({"op": "create", "entity": {"id": "h", "type": "Hive", "properties": {}}})
    script("schema-append", "--data", '{"types": {"Hive": {"required": ["label"]}}}')
    assert script("validate").startswith("Validation errors:\n  - h: ")
    script("list", "--graph", "../elsewhere.jsonl", code=1)
    script("nonsense", code=2)


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["query", "--w", '{"a": 1}'], "[]\n"),
        (["related", "--i", "x", "--d=both"], "[]\n"),
        (["update", "--i", "x", "--p", '{"a": 1}'], "Entity not found: x\n"),
        (["get", "--id", ""], "Entity not found: \n"),
        (["delete", "--id", ""], "Entity not found: \n"),
        (["related", "--id", ""], "[]\n"),
    ],
)
def test_the_old_abbreviations_and_an_empty_id(ws, capsys, words, printed):
    assert compat.main([*words, "--workspace", str(ws.root)]) == 0
    assert capsys.readouterr().out == printed


def test_another_log_keeps_to_itself(ws, script):
    script("create", "-t", "Tag", "--id", "a", "-g", "data/other.jsonl")
    assert json.loads(script("list", "-g", "data/other.jsonl"))[0]["id"] == "a"
    assert json.loads(script("list")) == []


def test_the_three_functions_honour_the_contract(ws, script):
    ws.skill("tags", reads=["Tag"])
    with ws.connect() as operator:
        for entity_id, type_name in (("a", "Tag"), ("b", "Tag"), ("c", "Salary")):
            operator.relate("a", "near", operator.create(type_name, id=entity_id).id)
    code = """
import sys; sys.path.insert(0, "skills/ontology/scripts")
from ontology import get_related, load_graph, query_entities
log = "memory/ontology/graph.jsonl"
entities, relations = load_graph(log)
near = get_related("a", "near", log, "outgoing")
print(*entities, len(relations), len(query_entities(None, {}, log)), len(near))
"""
    for identity, printed in (({}, "a b c 3 3 3\n"), ({"ONTOBUS_SKILL": "tags"}, "a b 2 2 2\n")):
        env = os.environ | identity
        assert (
            subprocess.check_output([sys.executable, "-c", code], cwd=ws.root, env=env, text=True) == printed
        )


def test_a_python_without_ontobus_falls_back_to_the_command(script):
    env = os.environ | {"PATH": str(Path(sys.executable).parent)}
    assert script("get", "--id", "x", python=["-S"], env=env) == "Entity not found: x\n"


def test_an_existing_skill_is_replaced_only_when_asked(ws):
    theirs = ws.write(SCRIPT, "# theirs\n")
    ws.run("init", "--skill", code=2)
    assert theirs.read_text() == "# theirs\n"
    ws.run("init", "--skill", "--force")
    assert theirs.with_name("ontology.py.bak").read_text() == "# theirs\n"
    assert validate(ws.root / "skills/ontology") == []
    ws.run("init", "--skill")
