import json
import subprocess
import sys

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus.graph.schema import STARTER_SCHEMA, load_schema, models, schema_from_text
from ontobus.graph.schema.export import describe, json_schema
from ontobus.support.files import is_settled
from ontobus.support.workspace import Workspace
from tests.graph.schema.memory import Graph, entity, link
from tests.helpers import SAMPLES, wait_until

EXPECTED = json.loads((SAMPLES / "schemas/expected.json").read_text())
WITH_FINDINGS = {
    "cardinality-misspelt.yaml": "unknown-cardinality",
    "constraints-prose.yaml": "unenforced-rule",
}


def accepts(graph, type, properties):
    broken = graph.violations(entity("x", type, **properties)) or graph.schema.forbidden(type, properties)
    return not broken


def findings(text):
    return [(found.rule, found.line) for found in schema_from_text(text, "s").findings]


@pytest.mark.parametrize("name", EXPECTED)
def test_samples(name):
    graph = Graph(schema=(SAMPLES / "schemas" / name).read_text())
    accept, refuse = EXPECTED[name]["accept"], EXPECTED[name]["refuse"]
    assert accepts(graph, **accept) and not accepts(graph, **refuse)
    assert [found.rule for found in graph.schema.findings] == (
        [WITH_FINDINGS[name]] if name in WITH_FINDINGS else []
    )
    exported = json_schema(graph.schema, accept["type"])
    jsonschema.validate(accept["properties"], exported)
    is_a_rule = accept["type"] == "Event"
    assert jsonschema.Draft202012Validator(exported).is_valid(refuse["properties"]) == is_a_rule


@pytest.mark.parametrize(
    ("declared", "good", "bad"),
    [
        ("integer", 2.0, True),
        ("number", 1.5, "1.5"),
        ("bool", False, 0),
        ("date", "2030-02-28", "2030-02-30"),
        ("datetime", "2030-02-28", "Friday"),
        ("url", "https://example.com/a", "example.com"),
        ("list[int]", [1], [1, "2"]),
        ("[string]", ["a"], "a"),
        ("enum(1, 2)", 2, True),
        ("enum(a|b)[]", ["a", "b"], ["c"]),
        ("[yes, no]", "no", False),
        ("{type: [string, 'null']}", "a", 1),
        ("{type: string, format: email}", "a@example.com", "a"),
        ("{type: array, items: {type: integer, maximum: 3}, maxItems: 2}", [3, 3], [4]),
        ("{type: array, minItems: 1}", [0], []),
        ("{maxLength: 2}", "ab", "abc"),
        ("{pattern: '^[A-Z]+$'}", "AB", "AB\n"),
        ("{pattern: '^(a+)+$'}", "aaa", "a" * 100_000 + "!"),
        ("{pattern: 'a*a*a*a*b'}", "xab", "a" * 100_000),
        ("{pattern: '^.$'}", "é", "\ud800\ud800"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_value_types(declared, good, bad):
    graph = Graph(schema=f"Hive:\n  properties:\n    x: {declared}")
    assert not graph.schema.findings
    assert accepts(graph, "Hive", {"x": good}) and accepts(graph, "Hive", {"x": None})
    assert not accepts(graph, "Hive", {"x": bad})


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Hive:\n  properties: {x: {pattern: '('}}", "invalid-pattern"),
        ("Hive:\n  properties: {x: colour}", "unknown-value-type"),
        ("Hive:\n  properties: {x: {type: date, default: now}}", "invalid-default"),
        ("types:\n  Hive: {requried: [x]}", "unknown-key"),
        ("Hive:\n  unique: [[x, y]]", "unenforced-rule"),
        ("Hive:\n  validate: size >= big\n  size_enum: [small, big]", "unenforced-rule"),
        ("constraints:\n- {relation: blocks, rule: be kind}", "unenforced-rule"),
        ("Hive: {required: [x]}\nhive: {required: [y]}", "duplicate-definition"),
        ("constraints:\n- {type: Evnet, rule: end exists}", "unknown-name"),
        ("constraints:\n- {type: Ｅｖｅｎｔ, rule: end exists}", "unknown-name"),
    ],
)
def test_what_is_not_enforced_is_reported(text, rule):
    assert findings(text) == [(rule, 2)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("just words", 1),
        ("- a", 1),
        ("#\nextends: bultin", 2),
        ("types:\n  Hive:\n    required: {a: 1}", 3),
        ("types:\n  Hive:\n    state_enum: busy", 3),
        ("relations:\n  r:\n    acyclic: perhaps", 3),
        *(
            ((SAMPLES / f"schemas/invalid/{name}.yaml").read_text(), line)
            for name, line in [("collapsed-indent", 4), ("markdown-fenced-yaml", 2), ("markdown-tables", 3)]
        ),
    ],
)
def test_an_unreadable_schema_says_where_and_leaves_the_builtins(text, line):
    schema = schema_from_text(text, "s.yaml")
    assert (schema.error.path, schema.error.line, schema.error.exit_code) == ("s.yaml", line, 4)
    assert schema.refs("task")["assignee"] == ("Person",)


def test_what_outlives_a_redefinition():
    schema = schema_from_text("types: {credential: {}, Task: {}}\nrelations: {blocks: {acyclic: true}}", "s")
    assert schema.forbidden("CREDENTIAL", {"a": [{"apiKey": 1}], "secret_ref": "r"}) == "api_key"
    assert schema.forbidden("Credential", {"secret_ref": "password"}) is None
    assert schema.implied_relations == {"blocks": (("Task", "blockers"),)}
    assert "Task" not in schema.ref_properties()
    assert not schema_from_text("Task: {properties: {blockers: text}}", "s").implied_relations


def test_defaults():
    schema = schema_from_text("Hive: {properties: {tags: {default: []}}}", "s")
    assert schema.with_defaults("commitment", {}) == {"status": "pending"}
    assert schema.with_defaults("Commitment", {"status": "tracked"}) == {"status": "tracked"}
    schema.with_defaults("Hive", {})["tags"].append("changed")
    assert schema.with_defaults("Hive", {}) == {"tags": []}


def test_the_starter_and_the_example_in_it_are_sound():
    assert yaml.safe_load(STARTER_SCHEMA) == {"extends": "builtin"}
    example = STARTER_SCHEMA.split("#\n")[1].split("\n\n")[0].replace("# ", "")
    schema = schema_from_text(example, "s")
    assert "Invoice" in schema.type_names and not schema.findings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_files_as_people_save_them(ws, encoding):
    ws.schema("\r\ntypes:\r\n  Café: {required: [x]}".encode(encoding))
    assert "Café" in load_schema(Workspace(ws.root)).type_names


def test_a_schema_that_cannot_be_opened_is_an_error(ws):
    workspace = Workspace(ws.root)
    assert load_schema(workspace).error is None
    workspace.schema.symlink_to("nowhere")
    assert "No such file" in str(load_schema(workspace).error)


def test_a_warm_load_is_light_and_notices_an_edit(ws):
    file = ws.schema("Hive: {validate: x > 1}")
    wait_until(lambda: is_settled(file.stat()))
    load_schema(Workspace(ws.root))
    program = """import sys
from ontobus.graph.schema import load_schema
from ontobus.support.workspace import Workspace
assert load_schema(Workspace.find(sys.argv[1])).entity_type("Hive").rules
assert not {"yaml", "pydantic", "pydantic_core", "difflib", "inspect"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", program, ws.root], check=True)
    ws.schema("Barn: {validate: x > 1}")
    assert "Barn" in load_schema(Workspace(ws.root)).type_names


atoms = st.sampled_from(
    [
        None,
        True,
        0,
        2.5,
        "",
        "x",
        "Hive",
        "ref(Hive)[]",
        "date",
        "enum()",
        "list",
        "(",
        "x > 1",
        "acyclic",
        "N:1",
    ]
)
values = st.recursive(
    atoms, lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"x": inner}), max_leaves=3
)


def parts(model, **inner):
    keys = st.sampled_from([*models.keys_of(model), "x_enum", "other"])
    odd = st.dictionaries(keys, values, max_size=2)
    return st.builds(lambda usual, odd: {**usual, **odd}, st.fixed_dictionaries(inner), odd)


properties = st.fixed_dictionaries({"x": parts(models.PropertyModel) | values})


@settings(max_examples=400)
@given(
    st.fixed_dictionaries({"Hive": parts(models.TypeModel, properties=properties)})
    | st.fixed_dictionaries({"relations": st.fixed_dictionaries({"x": parts(models.RelationModel)})})
    | st.fixed_dictionaries({"constraints": st.lists(parts(models.ConstraintModel, rule=atoms), max_size=2)})
    | parts(models.SchemaModel),
    values,
)
def test_any_file_gives_a_working_schema_or_an_error_with_a_line(data, value):
    text = yaml.safe_dump(data)
    if error := schema_from_text(text, "s").error:
        assert 1 <= error.line <= text.count("\n")
        return
    graph = Graph(schema=text)
    found = graph.violations(entity("h", "Hive", x=value), link("h", "x", "h", x=value))
    assert all(item.about in ("h", ("h", "x", "h")) for item in found)
    json.dumps([describe(graph.schema), json_schema(graph.schema)], allow_nan=False)


def test_a_key_of_the_wrong_kind_is_unenforced_and_the_rest_holds():
    text = """\
types:
  Offer:
    properties:
      start: {type: date, minimum: 2020-01-01}
      range: {min: number, max: number}
"""
    assert findings(text) == [("unenforced-rule", 4), ("unenforced-rule", 5), ("unenforced-rule", 5)]
    graph = Graph(schema=text)
    assert accepts(graph, "Offer", {"start": "2019-01-01", "range": {"min": 1}})
    assert not accepts(graph, "Offer", {"start": "soon"})
