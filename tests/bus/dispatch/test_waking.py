"""A commit wakes the dispatchers that it gives work, and leaves the others alone."""

import math
import os
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from ontobus.bus.dispatch.deliveries import Deliveries
from ontobus.bus.dispatch.waker import Waker
from ontobus.bus.session.local import LocalSession
from ontobus.graph.news import MOST_RECORDS
from ontobus.graph.notes import folder_note
from ontobus.support.workspace import Workspace
from tests.bus.inbox.test_random_histories import random_contract
from tests.bus.inbox.trial import Trial
from tests.graph.stores.fixtures import command, postgres, store_url  # noqa: F401
from tests.running import commitments, foreign_create, handler_skill, save_by_rename

SEEDS = int(os.environ.get("ONTOBUS_TEST_SEEDS", "2"))


class Sleeper:
    """Looks for a skill's events as its dispatcher would, and notes when it is woken."""

    def __init__(self, ws, name):
        self.name = name
        self.session = LocalSession(Workspace(ws.root), name)
        self.look()

    def look(self):
        due = Deliveries(self.session).due()
        self.interest, self.is_woken = due.interest, False
        self.wait = 0 if due.batches else due.wait or math.inf

    def wake(self):
        self.is_woken = True

    def close(self):
        self.session.close()


class Sleepers(ExitStack):
    def __init__(self, ws, *names):
        super().__init__()
        self.all = [self.enter_context(closing(Sleeper(ws, name))) for name in names]
        self.waker = Waker(Workspace(ws.root), self.all[0].session.store, lambda: self.all)
        self.woken()

    def woken(self):
        """Who is woken by the commits since the last call. Fails if another has work, or an earlier timer."""
        self.waker.poll()
        woken = [one.name for one in self.all if one.is_woken]
        for one in self.all:
            may_wait = 0 if one.is_woken else one.wait - 600
            one.look()
            assert one.wait >= may_wait, f"{one.name} was not woken"
        return woken


def test_only_those_are_woken_whose_type_event_and_filter_fit(ws, store_url):  # noqa: F811
    handler_skill(ws, name="north", reads=["Ticket"], where={"desk": "north"})
    handler_skill(ws, name="south", reads=["Ticket"], where={"desk": "south"})
    handler_skill(ws, name="closing", reads=["Ticket"], events=["updated"], when={"state": "closed"})
    handler_skill(ws, name="timer", reads=["Ticket"], at="due")
    commitments(ws, "c1")
    with ws.connect() as operator, Sleepers(ws, "north", "south", "closing", "timer") as sleepers:
        operator.create("Person", {"name": "Ada"})
        operator.create("Ticket", {"desk": "west"}, id="t")
        operator.update("t", {"state": "open"})
        assert sleepers.woken() == []
        operator.update("t", {"due": "2999-01-01"})
        assert sleepers.woken() == ["timer"]
        operator.update("t", {"desk": "south"})
        assert sleepers.woken() == ["south"]
        operator.update("t", {"state": "closed", "desk": "west"})
        assert sleepers.woken() == ["south", "closing"]


def test_a_replayed_event_wakes_its_skill(ws, store_url, command):  # noqa: F811
    handler_skill(ws, name="tasks", reads=["Ticket"])
    handler_skill(ws, name="other", reads=["Lead"])
    with ws.connect() as operator, ws.connect("tasks") as tasks:
        operator.create("Ticket", {})
        tasks.ack(*tasks.inbox())
    with Sleepers(ws, "tasks", "other") as sleepers:
        command("replay", "--skill", "tasks", "--since", "1h")
        assert sleepers.woken() == ["tasks"]


def test_a_note_wakes_only_the_skill_whose_inbox_it_changes(ws):
    handler_skill(ws, name="tasks", reads=["Ticket"])
    handler_skill(ws, name="other", reads=["Lead"])
    commitments(ws, "c1")
    with Sleepers(ws, "tasks", "other") as sleepers:
        with ws.connect("other") as other:
            other.create("Task", {"title": "Its first write notes its folder", "status": "open"})
        assert '"inbox"' in ws.log.read_text()
        assert sleepers.woken() == []
        note = {"skill": "earlier", "consumer": "earlier", "folder": "skills/tasks"}
        ws.append({"ontobus": {"v": 1, "id": "merged", "inbox": note}, **folder_note("earlier")})
        assert sleepers.woken() == ["tasks"]


def test_a_relation_wakes_a_skill_once_its_far_end_comes_into_sight(ws):
    subscription = {"type": "Ticket", "events": ["related"], "run": ["true"]}
    rows = {"Lead": {"team": "sales"}}
    ws.skill("links", reads=["Ticket", "Lead"], read_where=rows, subscribes=[subscription])
    with ws.connect() as operator:
        operator.create("Ticket", {}, id="t")
        operator.create("Lead", {"team": "sales"}, id="l")
        operator.relate("t", "about", "l")
        operator.update("l", {"team": "legal"})
        with Sleepers(ws, "links") as sleepers:
            assert sleepers.all[0].interest
            operator.update("l", {"team": "sales"})
            assert sleepers.woken() == ["links"]
            assert sleepers.all[0].wait == 0


@pytest.mark.parametrize("change", ["edit", "retype", "burst"])
def test_what_cannot_be_told_record_by_record_wakes_all(ws, change):
    handler_skill(ws, reads=["Ticket"], where={"desk": "north"})
    ws.append(foreign_create("t", "Ticket", desk="south"), foreign_create("l", "Lead"))
    with Sleepers(ws, "tasks") as sleepers:
        if change == "edit":
            save_by_rename(ws.log, "south", "north")
        elif change == "retype":
            ws.append(foreign_create("l", "Deal"))
        else:
            ws.append(*(foreign_create(f"l{number}", "Lead") for number in range(MOST_RECORDS + 1)))
        assert sleepers.woken() == ["tasks"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_in_a_random_history_none_sleeps_through_an_event_or_a_timer(ws, seed):
    with Trial(ws, "file", seed, entities=3) as trial:
        for number in range(6):
            contract = [replace(one, handler="first") for one in random_contract(trial.random)]
            trial.install(f"skill-{number}", contract)
        with Sleepers(ws, *trial.skills) as sleepers:
            spared = 0
            for _ in range(25):
                for _ in range(trial.random.choice([1, 1, 2])):
                    trial.write(1)
                spared += len(sleepers.all) - len(sleepers.woken())
                trial.advance(trial.random.choice([0, 0, 1]))
                trial.drain(writes=1)
                for one in sleepers.all:
                    one.look()
            assert spared > 0
