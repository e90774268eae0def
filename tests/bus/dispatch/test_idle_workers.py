"""Workers start when there are events, share a parent, and go when there are none."""

import os
import threading
from contextlib import contextmanager

import pytest

from ontobus.bus.dispatch import crew, dispatcher, parents
from ontobus.bus.dispatch.watcher import Watcher
from ontobus.support.workspace import Workspace
from tests.bus.sealing.conftest import bubblewrap  # noqa: F401
from tests.graph.stores.fixtures import command  # noqa: F401
from tests.helpers import wait_until
from tests.running import (
    MAKE_TASK,
    commitments,
    descendants_of,
    handler_skill,
    is_running,
    save_by_rename,
    task_titles,
    whole_lines,
)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(crew, "_UNUSED_SECONDS", 0)
    monkeypatch.setattr(dispatcher, "_IDLE_SECONDS", 0.05)
    monkeypatch.setattr(parents, "_SHARING_SECONDS", 3600)


@contextmanager
def watching(ws):
    """Gives the reports so far, and a function that lists the processes that the watcher has running."""
    reports, others = [], set(descendants_of(os.getpid()))
    watcher = Watcher(Workspace(ws.root), report=reports.append, notify=print, poll=0.05)
    thread = threading.Thread(target=watcher.run)
    thread.start()
    try:
        yield reports, lambda: set(descendants_of(os.getpid())) - others
    finally:
        watcher.stop()
        thread.join()


@pytest.mark.parametrize("is_sealed", [False, True])
def test_workers_go_and_return_and_no_event_pays_for_it(ws, request, is_sealed):
    handler_skill(ws)
    if is_sealed:
        request.getfixturevalue("bubblewrap")
        ws.policy(sealed=["tasks"])
    with watching(ws) as (reports, processes):
        commitments(ws, "c1")
        wait_until(lambda: reports and not processes())
        # Each comes just as the worker that handled the last is being let go.
        for number in (2, 3):
            commitments(ws, f"c{number}")
            wait_until(lambda: len(reports) == number)  # noqa: B023
        wait_until(lambda: not processes())
    assert [(report["outcome"], report["attempt"]) for report in reports] == [("delivered", 1)] * 3
    assert task_titles(ws) == ["c1", "c2", "c3"]


def test_skills_share_a_parent_but_no_folder_or_identity_and_one_without_events_has_no_worker(ws):
    body = 'note("seen", [os.environ["ONTOBUS_SKILL"], pathlib.Path.cwd().name]); await_file("go")'
    for name in ("one", "two"):
        handler_skill(ws, body, name=name)
    handler_skill(ws, body, name="unneeded", reads=["Lead"])
    commitments(ws, "c1")
    with watching(ws) as (_, processes):
        wait_until(lambda: len(whole_lines(ws.root / "seen")) == 2)
        running = processes()
        ws.write("go", "")
    assert len(running) == 3
    assert sorted(whole_lines(ws.root / "seen")) == ["['one', 'one']", "['two', 'two']"]


@pytest.mark.parametrize(
    "work",
    [
        'threading.Thread(target=lambda: (await_file("go"), note("done", 1))).start()',
        'os.system(f"(until [ -e {ROOT}/go ]; do sleep 0.02; done; echo 1 > {ROOT}/done) &")',
    ],
)
def test_a_worker_stays_until_what_its_handler_left_running_is_done(ws, monkeypatch, work):
    checks, dismiss = [], crew.Crew.dismiss_idle
    monkeypatch.setattr(crew.Crew, "dismiss_idle", lambda self: checks.append(dismiss(self)))
    handler_skill(ws, f'import threading; note("pid", os.getpid()); {work}')
    commitments(ws, "c1")
    with watching(ws) as (_, processes):
        try:
            wait_until(lambda: len(checks) > 1)
            assert is_running(whole_lines(ws.root / "pid")[0])
        finally:
            ws.write("go", "")
        wait_until(lambda: not processes())
    assert whole_lines(ws.root / "done") == ["1"]


def test_what_a_handler_left_in_an_open_file_is_written_out_when_its_worker_goes(ws):
    handler_skill(ws, 'global log; log = open(ROOT / "log", "a"); log.write(event.entity.id)')
    commitments(ws, "c1")
    with watching(ws) as (reports, processes):
        wait_until(lambda: reports and not processes())
    assert (ws.root / "log").read_text() == "c1"


def test_a_returning_worker_loads_no_code_that_changed_while_it_started(ws, monkeypatch, command):  # noqa: F811
    handler_skill(ws, f"import helper; {MAKE_TASK}")
    helper = ws.write("skills/tasks/helper.py", "approved = True\n")
    ws.policy(pin_code=True)
    command("approve")
    fork, started = parents.Parent.fork, []

    def fork_after_an_edit(self, channel):
        save_by_rename(helper, "approved = True", f"open({str(ws.root / 'ran')!r}, 'w')")
        started.append(fork(self, channel))
        return started[-1]

    with watching(ws) as (reports, processes):
        commitments(ws, "c1")
        wait_until(lambda: reports and not processes())
        monkeypatch.setattr(parents.Parent, "fork", fork_after_an_edit)
        commitments(ws, "c2")
        wait_until(lambda: started and not processes())
        assert len(reports) == 1 and not (ws.root / "ran").exists()
        command("approve")
        wait_until(lambda: len(reports) == 2)
    assert (reports[1]["outcome"], reports[1]["attempt"]) == ("delivered", 1)
