"""Long answers of `export`, `list` and `query`, which wait in a file until they are printed."""

import json
import os
import subprocess
import tempfile
import tracemalloc
from contextlib import closing

import pytest

from ontobus import StoreUnavailable
from ontobus.bus.sealing.served import ServedSession
from ontobus.bus.session import spool
from ontobus.bus.session.local import LocalSession
from ontobus.support.workspace import Workspace
from tests.bus.sealing.conftest import bubblewrap  # noqa: F401
from tests.graph.stores.fixtures import command, postgres, store_url  # noqa: F401
from tests.helpers import ONTOBUS

TOKEN = "ghp_" + "q7Rk2mXw9LpZ4vTn8BcY"


def records(size):
    for number in range(size):
        properties = {"name": f"café {number % 7}", "rank": number * 37 % 11, "phone": "1\n2"}
        kind = "Person" if number % 3 else "Note"
        yield {"op": "create", "entity": {"id": f"e{number}", "type": kind, "properties": properties}}
        yield {"op": "relate", "from": f"e{number}", "rel": "knows", "to": f"e{number // 2}"}


def fill(ws, size):
    ws.skill("crm", reads=["Person.name", "Person.rank"])
    leaked = {"op": "create", "entity": {"id": "leak", "type": "Person", "properties": {"name": TOKEN}}}
    ws.append(leaked, *records(size))


@pytest.fixture
def tiny_spool(monkeypatch):
    for name, size in (("_HELD_IN_MEMORY", 5), ("PAGE", 4), ("_SORTED_AT_ONCE", 9)):
        monkeypatch.setattr(spool, name, size)


def indented(value):
    return json.dumps(value, indent=2) + "\n"


@pytest.mark.parametrize("skill", ["operator", "crm"])
@pytest.mark.parametrize("size", [0, 330])
def test_what_is_streamed_is_what_the_calls_answer(ws, store_url, tiny_spool, command, skill, size):  # noqa: F811
    ws.skill("crm", reads=["Person.name", "Person.rank"])
    ws.write("log.jsonl", "".join(json.dumps(record) + "\n" for record in records(size)))
    if size:
        command("import", str(ws.root / "log.jsonl"))
    with closing(LocalSession(Workspace(ws.root), skill)) as session:
        entities, relations = session.export()
        assert command("export", "--as", skill).out == indented(
            {"entities": entities, "relations": relations}
        )
        assert command("list", "--as", skill).out == indented(entities)
        for order in ("rank", "rank:desc"):
            ordered = session.query(None, {"rank": {"$gt": 1}}, None, 3, order)
            words = ["--where", '{"rank": {"$gt": 1}}', "--offset", "3", "--order", order]
            assert command("query", "--as", skill, *words).out == indented(ordered)
        # With a limit, each name is looked up, and not worked out in one pass.
        graph = session.memory_read(limit=size + 1)
    lines = map(json.loads, command("export", "--as", skill, "--format", "mcp").out.splitlines())
    assert list(lines) == [
        *({"type": "entity"} | one for one in graph["entities"]),
        *({"type": "relation"} | one for one in graph["relations"]),
    ]


def test_a_slow_reader_holds_up_no_writer_and_sees_one_moment(ws, store_url, tiny_spool, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ONTOBUS_LOCK_TIMEOUT", "1")
    workspace = Workspace(ws.root)
    with closing(LocalSession(workspace, None)) as reader, closing(LocalSession(workspace, None)) as writer:
        writer.commit([{"op": "create", "id": f"n{number}", "type": "Note"} for number in range(30)])
        before = reader.export()
        with reader.streamed("export") as (entities, relations):
            first = next(entities)
            writer.commit(
                [{"op": "delete", "id": "n29"}, {"op": "relate", "from": "n1", "rel": "r", "to": "n2"}]
            )
            assert ([first, *entities], list(relations)) == before


def test_memory_does_not_grow_with_the_answer(ws, tiny_spool):
    peaks = []
    for size in (1_600, 3_200):
        ws.append(*records(size))
        with closing(LocalSession(Workspace(ws.root), None)) as session:
            session.get("e0")
            tracemalloc.start()
            with session.streamed("export") as parts:
                assert sum(1 for part in parts for _ in part) == 2 * size
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_with_no_room_for_the_answer_nothing_is_printed(ws, tiny_spool, command, monkeypatch):  # noqa: F811
    fill(ws, 30)
    monkeypatch.setattr(tempfile, "tempdir", str(ws.root / "missing"))
    result = command("export", code=7)
    assert result.out == "" and "set TMPDIR" in result.err


def test_a_sealed_skill_is_told_that_there_is_no_room(ws, tiny_spool, monkeypatch):
    fill(ws, 30)
    monkeypatch.setattr(tempfile, "tempdir", str(ws.root / "missing"))
    with (
        closing(LocalSession(Workspace(ws.root), "crm", sealed=True)) as session,
        pytest.raises(StoreUnavailable, match="temporary file outside the sandbox"),
    ):
        ServedSession(session).begin_stream("export")


def test_a_reader_that_leaves_early_gets_no_complaint(ws):
    fill(ws, 2_500)
    pipe = subprocess.PIPE
    with subprocess.Popen([*ONTOBUS, "export"], cwd=ws.root, stdout=pipe, stderr=pipe) as export:
        assert export.stdout.readline() == b"{\n"
        export.stdout.close()
        assert (export.stderr.read(), export.wait(60)) == (b"", 141)


def test_an_error_that_no_one_reads_keeps_its_exit_code(ws):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = subprocess.run([*ONTOBUS, "get", "--id", "none"], cwd=ws.root, stdout=pipe, stderr=pipe)
    assert result.returncode == 5


@pytest.mark.parametrize("words", [["export"], ["list", "--order", "rank"]])
def test_a_sealed_skill_gets_the_same_in_pages(ws, bubblewrap, words):  # noqa: F811
    fill(ws, 400)
    sealed = ws.run("run", "--sealed", "crm", "--", *ONTOBUS, *words).stdout
    assert sealed == ws.run("--as", "crm", *words).stdout
    assert "e398" in sealed and "phone" not in sealed and TOKEN not in sealed
