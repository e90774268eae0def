"""Eight callers at once, on one counter and on one key."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ontobus.support.locks import FileLock
from tests.running import foreign_create, records_of, start_script

RACERS, ROUNDS = 8, 8
RACE = f"""
import ontobus

def race(graph):
    for number in range({ROUNDS}):
        graph.ensure("Key", {{"number": number}})
        while True:
            try:
                with graph.transaction() as tx:
                    tx.ensure("Staged", {{"number": number}})
                    tx.update("n", {{"count": tx.get("n").properties["count"] + 1}})
                break
            except ontobus.Conflict:
                pass
"""
FORKED = f"""{RACE}
import multiprocessing
with ontobus.connect() as graph:
    graph.update("n", {{"count": 0}})
    fork = multiprocessing.get_context("fork")
    racers = [fork.Process(target=race, args=(graph,)) for _ in range({RACERS - 1})]
    for racer in racers:
        racer.start()
    race(graph)
    for racer in racers:
        racer.join()
        assert racer.exitcode == 0
"""


@pytest.mark.parametrize("racers", ["processes", "forks", "threads", "threads with one connection"])
def test_the_count_is_exact_and_each_key_has_one_entity(ws, racers):
    ws.append(foreign_create("n", "Counter", count=0))
    with ws.connect() as graph:
        if racers == "processes":
            started = [start_script(ws, f"{RACE}\nrace(ontobus.connect())") for _ in range(RACERS)]
            assert [process.wait() for process in started] == [0] * RACERS
        elif racers == "forks":
            assert start_script(ws, FORKED).wait() == 0
        else:
            exec(RACE, script := {})
            connections = [ws.connect() if racers == "threads" else graph for _ in range(RACERS)]
            with ThreadPoolExecutor(RACERS) as pool:
                list(pool.map(script["race"], connections))
            for connection in connections:
                connection.close()
        assert graph.get("n").properties["count"] == RACERS * ROUNDS
        assert len(graph.query("Key")) == len(graph.query("Staged")) == ROUNDS
    assert sum(record["op"] == "create" for record in records_of(ws.log)) == 1 + 2 * ROUNDS


def test_a_writer_killed_under_the_lock_does_not_leave_it_with_a_child_that_it_forked(ws):
    script = """
        import os, sys, ontobus
        graph = ontobus.connect()
        graph.create("T", {})
        if os.fork() == 0:
            sys.stdin.read()
            os._exit(0)
        os.fdatasync = lambda descriptor: os.kill(os.getpid(), 9)
        graph.create("T", {})
    """
    with start_script(ws, script, stdin=subprocess.PIPE) as writer:
        assert writer.wait() == -signal.SIGKILL
        ws.run("create", "-t", "T", "-p", {}, env={"ONTOBUS_LOCK_TIMEOUT": "5"})


def test_waiting_for_the_lock_is_bounded(ws):
    ws.run("create", "-t", "T", "-p", {})
    size = os.path.getsize(ws.log)
    with FileLock(ws.log.with_name(".locks") / "graph.jsonl.writer"):
        result = ws.run("create", "-t", "T", "-p", {}, env={"ONTOBUS_LOCK_TIMEOUT": "0.05"}, code=7)
    assert ("ONTOBUS_LOCK_TIMEOUT" in result.stderr, os.path.getsize(ws.log)) == (True, size)
