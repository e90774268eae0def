"""The soak's writers. Each takes Commitment ids from standard input, and notes its progress in a journal."""

import json
import os
import sys
from contextlib import suppress

ID_BYTES = 8


def ids():
    """Several writers share the pipe, so none may read ahead."""
    while token := os.read(0, ID_BYTES):
        yield token.decode()


def write_through_ontobus(note):
    import ontobus

    with ontobus.connect("mail") as mail:
        mail.ensure("Person", {"name": "Ada"})
        note("ready", os.getpid())
        for name in ids():
            note("began", name)
            # The id is in use if a writer was killed between its commit and its note.
            with suppress(ontobus.Conflict), mail.transaction() as tx:
                message = tx.create("Note", {"content": name}, id=f"note-{name}")
                tx.create("Commitment", {"description": name}, id=name)
                tx.relate(message.id, "promises", name)
            note("done", name)


def append_without_a_lock(note):
    note("ready", os.getpid())
    for name in ids():
        entity = {"id": name, "type": "Commitment", "properties": {"description": name}}
        with open("memory/ontology/graph.jsonl", "a") as log:
            log.write(json.dumps({"op": "create", "entity": entity}) + "\n")
        note("done", name)


def main(role, journal):
    descriptor = os.open(journal, os.O_WRONLY | os.O_APPEND)

    def note(step, about):
        os.write(descriptor, f"{os.getpid()} {step} {about}\n".encode())

    (append_without_a_lock if role == "foreign" else write_through_ontobus)(note)


if __name__ == "__main__":
    main(*sys.argv[1:])
