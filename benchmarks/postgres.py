"""The PostgreSQL store: exactly-once delivery under kills and restarts, and its rates.

    python -m benchmarks.postgres chaos
    python -m benchmarks.postgres rates

Both start a server of their own, on a Unix socket, with fsync on.
"""

import argparse
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path

import ontobus
from ontobus.graph.migration import migrate
from ontobus.graph.stores import store_at
from ontobus.support.workspace import Workspace
from tests.stores.server import Server

SKILLS = {
    "skills/mail/SKILL.md": """---
name: mail
description: Notes promises.
ontology: {writes: [Commitment]}
---
""",
    "skills/tasks/SKILL.md": """---
name: tasks
description: Makes a Task for each Commitment.
ontology:
  reads: [Commitment]
  writes: [Task, Commitment.status]
  subscribes: [{type: Commitment, handler: "tasks.py:on_commitment"}]
---
""",
    "skills/tasks/tasks.py": """
def on_commitment(event, tx):
    task = tx.create("Task", {"title": event.entity.id, "status": "open"})
    tx.relate(task.id, "fulfills", event.entity.id)
    tx.update(event.entity.id, {"status": "tracked"})
""",
    "memory/ontology/schema.yaml": "extends: builtin\n",
}

# It goes on after the last id that it reported, so a write that was confirmed and then lost stays missing.
WRITER = """
import pathlib, sys, time, ontobus
name, count, pause = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
with ontobus.connect("mail") as skill, open(f"{name}.done", "ab", buffering=0) as done:
    for number in range(done.tell(), count):
        while True:
            try:
                skill.create("Commitment", {"description": "Send the report"}, id=f"{name}-{number}")
            except ontobus.StoreUnavailable:
                continue
            except ontobus.Conflict:
                pass
            break
        done.write(b".")
        time.sleep(pause)
"""
WATCH = [sys.executable, "-m", "ontobus", "watch"]


def make_host(root, url):
    for path, text in (SKILLS | {"ontobus.yaml": f"store: {url}\n"}).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


class Process:
    """A command on one host, with its children."""

    def __init__(self, command, host):
        self._command, self._host = command, host
        self.start()

    def start(self):
        with open(self._host / "stderr", "ab") as errors:
            self.running = subprocess.Popen(
                self._command, cwd=self._host, stdout=subprocess.DEVNULL, stderr=errors, process_group=0
            )

    def kill(self):
        if self.running.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.running.pid, signal.SIGKILL)
        self.running.wait()


@contextmanager
def running(commands_and_hosts):
    processes = [Process(*pair) for pair in commands_and_hosts]
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()


def writer(name, count, pause=0):
    return [sys.executable, "-c", WRITER, name, str(count), str(pause)]


def chaos(server, folder, *, commitments=5000, kills=60, seed=8, pause=0.02, seconds=900):
    """4 writers and 2 watchers on two hosts. The mishaps are spread over the run by its progress."""
    rng, url = random.Random(seed), server.url()
    hosts = [make_host(folder / name, url) for name in ("one", "two")]
    each = commitments // 4
    writers = [(writer(f"w{number}", each, pause), hosts[number % 2]) for number in range(4)]
    # A Commitment and its Task are two entities, so the count of entities measures both kinds of work.
    mishaps = [(rng.uniform(0.05, 0.9), rng.choice(["writer", "watcher"])) for _ in range(kills)]
    mishaps = sorted([*mishaps, (0.3, "crash"), (0.6, "restart")])
    happened = Counter()
    started = time.monotonic()
    with (
        running(writers + [(WATCH, host) for host in hosts]) as processes,
        closing(store_at(Workspace(hosts[0]), url)) as store,
    ):
        while (done := store.read(lambda view: view.counts()[0]) / (8 * each)) < 1 or mishaps:
            has_failed = any(process.running.poll() for process in processes)
            is_late = time.monotonic() - started > seconds
            assert not has_failed and not is_late, [(host / "stderr").read_text() for host in hosts]
            if not mishaps or done < mishaps[0][0]:
                time.sleep(0.05)
                continue
            kind = mishaps.pop(0)[1]
            if kind in ("crash", "restart"):
                server.restart(crash=kind == "crash")
            else:
                victim = rng.choice(processes[:4] if kind == "writer" else processes[4:])
                if victim.running.poll() is not None:
                    continue
                victim.kill()
                victim.start()
            happened[kind] += 1
        assert [process.running.poll() for process in processes[4:]] == [None, None]
    subprocess.run([*WATCH, "--once"], cwd=hosts[0], check=True, capture_output=True)
    return tally(hosts[1]) | dict(happened) | {"seconds": round(time.monotonic() - started)}


def tally(host):
    with ontobus.connect(workspace=host) as graph, ontobus.connect("tasks", workspace=host) as tasks:
        commitments = graph.query("Commitment")
        tasks_of = Counter(task.properties["title"] for task in graph.query("Task"))
        return {
            "commitments": len(commitments),
            "tasks": tasks_of.total(),
            "without exactly one task": sum(tasks_of[one.id] != 1 for one in commitments),
            "untracked": sum(one.properties["status"] != "tracked" for one in commitments),
            "pending": len(tasks.inbox()),
        }


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_ms(work, times=200):
    work()
    return f"{statistics.median(timed(work) for _ in range(times)) * 1000:.2f} ms"


def commit_rate(hosts, count):
    """One writer process a host. The records' own times leave the start of Python out."""
    with running([(writer(f"w{number}", count), host) for number, host in enumerate(hosts)]) as processes:
        assert not any(process.running.wait() for process in processes)
    created = []
    for host in set(hosts):
        with ontobus.connect(workspace=host) as graph:
            created += [entity.created for entity in graph.query("Commitment")]
    return per_second(created)


def per_second(times):
    span = datetime.fromisoformat(max(times)) - datetime.fromisoformat(min(times))
    return f"{len(times) / span.total_seconds():,.0f}/s"


def latency(host, times=100):
    """From the start of a Commitment's commit until another connection is told of its Task."""
    taken, woken = [], threading.Event()
    url = (host / "ontobus.yaml").read_text().split()[1]
    with (
        running([(WATCH, host)]),
        ontobus.connect("mail", workspace=host) as mail,
        closing(store_at(Workspace(host), url)) as store,
        store.on_change(woken.set),
    ):
        for _ in range(times):
            started = time.perf_counter()
            promise = mail.create("Commitment", {"description": "Call back"}).id
            while not store.read(lambda view: view.relations(promise, "incoming")):  # noqa: B023
                assert woken.wait(60)
                woken.clear()
            taken.append(time.perf_counter() - started)
            time.sleep(0.02)
    return f"{statistics.median(taken) * 1000:.1f} ms"


def write_rates(server, folder):
    def host(name):
        return make_host(folder / name, server.url(name))

    yield "commits, 1 writer", commit_rate([host("single")], 3000)
    yield "commits, 4 writers in one workspace", commit_rate([host("shared")] * 4, 1250)
    yield "commits, 4 writers in 4 workspaces", commit_rate([host(f"own{n}") for n in range(4)], 1250)
    subprocess.run([*WATCH, "--once"], cwd=folder / "shared", check=True, capture_output=True)
    with ontobus.connect(workspace=folder / "shared") as graph:
        yield "deliveries from a backlog", per_second([task.created for task in graph.query("Task")])
    yield "Commitment to Task, median", latency(host("idle"))


def read_rates(server, folder, size):
    url = server.url()
    host = make_host(folder / "large", url)
    with open(Workspace(host).log, "w") as log:
        for number in range(size):
            properties = {"content": f"note {number:07} on the plan", "batch": number // 10}
            entity = {"id": f"n{number}", "type": "Note", "properties": properties}
            link = {"from": f"n{number}", "rel": "references", "to": f"n{number // 2}", "properties": {}}
            print(
                json.dumps({"op": "create", "entity": entity}),
                json.dumps({"op": "relate", **link}),
                sep="\n",
                file=log,
            )
    with closing(store_at(Workspace(host), "file")) as file, closing(store_at(Workspace(host), url)) as store:
        records = file.read(lambda view: view.head())
        taken = timed(lambda: migrate(file, store, lambda *_: nullcontext(lambda done: None)))
        yield f"migrate, {records:,} records, verified", f"{taken:.1f} s"
        with ontobus.connect(workspace=host) as graph:
            yield "first query on a property", f"{timed(lambda: graph.query('Note', {'batch': 7})):.1f} s"
            yield "first search", f"{timed(lambda: graph.search('0000777')):.1f} s"
            yield "get", median_ms(lambda: graph.get("n777"))
            yield "query, 10 results", median_ms(lambda: graph.query("Note", {"batch": 7}))
            yield "related, 3 results", median_ms(lambda: graph.related("n777", direction="both"))
            yield "search, 1 result", median_ms(lambda: graph.search("0000777"))
            yield "create", median_ms(lambda: graph.create("Note", {"content": "one more", "batch": -1}))
        get = [*WATCH[:-1], "get", "--id", "n777"]
        yield (
            "`ontobus get`",
            median_ms(lambda: subprocess.run(get, cwd=host, check=True, capture_output=True), 10),
        )
        yield "purge", f"{timed(lambda: store.purge('n777')):.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["chaos", "rates"])
    parser.add_argument("--seed", type=int, default=8)
    parser.add_argument("--entities", type=int, default=100_000, help="the size of the graph that is read")
    args = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ONTOBUS_")]:
        del os.environ[name]
    with Server(durable=True) as server, tempfile.TemporaryDirectory() as scratch:
        if args.what == "chaos":
            result = chaos(server, Path(scratch), seed=args.seed)
            print(json.dumps(result, indent=2))
            return int(not is_exact(result, 5000))
        for rates in (write_rates(server, Path(scratch)), read_rates(server, Path(scratch), args.entities)):
            for what, figure in rates:
                print(f"| {what} | {figure} |", flush=True)
        print("load average: {:.1f}".format(*os.getloadavg()))
    return 0


def is_exact(result, commitments):
    faults = [result[name] for name in ("without exactly one task", "untracked", "pending")]
    return result["commitments"] == result["tasks"] == commitments and not any(faults)


if __name__ == "__main__":
    sys.exit(main())
