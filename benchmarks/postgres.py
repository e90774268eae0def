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
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import ontobus
from benchmarks import data
from benchmarks.harness import command_ms, in_turn, seconds, show
from ontobus.graph.migration import migrate
from ontobus.graph.revision import erasure
from ontobus.graph.stored_view import StoredView
from ontobus.graph.stores import store_at
from ontobus.support.workspace import Workspace
from tests.graph.stores.server import Server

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
ONTOBUS = [sys.executable, "-m", "ontobus"]
WATCH = [*ONTOBUS, "watch"]


def make_host(root: Path, url: str) -> Path:
    for path, text in (SKILLS | {"ontobus.yaml": f"store: {url}\n"}).items():
        data.write(root, path, text)
    return root


class Process:
    """A command on one host, with its children."""

    def __init__(self, command: list[str], host: Path) -> None:
        self._command, self._host = command, host
        self.start()

    def start(self) -> None:
        with open(self._host / "stderr", "ab") as errors:
            self.running = subprocess.Popen(
                self._command, cwd=self._host, stdout=subprocess.DEVNULL, stderr=errors, process_group=0
            )

    def kill(self) -> None:
        if self.running.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.running.pid, signal.SIGKILL)
        self.running.wait()


@contextmanager
def running(commands_and_hosts: Sequence[tuple[list[str], Path]]) -> Iterator[list[Process]]:
    processes = [Process(*pair) for pair in commands_and_hosts]
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()


def writer(name: str, count: int, pause: float = 0) -> list[str]:
    return [sys.executable, "-c", WRITER, name, str(count), str(pause)]


def chaos(
    server: Server,
    folder: Path,
    *,
    commitments: int = 5000,
    kills: int = 60,
    seed: int = 8,
    pause: float = 0.02,
    patience: float = 900,
) -> dict[str, int]:
    """4 writers and 2 watchers on two hosts. The mishaps are spread over the run by its progress."""
    rng, url = random.Random(seed), server.url()
    hosts = [make_host(folder / name, url) for name in ("one", "two")]
    each = commitments // 4
    writers = [(writer(f"w{number}", each, pause), hosts[number % 2]) for number in range(4)]
    # A Commitment and its Task are two entities, so the count of entities measures both kinds of work.
    mishaps = [(rng.uniform(0.05, 0.9), rng.choice(["writer", "watcher"])) for _ in range(kills)]
    mishaps = sorted([*mishaps, (0.3, "crash"), (0.6, "restart")])
    happened: Counter[str] = Counter()
    started = time.monotonic()
    with (
        running(writers + [(WATCH, host) for host in hosts]) as processes,
        closing(store_at(Workspace(hosts[0]), url)) as store,
    ):
        while (done := store.read(lambda view: view.counts()[0]) / (8 * each)) < 1 or mishaps:
            has_failed = any(process.running.poll() for process in processes)
            is_late = time.monotonic() - started > patience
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


def tally(host: Path) -> dict[str, int]:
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


def is_exact(result: dict[str, int], commitments: int) -> bool:
    faults = [result[name] for name in ("without exactly one task", "untracked", "pending")]
    return result["commitments"] == result["tasks"] == commitments and not any(faults)


def median(measure: Callable[[], float], rounds: int) -> float:
    return in_turn(rounds, only=measure)["only"]


def per_second(hosts: set[Path], type_name: str) -> float:
    """By the entities' own times, which leave the start of Python out."""
    times = []
    for host in hosts:
        with ontobus.connect(workspace=host) as graph:
            times += [datetime.fromisoformat(str(entity.created)) for entity in graph.query(type_name)]
    return len(times) / (max(times) - min(times)).total_seconds()


def commit_rate(hosts: list[Path], commits: int = 2000) -> float:
    """One writer process a host."""
    writers = [(writer(f"w{number}", commits // len(hosts)), host) for number, host in enumerate(hosts)]
    with running(writers) as processes:
        assert not any(process.running.wait() for process in processes)
    return per_second(set(hosts), "Commitment")


def latency_ms(host: Path, url: str) -> float:
    """From the start of a Commitment's commit until another connection is told of its Task."""
    woken = threading.Event()

    def promise_and_wait() -> None:
        promise = mail.create("Commitment", {"description": "Call back"}).id
        while not store.read(lambda view: view.relations(promise, "incoming")):
            assert woken.wait(60)
            woken.clear()

    def when_idle() -> float:
        time.sleep(0.02)
        return 1000 * seconds(promise_and_wait)

    with (
        running([(WATCH, host)]),
        ontobus.connect("mail", workspace=host) as mail,
        closing(store_at(Workspace(host), url)) as store,
        store.on_change(woken.set),
    ):
        return median(when_idle, 100)


def write_rates(server: Server, folder: Path) -> None:
    def host(name: str) -> Path:
        return make_host(folder / name, server.url(name))

    shared = host("shared")
    show("Commits of one `create`, 1 writer", commit_rate([host("single")]), "a second")
    show("4 writers in one workspace", commit_rate([shared] * 4), "a second")
    show("4 writers in 4 workspaces", commit_rate([host(f"own{n}") for n in range(4)]), "a second")
    subprocess.run([*WATCH, "--once"], cwd=shared, check=True, capture_output=True)
    show("Deliveries from a backlog", per_second({shared}, "Task"), "a second")
    show("From a Commitment to its Task, median", latency_ms(host("idle"), server.url("idle")), "ms")


def read_rates(server: Server, folder: Path, size: int) -> None:
    url, host = server.url(), data.workspace(folder / "large", size)
    data.write(host, "ontobus.yaml", f"store: {url}\n")
    with closing(store_at(Workspace(host), "file")) as file, closing(store_at(Workspace(host), url)) as store:
        records = file.read(StoredView.head)
        taken = seconds(lambda: migrate(file, store, lambda *_: nullcontext(lambda done: None)))
        show(f"`migrate` of {records:,} records, with verification", taken, "s")
        look_ups(host, size // 3)
        show("`purge`", seconds(lambda: store.rewrite(erasure(data.task_id(0)))), "s")


def look_ups(host: Path, number: int) -> None:
    task, properties = data.task_id(number), data.task_properties(number)
    with ontobus.connect(workspace=host) as graph:
        query = partial(graph.query, "Task", {"title": properties["title"]})
        search = partial(graph.search, str(number))
        related = partial(graph.related, task, direction="both")
        show("The first query on a property", seconds(query), "s")
        show("The first search", seconds(search), "s")
        calls: dict[str, Callable[[], object]] = {
            "`get`": partial(graph.get, task),
            f"`query` by a property, {len(query())} found": query,
            f"`related`, {len(related())} found": related,
            f"`search`, {len(search())} found": search,
            "`create`, with both indexes to keep up": partial(graph.create, "Task", properties),
        }
        for name, call in calls.items():
            show(f"{name}, median", 1000 * median(partial(seconds, call), 200), "ms")
    get = partial(command_ms, [*ONTOBUS, "get", "--id", task], host)
    show("`ontobus get`, a new process, median", median(get, 7), "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["chaos", "rates"])
    parser.add_argument("--seed", type=int, default=8)
    parser.add_argument("--entities", type=int, default=50_000, help="the size of the graph that is read")
    args = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ONTOBUS_")]:
        del os.environ[name]
    with Server(durable=True) as server, tempfile.TemporaryDirectory() as scratch:
        if args.what == "chaos":
            result = chaos(server, Path(scratch), seed=args.seed)
            print(json.dumps(result, indent=2))
            return int(not is_exact(result, 5000))
        write_rates(server, Path(scratch))
        read_rates(server, Path(scratch), args.entities)
        print("load average: {:.1f}".format(*os.getloadavg()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
