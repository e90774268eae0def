"""What a conversation's `forbid_flows` rule keeps from a caller whose contract would allow it."""

from contextlib import closing

from ontobus.bus.guard.exposure import Exposure
from ontobus.bus.session.local import LocalSession
from ontobus.support.workspace import Workspace


def test_a_barred_types_relations_are_left_out_even_for_a_reader_of_every_type(office):
    office.skill("greedy", reads=["*"])
    office.policy(forbid_flows=[{"from": "Salary", "to": "poster"}])
    workspace = Workspace(office.root)
    exposure = Exposure(workspace, str(office.root / "conversation"))
    exposure.use("poster")
    with closing(LocalSession(workspace, "greedy", exposure=exposure)) as session:
        entities, relations = session.export()
    assert [entity["id"] for entity in entities] == ["p1", "t1", "n1"]
    assert [relation["rel"] for relation in relations] == ["assigned_to"]
