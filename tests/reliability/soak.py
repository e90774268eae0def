"""Writers, watchers and a foreign appender on one log, with SIGKILLs landing in the middle of their work.

`python -m tests.reliability.soak` is the full run, and also times the limits and an idle watcher.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.helpers import Folder, wait_until
from tests.reliability import actors, oversized
from tests.running import (
    MAKE_TASK,
    Watch,
    children_of,
    commitments,
    handler_skill,
    is_running,
    records_of,
    task_titles,
    whole_lines,
)

WRITERS, WATCHERS = 8, 2
BURST = 50
"""Commitments handed out at once. The kills follow within milliseconds, so that they find work in hand."""
LONGEST_GAP = 0.015
LONGEST_TAKEOVER = 0.6
FOREIGN_SHARE = 0.1
# No filter and no look-up: only the acknowledgement stands between an event and a second Task.
HANDLER = f"""
note("../calls", f"{{os.getpid()}} {{event.entity.id}}")
task = {MAKE_TASK}
tx.relate(task.id, "fulfills", event.entity.id)
tx.update(event.entity.id, {{"status": "tracked"}})
"""


class Soak:
    def __init__(self, ws, seed, cleanup):
        self.ws = ws
        self.random = random.Random(seed)
        self.figures = Counter()
        self.ready, self.done, self.in_hand = set(), set(), {}
        ws.schema("extends: builtin\n")
        ws.skill("mail", writes=["Person", "Note", "Commitment"])
        handler_skill(ws, HANDLER, writes=["Task", "Commitment.status"], attempts=1000, backoff=0)
        self.calls = ws.write("../calls", "")
        self.journal_path = ws.write("../journal", "")
        self.journal = cleanup.enter_context(self.journal_path.open())
        self.tasks = cleanup.enter_context(ws.connect("tasks"))
        self.pipes = {role: os.pipe() for role in ("writer", "foreign")}
        self.writers = [self.start("writer") for _ in range(WRITERS)]
        self.foreign = self.start("foreign")
        self.watchers = [Watch(ws) for _ in range(WATCHERS)]
        cleanup.callback(self.kill_all)

    def start(self, role):
        command = [sys.executable, "-P", actors.__file__, role, self.journal_path]
        return subprocess.Popen(command, cwd=self.ws.root, stdin=self.pipes[role][0])

    def burst(self, names, kills):
        wait_until(self.is_at_rest, 300)
        for name in names:
            self.hand_out(name, "foreign" if name.startswith("f") else "writer")
        victims = self.random.choices(["writer", "watcher", "worker"], [6, 3, 1], k=kills)
        for _ in range(victims.count("writer")):
            time.sleep(self.random.uniform(0, LONGEST_GAP))
            self.kill_writer()
        for victim in victims:
            if victim != "writer":
                self.kill_in_delivery(victim)
        # Not before the kills are over, or starting up would take the processors from the victims.
        self.writers += [self.start("writer") for _ in range(WRITERS - len(self.writers))]
        self.watchers += [Watch(self.ws) for _ in range(WATCHERS - len(self.watchers))]
        self.await_writes(names)

    def hand_out(self, name, role):
        os.write(self.pipes[role][1], name.encode())

    def await_writes(self, names):
        """A killed writer's Commitment is handed out again, as a caller with no answer would."""
        quiet_since = time.monotonic()

        def are_done():
            nonlocal quiet_since
            if self.catch_up():
                quiet_since = time.monotonic()
            elif time.monotonic() - quiet_since > 2:
                # Its writer died between taking it and noting so.
                quiet_since = time.monotonic()
                for name in sorted(name for name in set(names) - self.done if name.startswith("c")):
                    self.hand_out(name, "writer")
            return self.done.issuperset(names)

        wait_until(are_done, 300)

    def catch_up(self):
        for process in [*self.writers, self.foreign, *(watcher.process for watcher in self.watchers)]:
            assert process.poll() is None, f"{process.args} ended by itself"
        lines = self.journal.readlines()
        for pid, step, about in map(str.split, lines):
            self.in_hand[int(pid)] = about if step == "began" else None
            {"ready": self.ready, "done": self.done}.get(step, set()).add(about)
        return bool(lines)

    def is_at_rest(self):
        self.catch_up()
        return (
            all(str(writer.pid) in self.ready for writer in self.writers)
            and all("watching" in watcher.remarks for watcher in self.watchers)
            and not self.tasks.inbox(limit=1)
        )

    def kill_writer(self):
        writer = self.writers.pop(self.random.randrange(len(self.writers)))
        writer.kill()
        writer.wait()
        self.catch_up()
        self.figures["kills of writers"] += 1
        if name := self.in_hand.pop(writer.pid, None):
            self.figures["kills of writers with a write in hand"] += 1
            self.hand_out(name, "writer")

    def kill_in_delivery(self, victim):
        self.watchers = self.watchers or [Watch(self.ws)]
        is_busy = self.await_handler_call()
        # The one that has a worker is the one that delivers.
        workers, watcher = max(
            ((children_of(watcher.process.pid), watcher) for watcher in self.watchers), key=lambda one: one[0]
        )
        if victim == "worker" and workers and is_running(workers[-1]):
            with suppress(ProcessLookupError):
                os.kill(workers[-1], signal.SIGKILL)
        else:
            victim = "watcher"
            self.watchers.remove(watcher)
            watcher.kill()
        self.figures[f"kills of {victim}s"] += 1
        self.figures[f"kills of {victim}s just after a handler call"] += is_busy

    def await_handler_call(self):
        """False if none comes, as when the burst is already delivered."""
        size, deadline = self.calls.stat().st_size, time.monotonic() + LONGEST_TAKEOVER
        while self.calls.stat().st_size == size:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.0002)
        return True

    def kill_all(self):
        for process in [*self.writers, self.foreign, *(watcher.process for watcher in self.watchers)]:
            process.kill()
            process.wait()
        for ends in self.pipes.values():
            os.close(ends[0])
            os.close(ends[1])


def soak(ws, *, count, kills, seed):
    """Run it, check it, and give its figures."""
    started = time.monotonic()
    with ExitStack() as cleanup:
        run = Soak(ws, seed, cleanup)
        kinds = run.random.choices("fc", [FOREIGN_SHARE, 1 - FOREIGN_SHARE], k=count)
        names = [f"{kind}{number:0{actors.ID_BYTES - 1}}" for number, kind in enumerate(kinds)]
        bursts = [names[start : start + BURST] for start in range(0, count, BURST)]
        assert kills < WRITERS * len(bursts), "too many kills: a burst must leave a writer alive"
        for number, burst in enumerate(bursts):
            run.burst(burst, len(range(number, kills, len(bursts))))
        wait_until(run.is_at_rest, 300)
        for watcher in run.watchers:
            watcher.stop()
    return dict(run.figures) | verify(ws, names) | {"seconds": round(time.monotonic() - started)}


def verify(ws, names):
    """Against the log as a plain reader sees it, then the index as it was left, then a rebuilt one."""
    ws.run("create", "--type", "Note", "--props", {"content": "The next write clears any debris."})
    records = records_of(ws.log)
    created = [record["entity"] for record in records if record["op"] == "create"]

    def values(type_name, name):
        return sorted(entity["properties"][name] for entity in created if entity["type"] == type_name)

    assert values("Commitment", "description") == sorted(names), "a Commitment is lost or repeated"
    assert values("Task", "title") == sorted(names), "not exactly one Task per Commitment"
    assert values("Person", "name") == ["Ada"]
    links = Counter((record["rel"], record["to"]) for record in records if record["op"] == "relate")
    expected = [("fulfills", name) for name in names] + [("promises", n) for n in names if n.startswith("c")]
    assert links == Counter(expected), "a transaction is there only in part"
    assert task_titles(ws) == sorted(names)
    shutil.rmtree(ws.log.with_name(".ontobus"))
    assert task_titles(ws) == sorted(names)
    (status,) = ws.json("status", "--json", "--skill", "tasks")["consumers"]
    assert (status["backlog"], status["dead_letters"]) == (0, [])
    calls = [line.split() for line in whole_lines(ws.root.parent / "calls")]
    wait_until(lambda: not any(is_worker(pid) for pid in {pid for pid, _ in calls}))
    return {
        "commitments": len(names),
        "commitments by the foreign appender": sum(name.startswith("f") for name in names),
        "tasks": len(values("Task", "title")),
        "handler calls": len(calls),
        "failed attempts": sum(record["op"] == "fail" for record in records),
        "torn lines set aside": len(whole_lines(ws.log.with_suffix(".rejected"))),
        "log lines": len(records),
        "log bytes": ws.log.stat().st_size,
    }


def is_worker(pid):
    """Over a long run, an id may have passed to another process."""
    with suppress(OSError):
        return b"ontobus.bus.dispatch.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    return False


def time_limits(folder):
    """The slowest of three refusals, each from the start of the process with nothing cached."""
    seconds = {}
    for name, case in oversized.CASES.items():
        for _ in range(3):
            ws = Folder(Path(tempfile.mkdtemp(dir=folder)))
            oversized.prepare(ws, case)
            started = time.monotonic()
            oversized.assert_refused(ws, case)
            seconds[name] = max(seconds.get(name, 0), round(time.monotonic() - started, 2))
    return seconds


def idle_percent(ws, seconds):
    """The share of a core that each of two watchers takes, with its worker, while nothing happens."""

    def used(pid):
        own = sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat"))
        return own / 1e9 + sum(map(used, children_of(pid)))

    with ExitStack() as cleanup:
        watchers = {}
        for role, remark in (("delivering", "watching"), ("standing by", "standing by")):
            watchers[role] = Watch(ws)
            cleanup.callback(watchers[role].kill)
            watchers[role].await_remark(remark)
            commitments(ws, role)
            watchers["delivering"].await_report(role)
        time.sleep(2)
        before = {role: used(watcher.process.pid) for role, watcher in watchers.items()}
        time.sleep(seconds)
        return {
            role: round(100 * (used(watcher.process.pid) - before[role]) / seconds, 3)
            for role, watcher in watchers.items()
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commitments", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ONTOBUS_")]:
        del os.environ[name]
    folder = Path(tempfile.mkdtemp(prefix="ontobus-soak-"))
    print(f"Working in {folder}, which is kept if a check fails.", file=sys.stderr)
    ws = Folder(folder / "workspace")
    figures = {"soak": soak(ws, count=args.commitments, kills=args.kills, seed=args.seed)}
    idle = figures["idle, percent of a core"] = idle_percent(ws, 30)
    refusals = figures["seconds to refuse"] = time_limits(folder)
    print(json.dumps(figures | {"load average": [round(load, 1) for load in os.getloadavg()]}, indent=2))
    shutil.rmtree(folder)
    if max(idle.values()) >= 1 or max(refusals.values()) >= 1:
        sys.exit("An idle watcher must take under 1% of a core, and a refusal under a second.")


if __name__ == "__main__":
    main()
