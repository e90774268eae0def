"""A byte that isn't Unicode is harmless in a comment, and refused where it would change a meaning."""

import json

import pytest

from ontobus.contracts.reader import parse_skill_file
from ontobus.graph.log.encoding import stored_text
from ontobus.support.errors import InvalidInput
from ontobus.support.files import read_text
from ontobus.support.yamltext import parse_yaml

COMMENT = "# geprüft\n".encode("cp1252")
DENY = 'deny: {"*": [Vergütung]}\n'
PLAN = '- op: create\n  type: Note\n  properties: {content: "%s"}\n'


def warned(result):
    return [(found["path"], found["line"]) for found in result["findings"] if found["rule"] == "not-utf8"]


def test_a_stray_byte_in_a_comment_of_the_policy_leaves_deny_on(ws):
    ws.skill("pay", reads=["Vergütung", "Note"])
    ws.write("ontobus.yaml", DENY.encode() + COMMENT)
    assert "the policy denies it" in ws.run("--as", "pay", "list", "--type", "Vergütung", code=3).stderr
    assert ws.json("--as", "pay", "list", "--type", "Note") == []
    for command in ("check", "doctor"):
        assert warned(ws.json(command, "--json", code=None)) == [("ontobus.yaml", 2)]


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("ontobus.yaml", DENY, 3),
        ("ontobus.lock", '{"version": 1, "skills": [{"name": "ü", "path": "a", "contract": {}}]}', 3),
        ("memory/ontology/schema.yaml", "types: {Café: {}}", 4),
    ],
)
def test_settings_with_a_stray_byte_in_a_key_or_value_fail_closed(ws, file, text, code):
    ws.write(file, COMMENT + text.encode("cp1252"))
    error = ws.run("create", "--type", "Note", code=code).stderr
    assert f"{file}:2" in error and "save it as UTF-8" in error


# The second byte of 表 is a backslash.
@pytest.mark.parametrize("word", ["会議", "表", "表示"])
@pytest.mark.parametrize("form", [PLAN, '[{"op": "create",\n"type": "Note",\n"properties": {"a": "%s"}}]'])
def test_a_shift_jis_plan_is_refused(ws, form, word):
    ws.write("plan", (form % word).encode("shift_jis"))
    error = ws.run("plan", "plan", code=2).stderr
    assert "plan:3" in error and "save it as UTF-8" in error
    assert ws.json("list") == []


def test_a_plan_with_a_stray_byte_in_a_comment_is_applied(ws):
    ws.write("plan", COMMENT + (PLAN % "Zoë").encode())
    assert "plan:1: this line is not UTF-8" in ws.run("plan", "plan").stderr
    assert ws.json("list")[0]["properties"] == {"content": "Zoë"}


def test_an_argument_that_is_not_utf8_is_refused(ws):
    assert "not UTF-8" in ws.run("create", "--type", "H\udcf4te", code=2).stderr


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# \udce9\na: 'b # \udce9'", 2),
        ("a: |  # \udce9\n  b\n  # \udce9", 1),
        ("a: >\n  b\n  c\udce9", 3),
        ("a\udce4: 1\na\udcf6: 2", 1),
    ],
)
def test_only_a_real_comment_may_hold_a_stray_byte(text, line):
    with pytest.raises(InvalidInput, match="save it as UTF-8") as caught:
        parse_yaml(text, path="file", limit=100)
    assert caught.value.line == line


def test_damaged_utf16_is_refused_with_its_line(ws):
    with pytest.raises(InvalidInput, match=r"file:2\n.*save it as UTF-8"):
        read_text(ws.write("file", "a: 1\n".encode("utf-16") + b"\n"), limit=100, shown="file")


@pytest.mark.parametrize(
    ("frontmatter", "rule", "line"),
    [
        ("name: pêche", "invalid-frontmatter", 2),
        ("description: é\nontology:\n  reads: [Café]", "invalid-contract", 4),
        ("metadata:\n  ontology: |\n    reads: [Café]", "invalid-contract", 4),
        ("metadata:\n  ontology.reads: Café", "invalid-contract", 3),
        ("x: &x [Café]\nontology: {reads: *x}", "invalid-contract", 2),
    ],
)
def test_a_stray_byte_in_a_name_or_contract_breaks_the_skill(frontmatter, rule, line):
    file = parse_skill_file(f"---\n{frontmatter}\n---\n".encode("cp1252"), "SKILL.md", "a")
    assert (file.name, file.contract, file.fault.rule, file.fault.line) == ("a", None, rule, line)
    assert "save it as UTF-8" in file.fault.message


@pytest.mark.parametrize(
    "content",
    [
        "---\ndescription: é\nontology:\n  reads: [Tree]  # é\n---\né".encode("cp1252"),
        "---\ndescription: \ufffd\nontology: {reads: [Tree]}\n---\n".encode("utf-16") + b"\n",
    ],
)
def test_a_stray_byte_elsewhere_in_a_skill_is_a_warning(content):
    file = parse_skill_file(content, "SKILL.md", "a")
    assert (file.description, file.contract.reads) == ("\ufffd", ("Tree",))
    assert [finding.rule for finding in file.findings] == ["not-utf8"]


def test_edits_keep_a_comments_stray_bytes(ws):
    ws.write("skills/old/SKILL.md", "---\nname: old\n---\n")
    policy = ws.write("ontobus.yaml", COMMENT + DENY.encode() + b"observe: [old]\n")
    schema = ws.schema(COMMENT + "types: {Café: {}}\n".encode())
    ws.run("--as", "old", "create", "--type", "Café")
    ws.run("suggest", "old", "--write")
    ws.run("schema-append", "--data", {"types": {"Hive": {}}})
    assert policy.read_bytes().startswith(COMMENT + DENY.encode()) and b"contracts" in policy.read_bytes()
    assert schema.read_bytes().startswith(COMMENT + "types: {Café: {}, Hive".encode())


def test_a_lone_surrogate_crashes_no_output(ws):
    ws.write("skills/p\udceache/SKILL.md", b"---\ndescription: \xe9\nontology: {reads: [Note]}\n---\n")
    ws.append({"op": "create", "entity": {"id": "\ud800", "type": "N\udce9", "properties": {"a": "\udce9"}}})
    for command in ("scan", "check", "map", "audit", "status", "doctor", "validate"):
        ws.run(command, code=None)
        json.loads(ws.run(command, "--json", code=None).stdout)
    for words in (["list"], ["export"], ["approve"], ["report", "--out", "report.html"]):
        ws.run(*words)
    assert "<html" in (ws.root / "report.html").read_text("utf-8")


def test_each_line_of_a_projects_memory_keeps_its_own_encoding():
    assert stored_text("Zoë’s\n".encode("cp1252") + "Zoë\n".encode()) == "Zoë’s\nZoë\n"
