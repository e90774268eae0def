"""Keep a Task for each Commitment: list the unfinished ones, or finish one."""

import argparse
import sys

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
    fulfill(tx, event.entity.id)


def fulfill(tx: ontobus.Transaction, task_id: str) -> None:
    for link in tx.related(task_id, "fulfills"):
        if link.entity.properties.get("status") not in ("fulfilled", "cancelled"):
            tx.update(link.entity.id, {"status": "fulfilled"})


def finish(skill: ontobus.Connection, task_id: str) -> None:
    with skill.transaction() as tx:
        if tx.get(task_id).type.casefold() != "task":
            raise ontobus.InvalidInput(f"{task_id} is not a Task", fix="`tasks.py list` shows the tasks")
        tx.update(task_id, {"status": "done"})
        fulfill(tx, task_id)


def unfinished(skill: ontobus.Connection) -> list[str]:
    names = {person.id: person.properties.get("name") for person in skill.query("Person")}
    lines = []
    for task in skill.query("Task", {"status": {"$in": ["open", "in_progress", "blocked"]}}, order="due"):
        due, assignee, title = (task.properties.get(name) for name in ("due", "assignee", "title"))
        line = f"{task.id}  {due or 'no date'}  {names.get(str(assignee), 'unassigned')}: {title}"
        # A title is someone else's text, and must not repaint the terminal.
        lines.append("".join(letter if letter.isprintable() else " " for letter in line))
    return lines


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("list", help="print the unfinished tasks, soonest first")
    commands.add_parser("done", help="finish a task, and fulfill its commitment").add_argument("id")
    args = parser.parse_args(argv)
    try:
        with ontobus.connect(__file__) as skill:
            if args.command == "done":
                finish(skill, args.id)
                print(f"Done: {args.id}")
            else:
                print("\n".join(unfinished(skill)) or "No unfinished tasks.")
    except ontobus.OntobusError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
