"""Writers, watchers and a foreign appender on one store, with SIGKILLs landing in the middle of their work.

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
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from tests.graph.stores.server import Server
from tests.helpers import ONTOBUS, Folder, wait_until
from tests.reliability import actors, oversized, soak_skills
from tests.running import Watch, children_of, commitments, cpu_seconds, is_running

WRITERS, WATCHERS = 8, 2
BURST = 50
"""Commitments handed out at once. The kills follow within milliseconds, so that they find work in hand."""
LONGEST_GAP = 0.015
LONGEST_CALL = 0.012
"""A kill in delivery comes up to this long after a handler is called: within the call, or its commit."""
FOREIGN_SHARE = 0.1
HELD_SHARE = 0.75
VICTIMS = {"writer": 3, "watcher": 2, "parent": 1, "worker": 1}
"""With their shares of the kills. A parent is the process that forks a skill's workers."""


class Soak:
    def __init__(self, ws, seed, writers, cleanup):
        self.ws = ws
        self.writer_count = writers
        self.random = random.Random(seed)
        self.figures = Counter()
        self.ready, self.done, self.in_hand = set(), set(), {}
        soak_skills.install(ws)
        self.calls = cleanup.enter_context(ws.write("../calls", "").open())
        self.journal_path = ws.write("../journal", "")
        self.journal = cleanup.enter_context(self.journal_path.open())
        self.consumers = [cleanup.enter_context(ws.connect(skill)) for skill in ("tasks", "chaser")]
        self.pipes = {role: os.pipe() for role in ("writer", "foreign")}
        self.writers = [self.start("writer") for _ in range(writers)]
        self.foreign = self.start("foreign")
        self.watchers = [Watch(ws, command=ONTOBUS) for _ in range(WATCHERS)]
        cleanup.callback(self.kill_all)

    def start(self, role):
        command = [sys.executable, "-P", actors.__file__, role, self.journal_path]
        return subprocess.Popen(command, cwd=self.ws.root, stdin=self.pipes[role][0])

    def burst(self, names, victims):
        wait_until(self.is_at_rest, 300)
        assert victims.count("writer") < len(self.writers), "too many kills: one writer must stay alive"
        in_delivery = [victim for victim in victims if victim != "writer"]
        # One is kept back for each kill in delivery, so that a handler call is sure to come.
        baits = [name for name in names if name.startswith("c")][: len(in_delivery)]
        for name in names:
            if name not in baits:
                self.hand_out(name, "foreign" if name.startswith("f") else "writer")
        for _ in range(victims.count("writer")):
            time.sleep(self.random.uniform(0, LONGEST_GAP))
            self.kill_writer()
        for victim, bait in zip(in_delivery, baits, strict=True):
            self.kill_in_delivery(victim, bait)
        # Not before the kills are over, or starting up would take the processors from the victims.
        self.writers += [self.start("writer") for _ in range(self.writer_count - len(self.writers))]
        self.watchers += [Watch(self.ws, command=ONTOBUS) for _ in range(WATCHERS - len(self.watchers))]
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
            and not any(consumer.inbox(limit=1) for consumer in self.consumers)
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

    def kill_in_delivery(self, victim, bait):
        """Kill the worker of the next handler call of some kind, or its parent, or its watcher."""
        self.watchers = self.watchers or [Watch(self.ws, command=ONTOBUS)]
        call = self.random.choice(soak_skills.CALLS)
        self.calls.read()
        hold = self.ws.root.parent / f"hold-{call}"
        # A watcher is better killed while it commits, and a worker sometimes while it is idle.
        if victim != "watcher" and self.random.random() < HELD_SHARE:
            hold.touch()
        self.hand_out(bait, "writer")
        watcher, parent, worker = self.await_call(call)
        time.sleep(self.random.uniform(0, LONGEST_CALL))
        if victim == "watcher":
            self.watchers.remove(watcher)
            watcher.kill()
        else:
            pid = parent if victim == "parent" else worker
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda: not is_running(pid))
        hold.unlink(missing_ok=True)
        self.figures[f"kills of {victim}s"] += 1
        self.figures[f"kills after a call for a {call}"] += 1

    def await_call(self, wanted):
        """The watcher, the parent and the worker of the next such call."""
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            callers = {int(pid) for call, pid in map(str.split, self.calls.readlines()) if call == wanted}
            if callers and (family := self.family_of(callers)):
                return family
            time.sleep(0.0005)
        raise AssertionError(f"no handler was called for a {wanted}")

    def family_of(self, workers):
        """That of one of these workers. None if each has lost its parent or its watcher."""
        for watcher in self.watchers:
            for parent in children_of(watcher.process.pid):
                for worker in workers.intersection(children_of(parent)):
                    return watcher, parent, worker
        return None

    def kill_all(self):
        for process in [*self.writers, self.foreign, *(watcher.process for watcher in self.watchers)]:
            process.kill()
            process.wait()
        for ends in self.pipes.values():
            os.close(ends[0])
            os.close(ends[1])


def soak(ws, store, *, count, kills, seed, writers=WRITERS):
    """Run it on the store that the policy of `ws` names, check it, and give its figures."""
    started = time.monotonic()
    with ExitStack() as cleanup:
        run = Soak(ws, seed, writers, cleanup)
        foreign = FOREIGN_SHARE if store == "file" else 0
        kinds = run.random.choices("fc", [foreign, 1 - foreign], k=count - 1)
        names = [f"{kind}{number:0{actors.ID_BYTES - 1}}" for number, kind in enumerate([*kinds, "c"])]
        bursts = [names[:-1][start : start + BURST] for start in range(0, count - 1, BURST)]
        victims = list(islice(cycle(Counter(VICTIMS).elements()), kills))
        run.random.shuffle(victims)
        for number, burst in enumerate(bursts):
            run.burst(burst, victims[number :: len(bursts)])
        # The last comes alone, since behind a backlog a timer that fires early would not show.
        run.burst(names[-1:], [])
        # Until their time, the last timers are in no inbox.
        time.sleep(max(soak_skills.DELAY, actors.LAST_DUE))
        wait_until(run.is_at_rest, 300)
        for watcher in run.watchers:
            watcher.stop()
    figures = dict(sorted(run.figures.items())) | soak_skills.verify(ws, names, store)
    return figures | {"seconds": round(time.monotonic() - started)}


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
    """The share of a core that each of two watchers takes while nothing happens."""
    with ExitStack() as cleanup:
        watchers = {}
        for role, remark in (("delivering", "watching"), ("standing by", "standing by")):
            watchers[role] = Watch(ws, command=ONTOBUS)
            cleanup.callback(watchers[role].kill)
            watchers[role].await_remark(remark)
            commitments(ws, role)
            watchers["delivering"].await_report(role)
        # A worker that ended later would take the time that it had used out of the sum.
        wait_until(lambda: not children_of(watchers["delivering"].process.pid), 60)
        time.sleep(2)
        before = {role: cpu_seconds(watcher.process.pid) for role, watcher in watchers.items()}
        time.sleep(seconds)
        return {
            role: round(100 * (cpu_seconds(watcher.process.pid) - before[role]) / seconds, 3)
            for role, watcher in watchers.items()
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commitments", type=int, default=3000)
    parser.add_argument("--kills", type=int, default=420)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", choices=["file", "postgresql"], default="file")
    args = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ONTOBUS_")]:
        del os.environ[name]
    folder = Path(tempfile.mkdtemp(prefix="ontobus-soak-"))
    print(f"Working in {folder}, which is kept if a check fails.", file=sys.stderr)
    ws = Folder(folder / "workspace")
    with ExitStack() as cleanup:
        store = "file" if args.store == "file" else cleanup.enter_context(Server(durable=True)).url()
        ws.policy(store=store)
        figures = {"soak": soak(ws, store, count=args.commitments, kills=args.kills, seed=args.seed)}
        idle = figures["idle, percent of a core"] = idle_percent(ws, 30)
    refusals = {}
    if store == "file":
        refusals = figures["seconds to refuse"] = time_limits(folder)
    print(json.dumps(figures | {"load average": [round(load, 1) for load in os.getloadavg()]}, indent=2))
    shutil.rmtree(folder)
    slow = [name for name, seconds in refusals.items() if seconds >= oversized.CASES[name].seconds]
    if max(idle.values()) >= 1 or slow:
        sys.exit(f"An idle watcher must take under 1% of a core. Refused too slowly: {slow or 'nothing'}.")


if __name__ == "__main__":
    main()
