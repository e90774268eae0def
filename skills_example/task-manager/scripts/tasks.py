"""Keep a Task for each Commitment: list the unfinished or overdue ones, finish them, or dismiss them."""

import argparse
import io
import os
import sys

from task_lists import listing, overdue_tasks, unfinished_tasks

import ontobus


def on_commitment(event: ontobus.Event, tx: ontobus.Transaction) -> None:
    """The watcher commits these writes with the acknowledgement, so a crash can't make a second Task."""
    commitment = event.entity.properties
    task = {
        "title": commitment.get("description"),
        "status": "open",
        "assignee": commitment.get("owner"),
        "due": commitment.get("due"),
    }
    created = tx.create("Task", {name: value for name, value in task.items() if value is not None})
    tx.relate(created.id, "fulfills", event.entity.id)
    tx.update(event.entity.id, {"status": "tracked"})


def on_task_done(event: ontobus.Event, tx: ontobus.Transaction) -> None:
    settle(tx, event.entity.id, "fulfilled", unless="cancelled")


def on_task_cancelled(event: ontobus.Event, tx: ontobus.Transaction) -> None:
    settle(tx, event.entity.id, "cancelled", unless="fulfilled")


def settle(tx: ontobus.Transaction, task_id: str, status: str, unless: str | None = None) -> None:
    """Give that status to the Commitments that a Task fulfills, but for those whose status is `unless`."""
    for link in tx.related(task_id, "fulfills"):
        if link.entity.properties.get("status", "pending") not in (status, unless):
            tx.update(link.entity.id, {"status": status})


def finish(tx: ontobus.Transaction, task_id: str) -> None:
    _set_status(tx, task_id, "done")
    settle(tx, task_id, "fulfilled", unless="cancelled")


def dismiss(tx: ontobus.Transaction, task_id: str) -> None:
    """Cancel a Task and its Commitment, even a fulfilled one: the user says that it was no promise."""
    _set_status(tx, task_id, "cancelled")
    settle(tx, task_id, "cancelled")


def reopen(tx: ontobus.Transaction, task_id: str) -> None:
    _set_status(tx, task_id, "open")
    settle(tx, task_id, "tracked")


def _set_status(tx: ontobus.Transaction, task_id: str, status: str) -> None:
    if tx.get(task_id).type.casefold() != "task":
        raise ontobus.InvalidInput(f"{task_id} is not a Task", fix="`tasks.py list` shows the tasks")
    tx.update(task_id, {"status": status})


def list_tasks(skill: ontobus.Connection, args: argparse.Namespace) -> list[str]:
    return listing(skill, args.find(skill)) or [args.if_none]


def change_tasks(skill: ontobus.Connection, args: argparse.Namespace) -> list[str]:
    task_ids = list(dict.fromkeys(args.ids))
    with skill.transaction() as tx:
        for task_id in task_ids:
            args.change(tx, task_id)
    return [f"{args.outcome}: {task_id}" for task_id in task_ids]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, find, if_none, summary in (
        ("list", unfinished_tasks, "No unfinished tasks.", "print the unfinished tasks, soonest first"),
        ("overdue", overdue_tasks, "No overdue tasks.", "print those whose time or day has passed"),
    ):
        commands.add_parser(name, help=summary).set_defaults(run=list_tasks, find=find, if_none=if_none)
    for name, change, outcome, summary in (
        ("done", finish, "Done", "finish tasks, and fulfill their commitments"),
        ("dismiss", dismiss, "Dismissed", "cancel false or stale tasks, and their commitments"),
        ("reopen", reopen, "Reopened", "take back `done` or `dismiss`"),
    ):
        command = commands.add_parser(name, help=summary)
        command.add_argument("ids", nargs="+", metavar="TASK_ID")
        command.set_defaults(run=change_tasks, change=change, outcome=outcome)
    return parser


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with ontobus.connect(__file__) as skill:
            lines = args.run(skill, args)
    except ontobus.OntobusError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    try:
        print("\n".join(lines), flush=True)
    except BrokenPipeError:
        # The reader has gone. Without this, Python would fail to flush once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


if __name__ == "__main__":
    sys.exit(main())
