"""Copies of a workspace that is in use, taken file by file as backup tools take them."""

import os
import random
import shutil

import pytest

import ontobus
from tests.helpers import plain_replay


def copy_slowly(source, target, chance, between):
    """Copy the files in a random order, and call `between` after each."""
    files = sorted(path for path in source.rglob("*") if path.is_file())
    for file in chance.sample(files, len(files)):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.exists():
            shutil.copy2(file, copy)
        between()


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_taken_under_load_answers_as_its_own_log_does(ws, tmp_path_factory, seed):
    chance, copy = random.Random(seed), tmp_path_factory.mktemp("copy")
    with ws.connect() as graph:
        counters = [graph.create("Counter", {"count": 0, "note": "x" * 2000}).id for _ in range(40)]

        def work():
            # The log is copied last, so that each copy of the index is of a log that this one continues.
            for counter in chance.sample(counters, 2):
                for _ in range(chance.choice([0, 5, 150])):
                    graph.update(counter, {"count": graph.get(counter).properties["count"] + 1})

        work()
        copy_slowly(ws.log.parent / ".ontobus", copy / "memory/ontology/.ontobus", chance, work)
        shutil.copy2(ws.log, copy / "memory/ontology")

    logged = plain_replay((copy / "memory/ontology/graph.jsonl").read_text())[0]
    with ontobus.connect(workspace=copy) as restored:
        found = {entity.id: entity.properties for entity in restored.query("Counter")}
    assert found == {entity["id"]: entity["properties"] for entity in logged}


def test_an_index_that_was_copied_back_over_itself_is_built_again(ws, tmp_path_factory):
    ws.run("create", "--type", "Tag", "--props", {"name": "true"})
    backup = shutil.copytree(ws.log.parent, tmp_path_factory.mktemp("copy") / "data")
    index = backup / ".ontobus/graph.jsonl.index"
    assert b'"true"' in index.read_bytes()
    index.write_bytes(index.read_bytes().replace(b'"true"', b'"torn"'))
    shutil.copytree(backup, ws.log.parent, dirs_exist_ok=True)
    assert [tag["properties"] for tag in ws.json("list")] == [{"name": "true"}]


def test_an_index_that_stays_where_it_is_is_kept(ws):
    ws.run("create", "--type", "Tag", "--props", {"name": "a"})
    index = ws.log.parent / ".ontobus/graph.jsonl.index"
    with open(index, "rb") as first:
        ws.run("create", "--type", "Tag", "--props", {"name": "b"})
        assert len(ws.json("list")) == 2
        assert os.path.samestat(os.fstat(first.fileno()), index.stat())
