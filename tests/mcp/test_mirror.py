"""A memory file and its store, while other programs change the file and ours crash."""

import json
import os
import random
import shutil

import pytest

from ontobus.bus.api.opening import open_session
from ontobus.mcp.memory_file import memory_lines
from ontobus.mcp.mirror import Mirror
from ontobus.mcp.service import Service, Setup
from ontobus.support.locks import FileLock
from ontobus.support.workspace import Workspace
from tests.helpers import SAMPLES
from tests.mcp.wire import entity, relation

ADA, BOB, KNOWS = entity("Ada", "person", "café", "b"), entity("Bob"), relation("Ada", "knows", "Bob")


def lines(*items):
    rows = ({"type": "entity" if "name" in item else "relation", **item} for item in items)
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


class Mirrored:
    def __init__(self, path):
        self.file, self.warnings = path, []
        self.mirror = Mirror(path, self.warnings.append)
        self.session = open_session(None, self.mirror.workspace)
        self.write = self.session.memory_write

    def items(self):
        self.mirror.merge(self.session)
        graph = self.session.memory_read()
        return graph["entities"] + graph["relations"]

    def edit(self, *items):
        self.file.write_text(lines(*items))
        return self.items()

    def saved(self):
        self.mirror.save(self.session)
        return self.file.read_bytes()

    def saved_items(self):
        rows = map(json.loads, self.saved().splitlines())
        return [{name: value for name, value in row.items() if name != "type"} for row in rows]


@pytest.fixture
def memory(tmp_path):
    mirrored = Mirrored(tmp_path / "memory.jsonl")
    yield mirrored
    mirrored.session.close()


CLEAN = lines(ADA, BOB, KNOWS)
FORMS = {
    "bom and crlf": ("\ufeff" + CLEAN + "\n\n").replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "glued": CLEAN.replace("\n", "").encode(),
    "a saved result": json.dumps({"entities": [ADA, BOB], "relations": [KNOWS]}, indent=2).encode(),
    "a list": json.dumps([ADA, BOB, KNOWS], indent=2).encode(),
    "repeats": lines(entity("Ada", "person", "café"), BOB, ADA, KNOWS, KNOWS).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_is_read_however_it_was_saved_and_rewritten_only_for_a_change(memory, form):
    memory.file.write_bytes(FORMS[form])
    assert memory.items() == [ADA, BOB, KNOWS]
    assert memory.saved() == FORMS[form]
    memory.write("create_entities", [entity("Cy")])
    assert memory.saved_items() == [ADA, BOB, entity("Cy"), KNOWS]
    assert not memory.warnings


@pytest.mark.parametrize("sample", ["mcp-memory.jsonl", "mcp-memory-no-type-key.jsonl"])
def test_keys_that_other_servers_added_survive(memory, sample):
    shutil.copy(SAMPLES / "graphs" / sample, memory.file)
    before = [json.loads(line) for line in memory.file.read_text().splitlines()]
    assert len(memory.items()) == 3
    memory.write("add_observations", [{"entityName": "Orchard Survey", "contents": ["yearly"]}])
    before[1]["observations"] = ["yearly"]
    assert memory.saved_items() == [{name: row[name] for name in row if name != "type"} for row in before]


def test_lines_that_cannot_be_loaded_are_kept_and_named(memory):
    token = "ghp_" + "a1" * 18
    odd = [b"# a remark", b'{"type":"entity","name":"torn', b"\xff\xfe junk", b'{"type":"tag","name":"x"}']
    odd += (
        lines(entity(token, "note"), entity("", "note"), entity("Ada", "ship"), entity("N", None))
        .encode()
        .split(b"\n")
    )
    memory.file.write_bytes(b"\n".join([lines(ADA).encode(), *odd, lines(BOB).encode()]))
    assert memory.items() == [ADA, BOB]
    assert [warning.split(":")[1].split()[0] for warning in memory.warnings] == list("3456789")
    for name in ("Cy", "Di"):
        memory.write("create_entities", [entity(name)])
        assert memory.saved().splitlines()[-len(odd) :] == odd
    assert len(memory.saved().splitlines()) == 4 + len(odd)
    assert token not in str(memory.warnings) + memory.mirror.workspace.log.read_text()


def test_white_space_around_a_type_is_dropped_in_a_load_an_edit_and_a_call(memory):
    ada, cy = entity("Ada", "person "), entity("Cy", "\u00a0person\n")
    assert memory.edit(ada, entity("Any", " * ")) == [entity("Ada")]
    assert memory.edit(ada, cy) == [entity("Ada"), entity("Cy")]
    assert memory.write("create_entities", [entity("Bob", " person")]) == [BOB]
    assert memory.saved_items() == [entity("Ada"), entity("Cy"), BOB]


def test_both_sides_changes_are_merged(memory):
    old, link = entity("Old"), relation("Bob", "likes", "Ada")
    memory.edit(ADA, BOB, old, entity("Mine to delete"), KNOWS, link)
    memory.write("add_observations", [{"entityName": "Ada", "contents": ["ours"]}])
    memory.write("delete_observations", [{"entityName": "Ada", "observations": ["b"]}])
    memory.write("delete_entities", ["Mine to delete"])
    memory.write("create_entities", [entity("Ours")])
    theirs = [
        entity("Ada", "person", "tea", "b"),
        entity("Bob", "robot"),
        entity("Mine to delete"),
        entity("Theirs"),
    ]
    memory.file.write_text(lines(*theirs, KNOWS))
    merged = [
        entity("Ada", "person", "tea", "ours"),
        entity("Ours"),
        entity("Bob", "robot"),
        entity("Theirs"),
        KNOWS,
    ]
    assert memory.saved_items() == merged == memory.items()


def test_an_entity_deleted_there_but_changed_here_stays(memory):
    memory.edit(ADA, BOB)
    memory.write("add_observations", [{"entityName": "Bob", "contents": ["new"]}])
    assert memory.edit(entity("Cy")) == [entity("Bob", "person", "new"), entity("Cy")]


def test_a_relation_outlives_the_deleted_line_of_its_end(memory):
    memory.edit(ADA, BOB, KNOWS)
    assert memory.edit(ADA, KNOWS) == [ADA, KNOWS]


def test_a_file_cut_short_or_gone_deletes_nothing(memory):
    memory.edit(ADA, BOB, KNOWS)
    memory.saved()
    memory.file.unlink()
    assert memory.saved_items() == [ADA, BOB, KNOWS]
    assert "To start afresh" in memory.warnings[0]
    assert memory.file.stat().st_mode & 0o777 == 0o600
    os.truncate(memory.file, 90)
    assert memory.items() == [ADA, BOB, KNOWS]
    assert len(memory.saved().splitlines()) == 4


@pytest.mark.parametrize("rest", [b"", b"\n", b"\xef\xbb\xbf\r\n", b"\xff\xfe\r\0\n\0", b"\0" * 200])
def test_an_emptied_file_is_written_again(memory, rest):
    memory.edit(ADA, BOB, KNOWS)
    memory.write("create_entities", [entity("Cy")])
    whole = memory.saved()
    for _ in range(2):
        memory.file.write_bytes(rest)
        assert memory.items() == [ADA, BOB, entity("Cy"), KNOWS]
        assert memory.saved() == whole
    assert ["is empty. To start afresh" in warning for warning in memory.warnings] == [True, True]
    memory.write("delete_entities", ["Ada", "Bob", "Cy"])
    assert (memory.saved(), memory.items()) == (b"", [])


def test_a_file_that_says_it_has_no_entities_is_obeyed(memory):
    memory.edit(ADA)
    memory.file.write_text("[]")
    assert memory.items() == []


@pytest.mark.parametrize("part", ["", "memory"])
def test_a_deleted_store_is_loaded_again_from_the_file(memory, part):
    memory.edit(ADA, BOB, KNOWS)
    shutil.rmtree(memory.mirror.workspace.root / part)
    assert memory.saved_items() == [ADA, BOB, KNOWS] == memory.items()


@pytest.mark.parametrize("renamed", [False, True])
def test_a_crash_during_a_save_then_an_edit(memory, monkeypatch, renamed):
    memory.edit(ADA)
    memory.write("create_entities", [BOB, entity("Brief")])
    replace = os.replace

    def crash(source, target):
        if target != memory.file or renamed:
            replace(source, target)
        if target == memory.file:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", crash)
        memory.saved()
    memory.write("delete_entities", ["Brief"])
    memory.file.write_text(memory.file.read_text() + "\n" + lines(entity("Cy")))
    assert memory.saved_items() == [ADA, BOB, entity("Cy")]


def test_an_edit_made_during_a_save_is_not_overwritten(memory, monkeypatch):
    memory.edit(ADA)
    memory.write("create_entities", [BOB])
    read = memory.session.memory_read

    def edit_meanwhile():
        monkeypatch.undo()
        memory.file.write_text(lines(ADA, entity("Cy")))
        return read()

    monkeypatch.setattr(memory.session, "memory_read", edit_meanwhile)
    assert memory.saved_items() == [ADA, BOB, entity("Cy")]


def test_the_file_keeps_its_mode_and_the_store_is_private(memory):
    memory.edit(ADA)
    memory.file.chmod(0o640)
    memory.write("create_entities", [BOB])
    memory.saved()
    assert memory.file.stat().st_mode & 0o777 == 0o640
    assert memory.mirror.workspace.root.stat().st_mode & 0o777 == 0o700


def test_no_built_in_type_changes_what_is_stored(memory):
    memory.items()
    entities = [entity(name, name) for name in memory.session.schema()["types"]]
    assert memory.write("create_entities", entities) == entities == memory.items()


def test_a_read_only_server_never_writes_the_file(memory, tmp_path):
    memory.edit(ADA)
    memory.write("create_entities", [BOB])
    service = Service(Setup(Workspace(tmp_path), None, memory.mirror, None, True), pytest.fail)
    service.start()
    assert list(service.tools) == ["read_graph", "search_nodes", "open_nodes"]
    assert service.call("read_graph", {}).data["entities"] == [ADA, BOB]
    service.close()
    assert memory.file.read_text() == lines(ADA)


def test_exported_lines_are_the_files(memory):
    memory.edit(ADA, BOB, KNOWS)
    memory.write("create_entities", [entity("half \ud83d")])
    exported = list(memory_lines(memory.session))
    assert all(line.isascii() for line in exported)
    assert list(map(json.loads, exported)) == list(map(json.loads, memory.saved().splitlines()))
    assert entity("half \ud83d") in memory.saved_items()


def test_a_secret_hides_one_observation_and_goes_with_its_entity(memory):
    token = "ghp_" + "a1" * 18
    assert memory.edit(entity("Ada", "person", "a", token, 7), BOB) == [entity("Ada", "person", "a"), BOB]
    assert len(memory.warnings) == 1
    for fact in "bc":
        memory.write("add_observations", [{"entityName": "Ada", "contents": [fact]}])
        memory.saved()
    assert memory.saved_items() == [entity("Ada", "person", "a", "b", "c", token, 7), BOB]
    assert token not in str(memory.warnings) + memory.mirror.workspace.log.read_text()
    memory.write("delete_entities", ["Ada"])
    assert memory.saved_items() == [BOB]


@pytest.mark.parametrize("odd", [entity(""), entity("Ada", "ship"), entity("ghp_" + "a1" * 18)])
def test_a_line_that_the_memory_server_wrote_does_not_undo_its_deletions(memory, odd):
    memory.edit(ADA, BOB, KNOWS)
    assert memory.edit(ADA, odd) == [ADA]
    assert "removed 1 of the entities" in memory.warnings[0]
    memory.write("create_entities", [entity("Cy")])
    assert memory.saved_items() == [ADA, entity("Cy"), odd]


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        (json.dumps({"entities": [ADA, BOB, entity("")]}, indent=2), b'{"name":"","entityType":"person"'),
        (lines(BOB) + "\n" + json.dumps(ADA, ensure_ascii=False) + '{"name": "torn\n', b'{"name": "torn'),
        (lines(ADA, BOB, entity("Ada", "ship")) + "\n# a remark", b"# a remark"),
    ],
)
def test_no_kept_line_brings_a_deleted_entity_back(memory, content, kept):
    memory.file.write_text(content)
    assert ADA in memory.items()
    memory.write("delete_entities", ["Ada"])
    first, second = memory.saved().splitlines()
    assert json.loads(first)["name"] == "Bob"
    assert second.startswith(kept)


def test_relations_changed_here_survive_the_removal_of_their_end_there(memory):
    memory.edit(ADA, BOB, KNOWS)
    new = relation("Ada", "likes", "Bob")
    memory.write("delete_relations", [KNOWS])
    memory.write("create_relations", [new])
    assert memory.edit(ADA, KNOWS) == [ADA, new]


@pytest.mark.parametrize("is_first_load", [True, False])
def test_a_crash_during_a_merge_then_an_edit(memory, monkeypatch, is_first_load):
    if not is_first_load:
        memory.edit(ADA)
    commit = memory.session.commit_all

    def crash(*arguments, **options):
        commit(*arguments, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(memory.session, "commit_all", crash)
        memory.edit(ADA, BOB, KNOWS)
    assert memory.edit(ADA, entity("Cy")) == [ADA, entity("Cy")] == memory.saved_items()


def test_a_server_starts_while_another_holds_the_file(memory, tmp_path, monkeypatch):
    memory.edit(ADA)
    assert not memory.mirror.is_behind()
    monkeypatch.setenv("ONTOBUS_LOCK_TIMEOUT", "0")
    with FileLock(memory.mirror.workspace.root / "mirror/lock"):
        service = Service(Setup(Workspace(tmp_path), None, memory.mirror, None, False), pytest.fail)
        assert service.call("read_graph", {}).data["entities"] == [ADA]
        service.close()


@pytest.mark.parametrize("seed", range(3))
def test_taking_turns_with_another_program_loses_and_revives_nothing(memory, seed):
    rng, expected = random.Random(seed), {}
    for turn in range(60):
        name, is_ours = rng.choice("abcde"), rng.random() < 0.6
        if name not in expected:
            expected[name] = entity(name, rng.choice("xy"))
            write = "create_entities", [expected[name]]
        elif rng.random() < 0.3:
            del expected[name]
            write = "delete_entities", [name]
        else:
            expected[name]["observations"].append(str(turn))
            write = "add_observations", [{"entityName": name, "contents": [str(turn)]}]
        if is_ours:
            memory.items()
            memory.write(*write)
            assert {item["name"]: item for item in memory.saved_items()} == expected
        else:
            memory.file.write_text(lines(*expected.values()) or "[]")
    assert {item["name"]: item for item in memory.items()} == expected


@pytest.mark.parametrize(
    "names", [("Cafe\u0301", "Caf\u00e9"), ("2031-05-04T10:00Z", "2031-05-04T12:00+02:00")]
)
def test_names_that_a_filter_takes_for_equal_stay_two_entities(memory, names):
    first, second = (entity(name, "note", f"fact {place}") for place, name in enumerate(names))
    memory.edit(first)
    assert memory.edit(first, second) == [first, second]
    memory.session.memory_write("delete_entities", list(names))
    assert memory.session.memory_write("create_entities", [first, second]) == [first, second]
    assert memory.saved_items() == [first, second]
