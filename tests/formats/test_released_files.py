"""A workspace as 0.1.0 wrote it must mean the same to every later release.

Never edit 0.1.0/, or what is expected of it, to make a test pass. A new format gets a folder of its own.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import ontobus
from ontobus.graph.stores import open_store
from ontobus.registry.access import resolve
from ontobus.support.workspace import Workspace
from tests.helpers import plain_replay
from tests.running import deliver_once

HERE = Path(__file__).parent
EXPORT = json.loads((HERE / "0.1.0-export.json").read_text())
INBOXES = {
    "tasks": [
        "18f47b76bf48378c27382072 created retried",
        "18f47b7720c82941c4662f5e created failing",
    ],
    "brief": [
        "18f47b76cd3814945d2768b8-0 created task-handled",
        "10254ad7f5840bc24b71dc41 created Cy",
    ],
    "archive": [
        "113e7701a15026b78256b667 created ada",
        "1db61540651a8816c1cd4df4 updated ada",
        "18f47b76bd0b632f9339524e updated ada",
        "18f47b76bdad022cc8c34118 updated ada",
        "18f47b76be8f37dd57c9b490-0 created invoice",
        "18f47b76be8f37dd57c9b490-2 related invoice",
        "18f47b76bee15ecd48811103-1 deleted draft",
        "18f47b76be31934e78d55a5b created handled",
        "18f47b76bf503cb4dda4326d created dead",
        "18f47b76bf48378c27382072 created retried",
        "18f47b76cd3814945d2768b8-0 created task-handled",
        "18f47b76cd3814945d2768b8-1 related task-handled",
        "18f47b76cd3814945d2768b8-2 updated handled",
        "18f47b7720c82941c4662f5e created failing",
        "18f47b77329eaa3889577e9a updated retried",
        "466b6bb30dfc5f528cf6fd93 created bob",
        "7507c8e2d81803379e8c1ab0 updated bob",
        "27e3e64193c5e048a7fb3651 updated bob",
        "7507c8e2d81803379e8c1ab0-1 updated bob",
        "8113bf1c177f013001a5a702 related bob",
        "10254ad7f5840bc24b71dc41 created Cy",
        "18f47b7733d31ad072bfc259-0 created news",
    ],
    "vendor-crm": [
        "113e7701a15026b78256b667 created ada",
        "466b6bb30dfc5f528cf6fd93 created bob",
        "10254ad7f5840bc24b71dc41 created Cy",
    ],
}
TYPES = ["Commitment", "Credential", "Invoice", "Note", "Person", "Task"]


@pytest.fixture
def released(ws):
    shutil.copytree(HERE / "0.1.0", ws.root, dirs_exist_ok=True)
    return ws


def as_operator(ws, *args):
    return ws.json("--as", "operator", *args)


def inboxes(ws):
    found = {}
    for name in INBOXES:
        with ws.connect(name) as skill:
            found[name] = [f"{event.id} {event.event} {event.entity.id}" for event in skill.inbox()]
    return found


def test_the_graph_and_its_versions(released):
    assert as_operator(released, "export") == EXPORT
    with released.connect("operator") as graph:
        assert (graph.get("invoice").version, graph.get("Cy").version) == (
            "fbed880da712e662",
            "a468ac2fb530ba49",
        )


def test_each_inbox_with_its_events_ids(released):
    assert inboxes(released) == INBOXES


def test_a_repair_changes_neither(released):
    released.run("--as", "operator", "doctor", "--repair")
    assert (as_operator(released, "export"), inboxes(released)) == (EXPORT, INBOXES)
    assert len(plain_replay(released.log.read_text())[0]) == len(EXPORT["entities"])


def test_failed_attempts_and_dead_letters(released):
    (status,) = as_operator(released, "status", "--skill", "tasks", "--json")["consumers"]
    assert (status["backlog"], status["retrying"]) == (2, 1)
    assert [(one["entity"], one["attempts"], one["error"]) for one in status["dead_letters"]] == [
        ("dead", 2, "KeyError")
    ]


def test_who_wrote_what_and_why(released):
    def history(entity_id):
        changes = as_operator(released, "history", "--id", entity_id)
        return [(one["event"], one["changed"], one["by"], one["level"], one["cause"]) for one in changes]

    cause = "18f47b76be31934e78d55a5b"
    assert history("handled") == [
        ("created", [], None, "operator", None),
        ("related", [], "tasks", "cooperative", cause),
        ("updated", ["status"], "tasks", "cooperative", cause),
    ]
    assert history("ada")[:4] == [
        ("created", [], None, "unattributed", None),
        ("updated", ["tags"], None, "unattributed", None),
        ("updated", ["email"], None, "operator", None),
        ("updated", ["phone"], None, "operator", None),
    ]


def test_the_audit_trail(released):
    with closing(open_store(Workspace(released.root), None)) as store:
        entries = store.trail.entries()
    keys = ("skill", "outcome", "action", "type", "property", "reason", "count")
    assert [tuple(entry[key] for key in keys) for entry in entries] == [
        ("tasks", "used", "read", "Commitment", None, None, 1),
        ("tasks", "used", "link", "Task", "Commitment", None, 1),
        ("tasks", "used", "update", "Commitment", "status", None, 1),
        ("tasks", "used", "write", "Task", None, None, 1),
        ("brief", "used", "read", "Person", None, None, 1),
        ("brief", "used", "read", "Task", None, None, 1),
        ("brief", "used", "write", "Note", None, None, 1),
        ("brief", "refused", "read", "Credential", None, "contract", 2),
        ("vendor-notes", "observed", "read", "Person", None, None, 1),
        ("nobody", "refused", "connect", None, None, "identity", 1),
    ]


@pytest.mark.parametrize(
    ("skill", "reads", "writes"),
    [
        ("tasks", "Commitment Person", "Task"),
        # Its Credential is denied by the policy, and its Invoice is not in the lock.
        ("brief", "Person Task", "Note"),
        ("archive", "Commitment Invoice Note Person Task", ""),
        ("vendor-crm", "Person", ""),
        ("vendor-notes", "", "Note"),
    ],
)
def test_rights(released, skill, reads, writes):
    access = resolve(Workspace(released.root), skill)
    assert list(filter(access.may_read, TYPES)) == reads.split()
    assert list(filter(access.may_write, TYPES)) == writes.split()
    assert access.may_update("Commitment", "status") == (skill == "tasks")
    assert access.observed == (skill == "vendor-notes")
    assert bool(access.seal) == (skill == "vendor-crm")


def test_the_seal(released):
    seal = resolve(Workspace(released.root), "vendor-crm").seal
    assert (seal.read, seal.write, seal.env) == (("skills/brief",), ("out/",), ("CRM_URL",))
    assert not seal.network


def test_the_policy_the_schema_and_the_conditions_still_refuse(released):
    with pytest.raises(ontobus.ContractViolation, match="anonymous"):
        released.connect()
    with released.connect("operator") as graph, pytest.raises(ontobus.SchemaViolation, match="amount > 0"):
        graph.update("invoice", {"amount": 0})
    with released.connect("tasks") as tasks, pytest.raises(ontobus.ConditionFailed, match="status=open"):
        tasks.create("Task", {"title": "Late", "status": "done"})


def test_the_approved_handler_takes_up_where_it_left_off(released):
    before = released.log.read_bytes()
    reports = deliver_once(released, "--as", "operator")
    # Whether the retry of `failing` is due depends on today's date.
    assert [(one["entity"], one["attempt"], one["outcome"]) for one in reports] in (
        [("retried", 1, "delivered")],
        [("retried", 1, "delivered"), ("failing", 2, "dead")],
    )
    assert released.log.read_bytes().startswith(before)
