"""The demo's steps. Ids and times differ from run to run, so entities are shown by their words."""

import json
from collections import Counter
from itertools import count
from pathlib import Path

from ontobus import ConditionFailed, Connection, ContractViolation, Entity
from ontobus.cli.demo.processes import Watch, expect, run, show, watching
from ontobus.cli.output import say
from ontobus.support.workspace import Workspace

_EMAIL = "skills/email-commitments"
# Without --since, the skill adds a note once the sample is a year old.
_SAMPLE = (f"{_EMAIL}/assets/sample.mbox", "--since", "2026-03-01")
_READ_MAIL = ("python", f"{_EMAIL}/scripts/read_mail.py", *_SAMPLE)
_AS_DAILY_BRIEF = ("ontobus", "--as", "daily-brief")
_AS_TASK_MANAGER = ("ontobus", "--as", "task-manager")


def tour(root: Path, graph: Connection) -> None:
    """Run the demo's steps. `graph` is the operator's view, by which each is checked."""
    numbers = count(1)

    def step(title: str) -> None:
        number = next(numbers)
        if number > 1:
            say()
        say(f"{number}. {title}")
        say()

    step("Each skill declares a contract in its SKILL.md. None names another.")
    expect("no findings" in run(root, "ontobus", "scan"), "sound contracts")
    step("The contracts alone tell who feeds whom.")
    run(root, "ontobus", "map")
    step("The watcher starts, and the email skill reads a mailbox in a process of its own.")
    with watching(root) as watch:
        run(root, *_READ_MAIL)
        step("Each Commitment arrives at the task skill and becomes a linked Task.")
        _deliveries(watch, graph)
        step("A read outside the contract is refused: the brief may not see the mail.")
        run(root, *_AS_DAILY_BRIEF, "query", "--type", "Message", code=ContractViolation.exit_code)
        step("A broken postcondition rolls back the whole transaction, its valid first step too.")
        _rollback(root, graph)
        step("The email skill runs again, and nothing is duplicated.")
        _second_run(root, graph)


def _deliveries(watch: Watch, graph: Connection) -> None:
    promised = len(graph.query("Commitment"))
    expect(promised, "Commitments from the mailbox")
    for _ in range(promised):
        delivery = watch.next_delivery()
        commitment = graph.get(delivery["entity"])
        links = graph.related(commitment.id, "fulfills", "incoming")
        expect(len(links) == 1, f"one Task for {commitment.id}, not {len(links)}")
        task, status = links[0].entity, commitment.properties["status"]
        expect(status == "tracked", f"{commitment.id} to be tracked, not {status}")
        expect(task.properties.get("assignee") == commitment.properties["owner"], "the owner to get the Task")
        show(
            f"{delivery['skill']} <- {delivery['event']} {delivery['type']} "
            f'"{commitment.properties["description"]}": {delivery["outcome"]}\n'
            f"    {_described(task, graph)} --{links[0].relation}--> {commitment.type} ({status})"
        )


def _described(task: Entity, graph: Connection) -> str:
    status, assignee, due = (task.properties.get(name) for name in ("status", "assignee", "due"))
    return f"{task.type} ({status}, {graph.get(str(assignee)).properties['name']}, due {due})"


def _rollback(root: Path, graph: Connection) -> None:
    assignee = graph.query("Task")[0].properties["assignee"]
    steps = []
    for number, (name, status) in enumerate((("draft", "open"), ("review", "done")), 1):
        properties = {"title": name, "status": status, "assignee": assignee}
        steps.append({"op": "create", "type": "Task", "id": name, "properties": properties})
        show(f"# step {number} of the plan on standard input: create the Task {name}, with status {status}")
    before = _log(root)
    printed = run(
        root, *_AS_TASK_MANAGER, "plan", "-", stdin=json.dumps(steps), code=ConditionFailed.exit_code
    )
    expect("postcondition" in printed, "the postcondition to be the cause")
    expect(_log(root) == before, "the log to be unchanged")
    show("The log is unchanged, byte for byte.")


def _second_run(root: Path, graph: Connection) -> None:
    before = _log(root)
    show(f"before: {_census(graph)}")
    run(root, *_READ_MAIL)
    show(f"after:  {_census(graph)}")
    expect(_log(root) == before, "the second run to write nothing")


def _census(graph: Connection) -> str:
    counts = Counter(entity.type for entity in graph.query())
    return ", ".join(f"{number} {name}" for name, number in sorted(counts.items()))


def _log(root: Path) -> bytes:
    return Workspace(root).log.read_bytes()
