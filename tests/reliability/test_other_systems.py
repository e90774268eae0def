"""Windows and macOS, through what their system calls are documented to do. This runs on Linux."""

import errno
import fcntl
import os
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import ontobus
from ontobus.cli.main import main
from ontobus.graph.log import file as log_file
from ontobus.graph.log import index
from ontobus.support import files
from tests.helpers import require

F_FULLFSYNC = 51


def run_here(ws, *args):
    return main([*args, "--workspace", str(ws.root)])


def test_no_write_reads_the_log_again_where_stat_and_fstat_disagree_on_ctime(ws, monkeypatch):
    real_fstat, real_checksum, checksummed = os.fstat, log_file.checksum, []

    def fstat(descriptor):
        found = real_fstat(descriptor)
        fields = {name: getattr(found, name) for name in dir(found) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ctime_ns": 1})

    def checksum(file, start, end, crc=0):
        checksummed.append(end - start)
        return real_checksum(file, start, end, crc)

    monkeypatch.setattr(os, "fstat", fstat)
    with ws.connect() as graph:
        graph.create("Note", {"content": "x" * 100_000})
        graph.query("Note")
        for module in (log_file, index):
            monkeypatch.setattr(module, "checksum", checksum)
        for _ in range(5):
            graph.create("Tag", {"name": "a"})
        assert len(graph.query("Tag")) == 5
    assert 0 < sum(checksummed) < 100_000


@pytest.fixture
def open_files_stay(monkeypatch):
    """As on Windows, a file that this process has open can be neither replaced nor deleted."""
    require(os.path.isdir("/proc/self/fd"), "needs /proc")

    def refusing(call):
        def checked(*paths, **options):
            held = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
            if any(os.path.realpath(path) in held for path in paths):
                raise PermissionError(errno.EACCES, "Access is denied", os.fspath(paths[-1]))
            return call(*paths, **options)

        return checked

    monkeypatch.setattr(os, "replace", refusing(os.replace))
    monkeypatch.setattr(os, "unlink", refusing(os.unlink))


def test_the_log_is_recoded_repaired_and_purged_where_an_open_file_stays(ws, open_files_stay):
    line = '{"op":"create","entity":{"id":"n","type":"Note","properties":{"content":"private"}}}\r\n'
    ws.log.write_bytes(line.encode("utf-16"))
    assert run_here(ws, "create", "--type", "Tag", "--props", '{"name":"a"}') == 0
    assert run_here(ws, "doctor", "--repair") == 0
    assert run_here(ws, "purge", "--id", "n") == 0
    assert [entity["type"] for entity in ws.json("list")] == ["Tag"]
    assert not [file for file in ws.root.rglob("*") if file.is_file() and b"private" in file.read_bytes()]


def test_redirected_output_is_utf8_whatever_the_code_page(ws):
    ws.skill("lohn", writes=["Vergütung", "予定"])
    diagram = ws.run("map", "--format", "dot", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "Vergütung" in diagram
    assert "予定" in diagram


@pytest.fixture
def macos(monkeypatch):
    """Notes each sync as (call, is a folder). Set `refusal` to make F_FULLFSYNC fail with that number."""
    system = SimpleNamespace(calls=[], refusal=None)

    def note(call, descriptor):
        system.calls.append((call, stat.S_ISDIR(os.fstat(descriptor).st_mode)))

    def full_sync(descriptor, command):
        assert command == F_FULLFSYNC
        if system.refusal:
            raise OSError(system.refusal, os.strerror(system.refusal))
        note("full", descriptor)

    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        note("plain", descriptor)

    monkeypatch.setattr(files, "sys", SimpleNamespace(**vars(sys) | {"platform": "darwin"}))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", fsync)
    return system


def test_a_rewrite_is_as_durable_as_an_append(ws, macos):
    assert run_here(ws, "create", "--type", "Tag", "--props", '{"name":"a"}') == 0
    assert ("full", False) in macos.calls
    macos.calls.clear()
    assert run_here(ws, "doctor", "--repair") == 0
    assert set(macos.calls) == {("full", False), ("full", True)}


@pytest.mark.parametrize("refusal", [errno.ENOTSUP, errno.EINVAL, errno.ENOTTY])
def test_a_share_without_full_sync_gets_a_plain_one(ws, macos, refusal):
    macos.refusal = refusal
    assert run_here(ws, "create", "--type", "Tag", "--props", '{"name":"a"}') == 0
    assert run_here(ws, "doctor", "--repair") == 0
    assert set(macos.calls) == {("plain", False)}


def test_a_full_sync_that_fails_on_the_drive_is_an_error(ws, macos):
    with ws.connect() as graph:
        graph.create("Tag", {"name": "a"})
        macos.refusal = errno.EIO
        with pytest.raises(ontobus.StoreUnavailable):
            graph.create("Tag", {"name": "b"})
