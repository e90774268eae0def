import os

import ontobus


def remind(event, tx):
    if event.entity.id == "deferred":
        raise ontobus.Retry(after=5 * 86_400)
    if event.entity.id == "hopeless":
        raise ontobus.GiveUp("no one to remind")
    if event.entity.id == "failing" and os.path.exists("busy.txt"):
        os.remove("busy.txt")
        raise ontobus.Conflict("it has changed")
    if event.entity.id == "failing":
        raise KeyError("owner")
    tx.create("Note", {"content": "Overdue"}, id=f"overdue-{event.entity.id}")
