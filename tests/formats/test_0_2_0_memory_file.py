"""A memory file and its store as 0.2.0 left them: three records of version 2, the last two unsaved.

Never edit 0.2.0-memory-file/, or what is expected of it, to make a test pass.
"""

import json
import shutil
from pathlib import Path

import pytest

import ontobus
from tests.formats.test_released_memory_file import served
from tests.mcp.wire import entity, relation

TREES = [f"pear tree {number} stands in the far row of the orchard" for number in range(45)]
LISTS = [TREES, [*TREES, "saved"], [*TREES[1:], "saved"], [*TREES[1:], "saved", "unsaved"]]
ENTITIES = [entity("Ada", "person", *LISTS[-1]), entity("Zoë", "person", "東京")]
KNOWS = relation("Ada", "knows", "Zoë")


@pytest.fixture
def file(tmp_path):
    shutil.copytree(Path(__file__).with_name("0.2.0-memory-file"), tmp_path, dirs_exist_ok=True)
    return tmp_path / "memory.jsonl"


@pytest.mark.parametrize("is_emptied", [False, True])
def test_it_opens_whole_and_its_unsaved_writes_reach_the_file(file, is_emptied):
    if is_emptied:
        file.write_bytes(b"")
    assert served(file) == {"entities": ENTITIES, "relations": [KNOWS]}
    rows = [*({"type": "entity", **one} for one in ENTITIES), {"type": "relation", **KNOWS}]
    assert list(map(json.loads, file.read_bytes().splitlines())) == rows


def test_its_history_gives_whole_lists(file):
    with ontobus.connect(workspace=f"{file}.ontobus") as store:
        changes = [change for change in store.history("Ada") if change.relation is None]
    assert [change.properties["observations"] for change in changes] == LISTS


def test_its_policy_is_still_taken_for_ours_so_the_list_is_not_logged_again(file):
    served(file, "add_observations", observations=[{"entityName": "Ada", "contents": ["saved", "sings"]}])
    assert served(file)["entities"][0] == entity("Ada", "person", *LISTS[-1], "sings")
    log = Path(f"{file}.ontobus/memory/ontology/graph.jsonl")
    assert log.read_text().count(TREES[-1]) == 1
