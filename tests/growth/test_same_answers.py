"""The ways of doing less work give the answers that doing all of it would."""

import random
import unicodedata
from contextlib import closing
from itertools import repeat

import pytest

from benchmarks.growth.shapes import url
from ontobus import ConditionFailed, SchemaViolation
from ontobus.bus.api.opening import open_session
from ontobus.graph.stored_view import StoredView
from ontobus.graph.tables import lookahead

EVENTS = ["created", "updated", "deleted", "related", "unrelated"]


def random_step(chance, living):
    name, other = chance.choice("abcdef"), chance.choice("abcdef")
    values = {chance.choice(["state", "size", "note"]): chance.choice(["open", "shut", 1])}
    if name not in living:
        living.add(name)
        kind = chance.choice(["Item", "Item", "Item", "Secret"])
        return {"op": "create", "id": name, "type": kind, "properties": {"state": "open"} | values}
    luck = chance.random()
    if luck < 0.08:
        living.remove(name)
        return {"op": "delete", "id": name}
    if luck < 0.4 and other in living:
        return {"op": "relate", "from": name, "rel": chance.choice(["near", "far"]), "to": other}
    if luck < 0.5:
        return {"op": "update", "id": name, "unset": list(values)}
    return {"op": "update", "id": name, "properties": values}


def test_looking_ahead_changes_no_answer(ws, store_url, monkeypatch):
    sights = {
        "whole": {"reads": ["Item"]},
        "rows": {"reads": ["Item"], "read_where": {"Item": {"state": "open"}}},
        "part": {"reads": ["Item.size"]},
        "own": {"reads": ["Item"], "writes": ["*"], "read_where": {"Item": "own"}},
    }
    for skill, rights in sights.items():
        ws.skill(skill, subscribes=[{"type": "Item", "events": EVENTS, "own": True}], **rights)
    chance, living = random.Random(4), set()
    for writer in ("own", None, "own"):
        with closing(open_session(writer, ws.root)) as session:
            session.commit([random_step(chance, living) for _ in range(35)])

    def answers():
        for skill in sights:
            with closing(open_session(skill, ws.root)) as session:
                history, ids = session.history(), [one["id"] for one in session.query("Item", None)]
                for name in ids:
                    own_events = [one for one in session.history(name) if one["entity"] == name]
                    assert own_events == [one for one in history if one["entity"] == name]
                yield (
                    history,
                    session.inbox()["events"],
                    [session.related(one, None, "both", 3) for one in ids],
                )

    monkeypatch.setattr(lookahead, "PAGE", 7)
    monkeypatch.setattr(lookahead, "page_sizes", lambda wanted: repeat(5))
    by_the_page = list(answers())
    assert all(history and events for history, events, _ in by_the_page)
    monkeypatch.setattr(StoredView, "ahead", lambda self, items, needs, **options: iter(items))
    assert by_the_page == list(answers())


def test_long_texts_are_told_apart_as_they_change(ws, store_url):
    ws.schema("types: {Page: {unique: [url]}, Other: {}}")
    with ws.connect() as graph:
        for number in range(40):
            graph.create("Page", {"url": url(f"é{number}")}, id=f"p{number}")
        graph.create("Other", {"url": url("é1")})
        graph.update("p2", {"url": url("moved")})
        for taken in (url("é0"), url("é39"), url("moved"), unicodedata.normalize("NFD", url("é1"))):
            with pytest.raises(SchemaViolation, match="unique"):
                graph.create("Page", {"url": taken})
        freed = graph.create("Page", {"url": url("é2")})
        wanted = {"url": {"$in": [url("é2"), url("é1"), "short"]}}
        assert [page.id for page in graph.query("Page", wanted)] == ["p1", freed.id]


def test_a_count_of_links_is_exact_past_a_page_and_within_a_transaction(ws, store_url):
    ws.skill("keeper", writes=["*"], postconditions=["Each Hub is linked to at most 40 Leaf"])
    with ws.connect("keeper") as graph:
        with graph.transaction() as tx:
            tx.create("Hub", {}, id="hub")
            for number in range(80):
                other = tx.create("Leaf" if number % 2 else "Stone", {}, id=f"e{number}")
                tx.relate("hub", f"holds{number % 3}", other.id)
                tx.relate(other.id, "near", "hub")
        graph.create("Leaf", {}, id="spare")
        with pytest.raises(ConditionFailed):
            graph.relate("spare", "near", "hub")
        with graph.transaction() as tx:
            tx.delete("e79")
            tx.relate("spare", "near", "hub")
