"""The index lost or damaged, and the log changed by git or by hand, all while a watcher runs."""

import json
import os
import random
import shutil
import subprocess
import threading
import time

import pytest

from tests.running import (
    MAKE_TASK,
    commitments,
    deliver_once,
    foreign_create,
    handler_skill,
    task_titles,
    whole_lines,
)

COUNTED = f'note("../calls", event.entity.id)\n{MAKE_TASK}'


def calls(ws):
    return whole_lines(ws.root.parent / "calls")


def overwrite(file, content, offset=0):
    with open(file, "r+b") as opened:
        opened.seek(offset)
        opened.write(content)


def git(ws, *args):
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *args]
    subprocess.run(command, cwd=ws.root, env=os.environ | settings, check=True, capture_output=True)


def save(ws):
    git(ws, "add", ".gitattributes", "memory/ontology/graph.jsonl")
    git(ws, "commit", "-m", "Save")


def start_repository(ws):
    ws.write(".gitattributes", "graph.jsonl merge=union\n")
    git(ws, "init", "-b", "main")
    save(ws)


def index_damages(folder):
    noise = random.Random(1).randbytes
    yield lambda: shutil.rmtree(folder, ignore_errors=True)
    yield lambda: shutil.rmtree(folder.with_name(".locks"), ignore_errors=True)
    for suffix in ("", "-wal", "-shm"):
        file = folder / f"graph.jsonl.index{suffix}"
        yield file.unlink
        yield lambda file=file: os.truncate(file, 0)
        yield lambda file=file: overwrite(file, noise(file.stat().st_size))
        yield lambda file=file: overwrite(file, bytes(file.stat().st_size // 2), file.stat().st_size // 2)


def test_the_index_may_be_deleted_or_damaged_while_a_watcher_runs(ws, watch):
    handler_skill(ws, COUNTED)
    commitments(ws, "first")
    watcher = watch()
    watcher.await_report("first")
    names = ["first"]
    for number, damage in enumerate(index_damages(ws.log.with_name(".ontobus"))):
        # Once it has indexed its last commit, the watcher is idle with the files open.
        time.sleep(0.03)
        damage()
        names.append(f"c{number:02}")
        commitments(ws, names[-1])
        watcher.await_report(names[-1])
        assert task_titles(ws) == sorted(names), number
    assert calls(ws) == names


def test_a_damaged_index_is_rebuilt_by_the_next_command(ws):
    handler_skill(ws, COUNTED)
    commitments(ws, "c1")
    deliver_once(ws)
    index = ws.log.with_name(".ontobus") / "graph.jsonl.index"
    healthy = index.read_bytes()
    for start in range(0, len(healthy), 4096):
        index.write_bytes(healthy[:start] + random.Random(start).randbytes(4096) + healthy[start + 4096 :])
        with ws.connect("tasks") as tasks:
            assert (tasks.inbox(), task_titles(ws)) == ([], ["c1"])
    for cache in index.parent.glob("*.json"):
        cache.write_text("[")
    assert deliver_once(ws) == []


def test_a_deleted_write_ahead_file_does_not_split_the_index_in_two(ws):
    with ws.connect() as early:
        early.create("T", {"word": "one"}, id="t")
        for word in ("two", "six"):
            early.get("t")
            early.update("t", {"word": word})
        early.get("t")
        # As SQLite does every thousand pages. Others then use the file again from its start.
        index = early._session.store.index
        index.run("PRAGMA wal_checkpoint")
        os.unlink(f"{index.path}-wal")
        ws.run("update", "--id", "t", "-p", {"word": "ten"})
        assert (early.get("t").properties, len(early._session.history("t"))) == ({"word": "ten"}, 4)


def test_a_log_reformatted_or_edited_by_hand_is_read_anew_and_not_delivered_again(ws, watch):
    handler_skill(ws, COUNTED, events=["created", "updated"])
    commitments(ws, "ours")
    ws.append(foreign_create("theirs", description="Sned it"))
    ws.append({"op": "update", "id": "theirs", "properties": {"b": 1, "a": "é"}})
    watcher = watch()
    handled = ["ours", "theirs", "theirs"]

    def grow(content):
        """In one write: on a busy machine, a log that is emptied first can stay empty for too long."""
        assert len(content) > ws.log.stat().st_size
        overwrite(ws.log, content)

    def rewrite(**style):
        text, records = ws.log.read_text().strip(), []
        while text:
            record, end = json.JSONDecoder().raw_decode(text)
            records.append(json.dumps(record, **style) + "\n")
            text = text[end:].lstrip()
        grow("".join(records).encode())

    def fix_the_typo_and_keep_the_time():
        stat = ws.log.stat()
        overwrite(ws.log, b"Send", ws.log.read_bytes().index(b"Sned"))
        os.utime(ws.log, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        with ws.connect() as operator:
            assert operator.get("theirs").properties["description"] == "Send it"

    for edit in (
        lambda: None,
        fix_the_typo_and_keep_the_time,
        lambda: rewrite(sort_keys=True, ensure_ascii=False),
        lambda: rewrite(indent=2),
        lambda: grow(b"\xef\xbb\xbf" + ws.log.read_bytes().replace(b"\n", b"\r\n")),
    ):
        edit()
        handled.append(f"c{len(handled)}")
        commitments(ws, handled[-1])
        watcher.await_report(handled[-1])
        while len(watcher.reports()) < len(handled):
            time.sleep(0.01)
    assert sorted(calls(ws)) == task_titles(ws) == sorted(handled)


def test_an_open_connection_sees_each_edit_of_the_same_size_at_once(ws):
    with ws.connect() as graph:
        for number in range(10):
            graph.create("T", {"word": "old"}, id=f"t{number}")
            overwrite(ws.log, b"new", ws.log.read_bytes().index(b"old"))
            if number % 2:
                graph.create("T", {})
            assert graph.get(f"t{number}").properties == {"word": "new"}


def test_a_log_that_is_being_written_anew_is_not_read_halfway(ws, monkeypatch):
    ws.skill("brief", reads=["Commitment"])
    commitments(ws, "c1")
    with ws.connect("brief") as brief:
        brief.ack(*brief.inbox())
        assert brief.inbox() == []
        created, acknowledged = ws.log.read_bytes().splitlines(keepends=True)
        monkeypatch.setattr("ontobus.graph.log.file.QUIET_SECONDS", 0.3)
        ws.log.write_bytes(created)
        rest = threading.Timer(0.02, overwrite, (ws.log, acknowledged, len(created)))
        rest.start()
        assert brief.inbox() == []
        rest.join()


def test_checkouts_and_a_union_merge_under_a_running_watcher(ws, watch):
    handler_skill(ws, COUNTED)
    watcher = watch()

    def add(name):
        commitments(ws, name)
        watcher.await_report(name)

    add("base")
    start_repository(ws)
    git(ws, "checkout", "-b", "side")
    add("side")
    save(ws)
    git(ws, "checkout", "main")
    assert task_titles(ws) == ["base"]
    add("main")
    save(ws)
    git(ws, "merge", "side", "-m", "Merge")
    add("merged")
    assert sorted(calls(ws)) == task_titles(ws) == ["base", "main", "merged", "side"]


@pytest.mark.parametrize("attempts", [1, 5], ids=["a dead letter that was retried", "a failed attempt"])
def test_a_failure_merged_in_from_another_branch_does_not_undo_an_acknowledgement(ws, attempts):
    handler_skill(ws, "raise KeyError", attempts=attempts, backoff=3000)
    commitments(ws, "c1")
    start_repository(ws)
    git(ws, "checkout", "-b", "side")
    deliver_once(ws)
    ws.run("retry")
    save(ws)
    git(ws, "checkout", "main")
    with ws.connect("tasks") as tasks:
        tasks.ack(*tasks.inbox())
        assert tasks.inbox() == []
        save(ws)
        git(ws, "merge", "side", "-m", "Merge")
        assert tasks.inbox() == []
        shutil.rmtree(ws.log.with_name(".ontobus"))
        assert tasks.inbox() == []


@pytest.mark.parametrize("moment", ["while the write is checked", "while it is synced"])
def test_a_write_that_races_a_replacement_is_checked_against_the_new_log_and_lands_in_it(
    ws, monkeypatch, moment
):
    ws.append(foreign_create("old", "T"))
    target = "ontobus.bus.commit.committer.now" if moment == "while the write is checked" else "os.fdatasync"

    def replace(*args):
        monkeypatch.undo()
        ws.log.unlink()
        ws.append(foreign_create("theirs", "T", key=1))
        return "2030-01-01T00:00:00+00:00"

    with ws.connect() as graph:
        monkeypatch.setattr(target, replace)
        assert graph.ensure("T", {"key": 1}).id == "theirs"
        graph.create("T", {}, id="ours")
        assert [entity.id for entity in graph.query("T")] == ["theirs", "ours"]
