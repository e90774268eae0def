"""Tables that 0.2.0 made must mean the same to every later release, as its files do."""

import shutil
from pathlib import Path

import pytest

from tests.formats import test_0_2_0_files as files

DUMP = Path(__file__).with_name("released") / "0.2.0.sql"

operator = files.operator
test_the_graph_with_both_sides_of_a_merged_edit = files.test_the_graph_with_both_sides_of_a_merged_edit
test_each_inbox_with_its_events_ids = files.test_each_inbox_with_its_events_ids
test_who_wrote_what_and_why = files.test_who_wrote_what_and_why
test_timers_retries_and_dead_letters = files.test_timers_retries_and_dead_letters
test_the_audit_trail_and_the_archive = files.test_the_audit_trail_and_the_archive
test_nothing_is_delivered_again = files.test_nothing_is_delivered_again_and_what_waits_comes_at_its_time


@pytest.fixture
def released(ws, postgres, monkeypatch):
    """In place of the files' fixture, with no log or archive to fall back on."""
    postgres.sql("CREATE DATABASE released")
    with postgres.connect("released") as server:
        server.execute(DUMP.read_bytes())
    logs = shutil.ignore_patterns("*.jsonl*")
    shutil.copytree(files.HERE / "0.2.0", ws.root, dirs_exist_ok=True, ignore=logs)
    monkeypatch.setenv("ONTOBUS_STORE", postgres.url("released", database="released"))
    files.set_clock(monkeypatch, files.LAST_USE)
    yield ws
    postgres.sql("DROP DATABASE released WITH (FORCE)")


def test_the_stored_indexes_and_creators_still_serve(released):
    with released.connect("operator") as graph, released.connect("coach") as coach:
        coach.update("oars", {"status": "open"})
        found = [entity.id for entity in graph.query(where={"status": "open"})]
        assert found == ["old", "reminded", "deferred", "hopeless", "failing", "waiting", "oars"]
        assert [entity.id for entity in graph.search("ROW")] == ["row", "zoe"]


def test_the_tables_go_back_to_a_file_whole(released, command, operator, monkeypatch):
    copied, verified, *_ = command("--as", "operator", "migrate", "--to", "file").out.splitlines()
    assert copied.startswith("copied 79 records") and verified.startswith("verified 79 records")
    monkeypatch.delenv("ONTOBUS_STORE")
    assert (operator("export"), files.inboxes(released)) == (files.EXPORT, files.INBOXES)
