"""`watch` as a service: reloading, stopping, standing by and polling."""

import signal
import subprocess
import threading
from contextlib import closing

import pytest

from ontobus.bus.dispatch.dispatcher import Dispatcher
from ontobus.bus.dispatch.parents import SharedParents
from ontobus.graph.log import observer, wakeup
from ontobus.graph.log.wakeup import watching
from ontobus.graph.stores import open_store
from ontobus.registry.access import resolve
from ontobus.support.workspace import Workspace
from tests.helpers import ONTOBUS, wait_until
from tests.running import (
    MAKE_TASK,
    commitments,
    deliver_once,
    foreign_create,
    handler_skill,
    in_own_namespace,
    is_running,
    save_by_rename,
    task_titles,
    whole_lines,
)

HELD_UP = f"""
note("pids", os.getpid())
note("pids", subprocess.Popen(["sleep", "600"]).pid)
await_file("go")
{MAKE_TASK}
"""


def handler_pids(ws):
    wait_until(lambda: len(whole_lines(ws.root / "pids")) >= 2)
    return whole_lines(ws.root / "pids")


def test_a_hung_handler_delays_no_other_skill_and_dies_with_the_watcher(ws, watch):
    handler_skill(ws, HELD_UP, name="hung", timeout=600)
    handler_skill(ws)
    watcher = watch()
    commitments(ws, "c1")
    pids = handler_pids(ws)
    ws.append(foreign_create("c2"))
    watcher.await_report("c2")
    assert all(map(is_running, pids))
    watcher.kill()
    wait_until(lambda: not any(map(is_running, pids)))


def test_sigterm_finishes_the_delivery_in_hand(ws, watch):
    handler_skill(ws, HELD_UP)
    commitments(ws, "c1")
    watcher = watch()
    pids = handler_pids(ws)
    watcher.process.terminate()
    watcher.await_remark("stopping")
    ws.write("go", "")
    assert watcher.process.wait(60) == 0
    assert task_titles(ws) == ["c1"]
    wait_until(lambda: not any(map(is_running, pids)))


def test_a_second_signal_stops_at_once_and_a_standby_takes_over(ws, watch):
    handler_skill(ws, HELD_UP)
    commitments(ws, "c1")
    first = watch()
    pids = handler_pids(ws)
    second = watch().await_remark("standing by")
    first.process.terminate()
    first.await_remark("stopping").process.terminate()
    assert first.process.wait(60) == -signal.SIGTERM
    wait_until(lambda: not any(map(is_running, pids)))
    ws.write("go", "")
    assert second.await_report("c1")["attempt"] == 1
    assert task_titles(ws) == ["c1"]


def test_a_new_skill_a_contract_and_a_handler_are_picked_up_when_saved_by_rename(ws, watch):
    watcher = watch("--poll", "0.05")
    commitments(ws, "c1", status="pending")
    commitments(ws, "c2", status="tracked")
    skill_file = handler_skill(ws, where={"status": "pending"})
    watcher.await_report("c1")
    save_by_rename(skill_file.with_name("handler.py"), '"title": event.entity.id', '"title": "anew"')
    save_by_rename(skill_file, "pending", "tracked")
    watcher.await_report("c2")
    assert task_titles(ws) == ["anew", "c1"]


def test_a_broken_schema_policy_or_contract_pauses_deliveries_and_costs_no_attempt(ws, watch):
    skill_file = handler_skill(ws, attempts=1)
    schema = ws.schema("types: [unclosed")
    watcher = watch("--poll", "0.05")
    ws.append(foreign_create("c1"))
    watcher.await_remark("schema.yaml")
    policy = ws.write("ontobus.yaml", "deny: [unclosed")
    schema.unlink()
    watcher.await_remark("until ontobus.yaml can be read")
    save_by_rename(skill_file, "reads:", "reads: [")
    policy.unlink()
    watcher.await_remark("tasks: no longer served")
    assert watcher.reports() == []
    save_by_rename(skill_file, "reads: [", "reads:")
    watcher.await_report("c1")
    ws.schema("types: {Task: {required: [due]}}")
    ws.append(foreign_create("c2"))
    assert watcher.await_report("c2", "dead")["error"] == "SchemaViolation"


@pytest.mark.parametrize("broken", ["memory/ontology/schema.yaml", "ontobus.yaml", "skills/tasks/SKILL.md"])
def test_a_file_that_breaks_under_the_delivery_in_hand_costs_no_attempt(ws, watch, broken):
    handler_skill(ws, f"{HELD_UP}\ntx.get(event.entity.id)", attempts=1)
    ws.schema("")
    ws.policy()
    commitments(ws, "c1")
    watcher = watch("--poll", "0.05")
    handler_pids(ws)
    sound = (ws.root / broken).read_text()
    ws.write(broken, "---\nontology: [unclosed\n---\n")
    watcher.process.terminate()
    watcher.await_remark("stopping")
    ws.write("go", "")
    assert (watcher.process.wait(60), watcher.reports()) == (0, [])
    ws.write(broken, sound)
    assert [(report["attempt"], report["outcome"]) for report in deliver_once(ws)] == [(1, "delivered")]


def test_it_names_the_skills_that_it_cannot_serve(ws):
    ws.skill("prose", reads=["Task"])
    ws.run("approve")
    handler_skill(ws, name="unapproved")
    save_by_rename(handler_skill(ws, name="broken"), "reads:", "reads: [")

    def named(*args):
        return [line.split(": ")[1] for line in ws.run("watch", "--once", *args).stderr.splitlines()]

    assert (named(), named("--skill", "prose")) == (["broken", "unapproved"], ["prose"])


@pytest.mark.parametrize("by", ["contract", "policy"])
def test_a_right_taken_away_is_gone_even_for_the_delivery_in_hand(ws, watch, by):
    skill_file = handler_skill(ws, HELD_UP, attempts=1)
    commitments(ws, "c1")
    watcher = watch()
    handler_pids(ws)
    save_by_rename(skill_file, "- Task", "- Note") if by == "contract" else ws.policy(deny={"*": ["Task"]})
    ws.write("go", "")
    assert "tasks may not write Task" in watcher.await_report("c1", "dead")["message"]
    assert task_titles(ws) == []


def test_it_polls_when_the_inotify_limit_is_hit(ws, watch):
    handler_skill(ws)
    limited = in_own_namespace("echo 0 > /proc/sys/user/max_inotify_watches")
    watcher = watch(command=[*limited, *ONTOBUS]).await_remark("polling every 1 s")
    ws.append(foreign_create("c1"))
    watcher.await_report("c1")
    watcher.stop()


@pytest.mark.parametrize("notified", dict.fromkeys([wakeup.notified, observer.notified]))
def test_a_write_or_a_replacement_wakes_a_reader_and_a_read_does_not(ws, monkeypatch, notified):
    monkeypatch.setattr(wakeup, "notified", notified)
    ws.skill("brief", reads=["Commitment"])
    commitments(ws, "c1")
    wakings = threading.Semaphore(0)
    with watching(ws.log, wakings.release) as is_watching:
        assert is_watching
        with ws.connect("brief") as brief:
            assert len(brief.inbox()) == len(brief.query("Commitment")) == 1
        assert not wakings.acquire(timeout=0.1)
        save_by_rename(ws.log, "c1", "c2")
        assert wakings.acquire(timeout=60)
    with watching(ws.log, wakings.release):
        ws.append(foreign_create("c3"))
        assert wakings.acquire(timeout=60)


def test_deliveries_go_on_when_its_own_output_cannot_be_written(ws):
    handler_skill(ws)
    commitments(ws, "c1")
    with open("/dev/full", "w") as full:
        watcher = subprocess.Popen([*ONTOBUS, "watch"], cwd=ws.root, stdout=full, stderr=full)
    try:
        wait_until(lambda: watcher.poll() is not None or task_titles(ws))
        commitments(ws, "c2")
        wait_until(lambda: watcher.poll() is not None or len(task_titles(ws)) == 2)
        assert task_titles(ws) == ["c1", "c2"]
    finally:
        watcher.kill()
        watcher.wait()


def test_an_idle_worker_ends_when_its_confinement_changes(ws, watch):
    handler_skill(ws, HELD_UP)
    ws.write("go", "")
    watcher = watch()
    commitments(ws, "c1")
    watcher.await_report("c1")
    ws.policy(sealed=["tasks"])
    wait_until(lambda: not any(map(is_running, handler_pids(ws))))


def test_a_dispatcher_that_is_woken_just_as_it_starts_to_look_comes_to_rest(ws, monkeypatch):
    monkeypatch.setattr("ontobus.bus.dispatch.dispatcher._IDLE_SECONDS", 3600)
    monkeypatch.setattr("ontobus.bus.dispatch.dispatcher._DORMANT_SECONDS", 3600)
    handler_skill(ws)
    workspace = Workspace(ws.root)

    class Overtaken(threading.Event):
        is_first = True

        def clear(self):
            if self.is_first:
                self.is_first = False
                dispatcher.wake()
            super().clear()

    with closing(open_store(workspace, None)) as store:
        access = resolve(workspace, "tasks")
        dispatcher = Dispatcher(
            workspace, store, access, SharedParents(), report=print, notify=print, on_rest=lambda: None
        )
        dispatcher._woken = Overtaken()
        dispatcher.start()
        try:
            wait_until(lambda: dispatcher.is_resting, 20)
        finally:
            dispatcher.stop()
            dispatcher.join()
    assert dispatcher.trouble is None
