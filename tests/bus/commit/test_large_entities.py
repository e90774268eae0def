import json

import pytest

import ontobus
from tests.helpers import Folder, plain_replay

PART = "x" * 1_600_000
AT = "2026-03-04T10:00:00+00:00"


@pytest.fixture
def large(ws):
    """An entity that another program, or 0.1.0, has grown past the limit."""
    entity = {"id": "big", "type": "Doc", "properties": {"small": 1}, "created": AT, "updated": AT}
    ws.append({"op": "create", "entity": entity, "timestamp": AT})
    ws.append(
        *({"op": "update", "id": "big", "properties": {name: PART}, "timestamp": AT} for name in "abcd")
    )
    return ws.json("get", "--id", "big")


def test_the_update_that_passes_the_limit_is_refused(ws):
    with ws.connect() as graph:
        graph.create("Doc", {"a": PART}, id="big")
        graph.update("big", {"b": PART})
        with pytest.raises(ontobus.InvalidInput, match="entity size limit of 4 MiB"):
            graph.update("big", {"c": PART})
        assert list(graph.get("big").properties) == ["a", "b"]


def test_one_that_is_too_large_shrinks_step_by_step_and_does_not_grow(ws, large):
    with ws.connect() as graph:
        with pytest.raises(ontobus.InvalidInput, match="entity size limit"):
            graph.update("big", {"e": 1})
        graph.update("big", {"small": 2})
        graph.update("big", unset=["a"])
        assert graph.get("big").properties == {"small": 2, "b": PART, "c": PART, "d": PART}
    assert plain_replay(ws.log.read_text())[0] == ws.json("list")
    ws.run("doctor")


@pytest.mark.parametrize("form", ["json", "ontology"])
def test_one_that_is_too_large_exports_and_imports(ws, large, tmp_path_factory, form):
    other = Folder(tmp_path_factory.mktemp("other"))
    other.run("import", "-", stdin=ws.run("export", "--format", form).stdout)
    assert other.json("list") == [large]


def test_a_line_of_an_older_export_that_is_too_large_imports(large, tmp_path_factory):
    other = Folder(tmp_path_factory.mktemp("other"))
    other.run("import", "-", stdin=json.dumps({"op": "create", "entity": large}))
    assert other.json("list") == [large]
