import codecs
import json

import pytest

from ontobus.cli.main import main
from tests.helpers import SAMPLES, plain_replay

EXPECTED = json.loads((SAMPLES / "graphs/expected.json").read_text())
STANDARD = (SAMPLES / "graphs/non-ascii-ids.jsonl").read_text()


@pytest.fixture
def cli(ws, capsys):
    def run(*args):
        main([*map(str, args), "--workspace", str(ws.root)])
        return json.loads(capsys.readouterr().out)

    return run


def state(entities, relations):
    entities = {
        entity["id"]: {"type": entity["type"], "properties": entity["properties"]} for entity in entities
    }
    return entities, [[relation["from"], relation["rel"], relation["to"]] for relation in relations]


def expected(name):
    return EXPECTED[name]["entities"], EXPECTED[name]["relations"]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_is_read_in_place_written_to_and_repaired(ws, cli, name):
    original = (SAMPLES / "graphs" / name).read_bytes()
    ws.log.write_bytes(original)
    ws.skill("all", reads=["*"], subscribes=[{"type": "*", "events": ["created", "updated", "related"]}])
    assert state(**cli("export")) == expected(name)
    assert cli("doctor", "--json")["unreadable_lines"] == EXPECTED[name]["unreadable_lines"]
    events = cli("inbox", "--as", "all")

    with ws.connect() as operator:
        operator.delete(operator.create("Probe").id)
    assert ws.log.read_bytes().startswith(original)
    assert state(**cli("export")) == expected(name)

    health = cli("doctor", "--repair", "--json")
    assert {finding["rule"] for finding in health["findings"] if finding["severity"] != "info"} <= {
        "dangling-relation"
    }
    assert state(*plain_replay(ws.log.read_text())) == expected(name)
    assert [event for event in cli("inbox", "--as", "all") if event["entity"]["type"] != "Probe"] == events
    assert next(ws.log.parent.glob("*.bak")).read_bytes().startswith(original)


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name]["entities"]])
def test_each_sample_imports_once(ws, cli, name):
    assert cli("import", SAMPLES / "graphs" / name, "--dry-run", "--json")["entities"] == len(
        expected(name)[0]
    )
    assert not ws.log.exists()
    cli("import", SAMPLES / "graphs" / name, "--json")
    imported = ws.log.read_bytes()
    assert cli("import", SAMPLES / "graphs" / name, "--json")["kept"] == []
    assert ws.log.read_bytes() == imported
    assert state(**cli("export")) == expected(name)


ROWS = [json.loads(line) for line in STANDARD.splitlines()]
AS_SAVED = {
    "utf-16": STANDARD.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + STANDARD.encode("utf-16-be"),
    "utf-16, then appended to": STANDARD[: STANDARD.rindex('{"op"')].encode("utf-16")
    + STANDARD[STANDARD.rindex('{"op"') :].encode(),
    "bom on each line": STANDARD.replace('{"op"', '\ufeff{"op"').encode(),
    "blank lines": b"\n \n" + STANDARD.replace("\n", " \n\n\t\n").encode(),
    "cr": STANDARD.replace("\n", "\r").encode(),
    "array": json.dumps(ROWS).encode(),
    "indented array": json.dumps(ROWS, indent=2).encode(),
    "jq": "".join(json.dumps(row, indent=2, sort_keys=True) + "\n" for row in ROWS).encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_log_as_people_save_it(ws, cli, form):
    ws.log.write_bytes(AS_SAVED[form])
    assert state(**cli("export")) == expected("non-ascii-ids.jsonl")
    cli("create", "--type", "Probe", "--id", "new")
    health = cli("doctor", "--json")
    assert (health["entities"], health["relations"], health["unreadable_lines"]) == (3, 1, [])


def test_windows_1252_text_is_read(ws, cli):
    ws.log.write_bytes('{"id":"p","type":"Person","name":"Zoë’s"}\n'.encode("cp1252"))
    assert cli("get", "--id", "p")["properties"] == {"name": "Zoë’s"}


def test_a_command_that_skipped_lines_says_so_once(ws):
    ws.log.write_bytes((SAMPLES / "graphs/stray-bracket.jsonl").read_bytes())
    for result in (ws.run("list"), ws.run("get", "--id", "t1", code=5), ws.run("create", "--type", "Probe")):
        assert result.stderr.count("skipped unreadable line 2 ") == 1
    rules = [finding["rule"] for finding in ws.json("doctor", "--json", code=1)["findings"]]
    assert rules[:2] == ["unreadable-line", "ontology-py-incompatible"]
    ws.run("doctor", "--repair")
    assert "Count the pear trees" in (ws.log.parent / "graph.rejected").read_text()


def test_a_broken_line_does_not_swallow_its_neighbours(ws, cli):
    good = [json.dumps({"id": f"n{number}", "type": "Note", "content": "x"}) for number in range(3)]
    lines = ['{"op":"create","entity":', good[0], good[1] + "}", "[" * 5000, '{"op":"frobnicate"}', good[2]]
    ws.log.write_text("\n".join(lines) + "\n")
    assert [entity["id"] for entity in cli("list")] == ["n0", "n1", "n2"]
    assert cli("doctor", "--json")["unreadable_lines"] == [1, 4, 5]


def test_a_log_from_a_newer_version_is_not_written_to(ws):
    ws.append(
        {"ontobus": {"v": 3, "id": "x"}, "op": "create", "entity": {"id": "a", "type": "T", "properties": {}}}
    )
    before = ws.log.read_bytes()
    for command in (["create", "--type", "T"], ["doctor", "--repair"], ["purge", "--id", "a"]):
        assert "newer ontobus" in ws.run(*command, code=7).stderr
    assert ws.log.read_bytes() == before


@pytest.mark.parametrize(
    "row",
    [
        {"op": "create", "id": "m", "type": "Mail", "from": "a", "to": "b", "properties": {"x": 1}},
        {"op": "create", "entity": {"id": "m", "type": "Mail"}, "properties": {"x": 1}},
        {"op": "create", "id": "m", "type": "Mail", "props": {"x": 1}},
        {"op": "relate", "relation": {"from": "a", "rel": "Mail", "to": "b"}, "properties": {"x": 1}},
        {"op": "relate", "from": "a", "rel": "Mail", "to": "b", "props": {"x": 1}},
    ],
)
def test_properties_are_found_wherever_they_were_put(ws, cli, row):
    ws.append(row)
    (found,) = cli("export")["entities" if row["op"] == "create" else "relations"]
    assert found["properties"] == {"x": 1}


@pytest.mark.parametrize("text", ["# note\r{0}\r{1}\r", "[{0}, 7, {1}]\n", "{0}\r{{broken\r{1}"])
def test_records_that_share_a_line_with_something_else_are_read(ws, cli, text):
    ws.log.write_bytes(text.format(*(json.dumps({"id": name, "type": "Tag"}) for name in "ab")).encode())
    assert [entity["id"] for entity in cli("list")] == ["a", "b"]
