"""A writer waits for as long as the lock's holder makes progress, and says why."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import ontobus
from ontobus.graph.log.file import Stamp
from ontobus.graph.revision import Revision
from ontobus.graph.tables import projection
from ontobus.support import waiting
from tests.graph.stores.writing import commit, creation, ids

PATIENCE = 0.4


@pytest.fixture(autouse=True)
def short_times(monkeypatch):
    monkeypatch.setattr(waiting, "_DEFAULT_PATIENCE", PATIENCE)
    monkeypatch.setattr(waiting, "_SECONDS_BETWEEN_SIGNS", 0)


def holding(store, step, action):
    """Call `action` while another thread holds the writer lock, and calls `step` again and again."""
    has_lock, is_over = threading.Event(), threading.Event()

    def decide(view):
        has_lock.set()
        with waiting.working_on("tidying up"):
            view.head()
            while not is_over.wait(0.01):
                step(view)
        return [], None

    with ThreadPoolExecutor(1) as thread:
        held = thread.submit(store.write, decide)
        has_lock.wait()
        try:
            action(is_over)
        finally:
            is_over.set()
        held.result()


def test_a_writer_outwaits_a_holder_that_makes_progress(store_url, opened, caplog):
    holder, waiter = opened(store_url), opened(store_url)

    def write(is_over):
        threading.Timer(3 * PATIENCE, is_over.set).start()
        commit(waiter, creation("patient"))
        assert is_over.is_set()

    holding(holder, lambda view: view.head(), write)
    assert ids(holder) == ["patient"]
    (message,) = caplog.messages
    assert message.startswith("waiting for ") and message.endswith(f": process {os.getpid()} is tidying up")


def test_a_writer_gives_up_on_a_holder_that_is_stuck(store_url, opened):
    holder, waiter = opened(store_url), opened(store_url)

    def write(is_over):
        with pytest.raises(ontobus.StoreUnavailable, match=r"for over 0\.4 s"):
            commit(waiter, creation("late"))

    holding(holder, lambda view: None, write)
    assert ids(holder) == []


def test_a_timeout_that_is_set_limits_the_whole_wait(store_url, opened, monkeypatch):
    holder, waiter = opened(store_url), opened(store_url)
    ids(waiter)

    def write(is_over):
        monkeypatch.setenv("ONTOBUS_LOCK_TIMEOUT", "0.5")
        with pytest.raises(ontobus.StoreUnavailable, match=r"(?s)is tidying up.*unset ONTOBUS_LOCK_TIMEOUT"):
            commit(waiter, creation("late"))

    holding(holder, lambda view: view.head(), write)


@pytest.fixture
def slow_indexing(monkeypatch):
    """Makes the indexing of a small log slow. Gives an event that is set once it has begun."""
    has_begun, project = threading.Event(), projection.project

    def slowly(database, records, done=None):
        for record in records:
            has_begun.set()
            time.sleep(PATIENCE / 8)
            project(database, [record], done)

    def from_now_on():
        monkeypatch.setattr(projection, "project", slowly)
        return has_begun

    return from_now_on


def test_a_writer_outwaits_the_rebuild_after_an_edit(ws, opened, slow_indexing, monkeypatch, caplog):
    monkeypatch.setattr("ontobus.graph.log.index._WORTH_SHOWING_BYTES", 100)
    reader, writer = opened("file"), opened("file")
    commit(reader, *(creation(f"e{number}", text="colour") for number in range(20)))
    ids(reader)
    ws.log.write_text(ws.log.read_text().replace("colour", "color", 1))
    has_begun = slow_indexing()
    with ThreadPoolExecutor(1) as thread:
        rebuild = thread.submit(ids, reader)
        has_begun.wait()
        commit(writer, creation("patient"))
    assert len(rebuild.result()) == 20 and ids(writer)[-1] == "patient"
    assert caplog.messages[0] == f"{ws.log} was edited, so its index is being built again"
    assert "is rebuilding the index, reading the log" in caplog.messages[1]
    assert Stamp.decode(writer.index.lock.path.read_bytes()).size == ws.log.stat().st_size


def test_a_writer_outwaits_a_rewrite(ws, opened):
    rewriter, writer, has_begun = opened("file"), opened("file"), threading.Event()
    commit(rewriter, *(creation(f"e{number}") for number in range(20)))

    def slowly(record):
        has_begun.set()
        time.sleep(PATIENCE / 8)
        return record

    with ThreadPoolExecutor(1) as thread:
        thread.submit(rewriter.rewrite, Revision(slowly))
        has_begun.wait()
        commit(writer, creation("patient"))
    assert len(ids(writer)) == 21
