import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus.graph.schema.append import append_schema
from ontobus.support.errors import SchemaViolation
from ontobus.support.workspace import Workspace
from ontobus.support.yamledit import edited_yaml
from tests.helpers import SAMPLES

COMMENTED = """\
# Our apiary
types:
    # Boxes
    Hive:   # the main type
        required: [label]   # painted on
        state_enum:
        - 'busy'  # in summer
        - dormant
# The end
"""


def test_comments_and_layout_are_kept(ws):
    file = ws.schema(COMMENTED.replace("\n", "\r\n"))
    hive = {"required": ["label", "site"], "state_enum": ["no"], "properties": {"site": "string?"}}
    merged = append_schema(Workspace(ws.root), {"types": {"Hive": hive, "Barn": {}}})
    assert merged.data["types"]["Hive"]["required"] == ["label", "site"]
    assert merged.data["types"]["Hive"]["state_enum"] == ["busy", "dormant", "no"]
    assert yaml.safe_load(file.read_text()) == merged.data
    lost = set(COMMENTED.splitlines()) - set(file.read_bytes().decode().split("\r\n"))
    assert lost == {"        required: [label]   # painted on"} and "# painted on" in file.read_text()


@pytest.mark.parametrize("name", json.loads((SAMPLES / "schemas/expected.json").read_text()))
def test_each_sample_only_gains_lines(name):
    text = (SAMPLES / "schemas" / name).read_text()
    assert edited_yaml(text, {**yaml.safe_load(text), "version": 2}, path="s") == f"{text}version: 2\n"


def test_a_change_does_not_travel_through_an_alias():
    text = "a: &base {required: [x]}\nb: *base\nc: {<<: *base}  # merged\n"
    for key in "abc":
        wanted = {**yaml.safe_load(text), key: {"required": ["x", "y"]}}
        result = edited_yaml(text, wanted, path="s")
        assert yaml.safe_load(result) == wanted and "# merged" in result


texts = st.sampled_from(
    ["no", "on", "1:30", "007", "1e3", "2030-01-01", "a?", "", "<<", "a: b", "é", "#", "a\nb"]
)
values = st.recursive(
    texts | st.sampled_from([None, True, 1, 2.5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
documents = st.dictionaries(st.sampled_from("abc"), values, min_size=1)


@settings(max_examples=150)
@given(documents, documents, st.booleans())
def test_any_edit_reads_back_as_wanted_under_yaml_1_1(before, wanted, flow):
    first = json.dumps(before) if flow else edited_yaml("", before, path="s")
    result = edited_yaml(f"# kept\n{first}", wanted, path="s")
    assert yaml.safe_load(result) == wanted and result.startswith("# kept\n")


@pytest.mark.parametrize(
    "fragment",
    [
        {"types": None},
        {"types": {"Hive": {"required": "site"}}},
        {"types": {"Barn": {"required": 7}}},
        {"types": {"hive": {}}},
        {"types": {"Barn": {"properties": {"x": {"pattern": "("}}}}},
        {"relations": {"r": {"cardinality": "some"}}},
        {"extends": "other"},
        {"note": "ghp_" + "a1" * 18},
    ],
)
def test_a_fragment_that_would_break_the_schema_changes_nothing(ws, fragment):
    file = ws.schema(COMMENTED)
    with pytest.raises(SchemaViolation):
        append_schema(Workspace(ws.root), fragment)
    assert file.read_text() == COMMENTED


def test_an_unreadable_file_is_not_written_over(ws):
    file = ws.schema("types:\n  a: [\n")
    with pytest.raises(SchemaViolation, match=r"schema\.yaml:3"):
        append_schema(Workspace(ws.root), {"types": {}})
    assert file.read_text() == "types:\n  a: [\n"


def test_appends_at_the_same_time_all_land(ws):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: append_schema(Workspace(ws.root), {"types": {f"T{n}": {}}}), range(16)))
    assert len(yaml.safe_load(Workspace(ws.root).schema.read_text())["types"]) == 16
