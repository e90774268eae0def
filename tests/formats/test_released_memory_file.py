"""A memory file and its store, as a server of 0.1.0 left them when it was killed with writes unsaved.

Never edit 0.1.0-memory-file/, or what is expected of it, to make a test pass.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from ontobus.mcp.mirror import Mirror
from ontobus.mcp.service import Service, Setup
from ontobus.support.workspace import Workspace
from tests.mcp.wire import entity, relation

ENTITIES = [
    entity("Ada", "person", "paints", "rows"),
    entity("Zoë", "Task", "東京", "unsaved"),
    entity("Bob", "robot", "new"),
    entity("Cy"),
]
RELATIONS = [relation("Ada", "misses", "Nobody"), relation("Cy", "built", "Bob")]


@pytest.fixture
def file(tmp_path):
    shutil.copytree(Path(__file__).with_name("0.1.0-memory-file"), tmp_path, dirs_exist_ok=True)
    return tmp_path / "memory.jsonl"


def served(file, tool="read_graph", **arguments):
    warnings = []
    setup = Setup(Workspace(file.parent), None, Mirror(file, warnings.append), None, False)
    with closing(Service(setup, warnings.append)) as service:
        service.start()
        return service.call(tool, arguments).data


@pytest.mark.parametrize("is_emptied", [False, True])
def test_it_opens_whole_and_its_unsaved_writes_reach_the_file(file, is_emptied):
    if is_emptied:
        file.write_bytes(b"")
    assert served(file) == {"entities": ENTITIES, "relations": RELATIONS}
    *lines, remark = file.read_text(encoding="utf-8").splitlines()
    rows = [{"type": "entity", **one} for one in ENTITIES] + [
        {"type": "relation", **one} for one in RELATIONS
    ]
    rows[0]["createdAt"] = "2025"
    assert (list(map(json.loads, lines)), remark) == (rows, "# a remark")


def test_its_observations_can_be_added_to_and_deleted(file):
    served(file, "add_observations", observations=[{"entityName": "Ada", "contents": ["rows", "sings"]}])
    served(file, "delete_observations", deletions=[{"entityName": "Ada", "observations": ["paints"]}])
    assert served(file)["entities"] == [entity("Ada", "person", "rows", "sings"), *ENTITIES[1:]]
