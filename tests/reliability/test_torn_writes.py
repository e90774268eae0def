"""A write that is cut short, does not fit or can't be synced."""

import errno
import json
import os
import resource
import shlex
import subprocess
import sys

import pytest

import ontobus
from ontobus.graph.log.file import LogFile
from tests.helpers import ONTOBUS
from tests.running import commitments, foreign_create, in_own_namespace, records_of, run_limited, usable

FOREIGN_LINE = json.dumps(foreign_create("theirs", "T")).encode() + b"\n"
FILL_THE_DISK = """
import contextlib, os, sys, ontobus
from ontobus.cli.main import main
os.chdir(sys.argv[1])
os.makedirs("memory/ontology")
with ontobus.connect() as graph:
    done = [graph.create("T", {}).id]
    with contextlib.suppress(OSError), open("ballast", "wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))
    refusals = 0
    for _ in range(40):
        try:
            done.append(graph.create("T", {"text": "x" * 500}).id)
        except ontobus.StoreUnavailable as error:
            refusals += 1
            assert "space" in str(error), error
    assert refusals > 20
    assert [entity.id for entity in graph.query("T")] == done
    assert main(["create", "-t", "T", "-p", "{}"]) == 7
    os.unlink("ballast")
    done.append(graph.create("T", {}).id)
with ontobus.connect() as graph:
    assert [entity.id for entity in graph.query("T")] == done
sys.stdout.write(open("memory/ontology/graph.jsonl").read())
"""


def ids(graph):
    return [entity.id for entity in graph.query("T")]


def one_transaction(ws):
    """The log before a transaction of three lines, and those lines."""
    with ws.connect() as graph:
        graph.create("T", {}, id="before")
        before = ws.log.read_bytes()
        with graph.transaction() as tx:
            tx.create("T", {"op": 'é{"op"', "x": {"op": "delete", "id": "before"}}, id="a")
            tx.relate("a", "r", "before")
    return before, ws.log.read_bytes()[len(before) :]


@pytest.mark.parametrize("glued", [b"", FOREIGN_LINE], ids=["alone", "with a foreign record glued on"])
def test_a_transaction_cut_at_any_byte_counts_whole_or_not_at_all(ws, monkeypatch, glued):
    before, lines = one_transaction(ws)
    # Nothing here depends on the disk, and the index is rebuilt a thousand times.
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(os, "fdatasync", lambda descriptor: None)
    monkeypatch.setattr("ontobus.graph.log.file.QUIET_SECONDS", 0)
    rejected = ws.log.with_suffix(".rejected")
    with ws.connect() as graph:
        graph._session.store.index.keep_private = True
        for cut in range(len(lines) + 1):
            rejected.write_bytes(b"")
            ws.log.write_bytes(before + lines[:cut] + glued)
            is_whole = cut >= len(lines) - 1
            expected = ["before", *["a"] * is_whole, *["theirs"] * bool(glued)]
            assert (ids(graph), len(graph.related("a"))) == (expected, is_whole), cut
            graph.create("T", {}, id="after")
            assert ids(graph) == [*expected, "after"], cut
            if glued and cut == len(lines) - 1:
                # Two whole records share a line, and there is no byte of ours to spare for a newline.
                ws.run("doctor", "--repair", code=None)
            created = [record["entity"]["id"] for record in records_of(ws.log) if record["op"] == "create"]
            assert created == [*expected, "after"], cut
            assert rejected.read_bytes().splitlines() == ([] if is_whole else lines[:cut].splitlines()), cut
            assert is_whole or glued in ws.log.read_bytes()


def test_another_programs_torn_line_is_kept_and_nothing_is_glued_to_it(ws):
    ws.log.write_bytes(FOREIGN_LINE[:30])
    assert "unreadable line 1" in ws.run("create", "-t", "T", "-p", {}, "--id", "ours").stderr
    torn, ours = ws.log.read_bytes().splitlines()
    assert (torn, json.loads(ours)["entity"]["id"]) == (FOREIGN_LINE[:30], "ours")


@pytest.mark.parametrize("how", ["the line is completed", "the log is replaced"])
def test_clearing_debris_never_blanks_what_has_taken_its_place(ws, monkeypatch, how):
    ws.log.write_bytes(FOREIGN_LINE[:3])
    keep_rejected = LogFile.keep_rejected

    def overtaken(log, lines):
        keep_rejected(log, lines)
        if how == "the log is replaced":
            ws.log.unlink()
        ws.log.write_bytes(FOREIGN_LINE)

    monkeypatch.setattr(LogFile, "keep_rejected", overtaken)
    with ws.connect() as graph:
        graph.create("T", {}, id="ours")
        assert ids(graph) == ["theirs", "ours"]


@pytest.mark.parametrize("room", [0, 200, -1], ids=["none", "some", "all but the newline"])
def test_a_write_that_does_not_fit_is_refused_and_the_next_works(ws, room):
    ws.append(foreign_create("large", "Padding", text="x" * 500_000))
    plan = ws.write("plan.json", json.dumps([{"op": "create", "type": "T", "properties": {}}] * 2))
    start = ws.log.stat().st_size
    ws.run("plan", plan)
    end = ws.log.stat().st_size
    result = run_limited(ws, resource.RLIMIT_FSIZE, end + room % (end - start), "plan", plan)
    assert (result.returncode, result.stdout) == (7, "")
    assert "nothing was written; check the disk's space" in result.stderr
    with ws.connect() as graph:
        assert len(ids(graph)) == 2
        graph.create("T", {})
    assert sum(record["op"] == "create" for record in records_of(ws.log)) == 4


def test_a_disk_that_is_really_full(tmp_path):
    mounting = in_own_namespace(f"mount -t tmpfs -o size=1m none {shlex.quote(str(tmp_path))}", "--mount")
    result = subprocess.run([*mounting, sys.executable, "-c", FILL_THE_DISK, tmp_path], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert all(json.loads(line) for line in result.stdout.splitlines() if line.strip())


def test_a_failed_sync_is_reported_and_the_write_is_taken_back(ws, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    with ws.connect() as graph:
        graph.create("T", {}, id="before")
        with monkeypatch.context() as patch, pytest.raises(ontobus.StoreUnavailable, match="output error"):
            patch.setattr(os, "fdatasync", fail)
            graph.create("T", {}, id="lost")
        assert ids(graph) == ["before"]
        graph.create("T", {}, id="lost")
    assert [record["entity"]["id"] for record in records_of(ws.log)] == ["before", "lost"]


@pytest.mark.parametrize("has_index", [True, False])
def test_a_read_only_workspace_is_read_and_left_as_it_is(ws, has_index):
    ws.skill("brief", reads=["Commitment"])
    if has_index:
        commitments(ws, "c0")
    ws.append(foreign_create("c1"))
    # Root ignores permissions, except in a user namespace of its own.
    unprivileged = usable(["unshare", "-U"]) if os.geteuid() == 0 else []

    def run(*args):
        return subprocess.run([*unprivileged, *ONTOBUS, *args], cwd=ws.root, capture_output=True, text=True)

    subprocess.run(["chmod", "-R", "a-w", ws.root], check=True)
    try:
        files = sorted(ws.root.rglob("*"))
        assert json.loads(run("inbox", "--as", "brief").stdout)[-1]["entity"]["id"] == "c1"
        assert f"backlog {1 + has_index}" in run("status").stdout
        refused = run("ack", "--all", "--as", "brief")
        assert (refused.returncode, "Permission denied" in refused.stderr) == (7, True)
        assert sorted(ws.root.rglob("*")) == files
    finally:
        subprocess.run(["chmod", "-R", "u+w", ws.root], check=True)
