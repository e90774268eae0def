"""Random histories, with looks and deliveries at random moments, against a plain model of the bus.

ONTOBUS_TEST_SEEDS sets how many are tried on each store.
"""

import os

import pytest

from ontobus.graph.tables import feeds
from tests.bus.inbox.model import Subscription, matches
from tests.bus.inbox.trial import Trial
from tests.graph.stores.fixtures import postgres, store_url  # noqa: F401

SEEDS = int(os.environ.get("ONTOBUS_TEST_SEEDS", "2"))
FILTERS = [
    {"status": "done"},
    {"status": {"$ne": "done"}},
    {"status": {"$in": ["open", "blocked"]}},
    {"status": {"$in": ["open", "done"]}, "size": {"$ne": 1}},
    {"status": "open", "size": 1},
    {"size": {"$exists": False}},
]
BOTH = ("created", "updated")
EVENTS = [("created",), ("updated",), BOTH, BOTH, (*BOTH, "deleted"), ("deleted",)]


def random_contract(rng):
    """Its subscriptions often share a filter or a handler, since then they bear on each other."""
    filters = [None, *rng.sample(FILTERS, 2)]
    handlers = rng.choice([[None], ["first"], ["first", "second"], [None, "first"]])

    def subscription():
        common = {
            "where": rng.choice([*filters, filters[1]]),
            "from_install": rng.random() < 0.3,
            "handler": rng.choice(handlers),
        }
        if rng.random() < 0.2:
            return Subscription(at="due", delay=rng.choice([0, 0, 2]), **common)
        return Subscription(
            rng.choice(EVENTS),
            when=rng.choice([None, None, None, *filters]),
            delay=rng.choice([0, 0, 0, 0, 1.5, 1.5, 2.5]),
            own=rng.random() < 0.3,
            **common,
        )

    return [subscription() for _ in range(rng.randint(1, 4))]


def install_witnesses(trial, filter):
    """Install the skills of which the three promises are asked."""
    handler = trial.random.choice([None, "first"])
    trial.install("where", [Subscription(BOTH, where=filter, handler=handler)])
    trial.install("split", [Subscription((event,), where=filter, handler=handler) for event in BOTH])
    trial.install("when", [Subscription(BOTH, when=filter, own=True, handler=handler)])


def deliver_all(trial):
    trial.drain()
    for name in trial.skills:
        trial.acknowledge(name, share=1)


def told(trial, name):
    """The changes that the skill was given, each with the number of changes that had been made by then."""
    return [(trial.model.changes[one.key.change], one.moment) for one in trial.given if one.skill == name]


def is_transition(filter, change):
    is_relevant = change.kind == "created" or (change.kind == "updated" and change.changed & filter.keys())
    return bool(is_relevant) and matches(filter, change.after)


def assert_no_update_is_delivered_for_a_match_that_it_did_not_make(trial, name, filter):
    for change, moment in told(trial, name):
        state_at_delivery = [one.after for one in change.life if one.number < moment][-1]
        assert matches(filter, state_at_delivery), change
        assert change.kind == "created" or is_transition(filter, change), change


def assert_no_match_is_lost(trial, name, filter):
    """The skill has been told of each match that stands, but for what it has written itself."""
    numbers = {change.number for change, _ in told(trial, name)}
    for life in trial.model.lives.values():
        if matches(filter, life[-1].after):
            made = [one for one in life if is_transition(filter, one) and one.by != name]
            assert {one.number for one in made} <= numbers, life
            assert life[0].by == name or numbers & {one.number for one in life}, life


def assert_when_misses_none(trial, filter):
    transitions = [one.number for one in trial.model.changes if is_transition(filter, one)]
    assert sorted(change.number for change, _ in told(trial, "when")) == transitions


def assert_promises(trial, filter):
    deliver_all(trial)
    for name in ("where", "split"):
        assert_no_update_is_delivered_for_a_match_that_it_did_not_make(trial, name, filter)
        assert_no_match_is_lost(trial, name, filter)
    assert_when_misses_none(trial, filter)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_skills_get_what_the_model_says_whenever_they_look(ws, store_url, seed, monkeypatch):  # noqa: F811
    with Trial(ws, store_url, f"{seed} {store_url == 'file'}", entities=3) as trial:
        rng = trial.random
        # Small pages put a page's end at every kind of place in a short history.
        monkeypatch.setattr(feeds, "PAGE", rng.choice([2, 5, feeds.PAGE]))
        monkeypatch.setattr("ontobus.graph.tables.database._SLICE", [7, 1000, 20][seed % 3])
        filter = rng.choice(FILTERS)
        install_witnesses(trial, filter)

        def install():
            trial.install(f"skill-{len(trial.skills)}", random_contract(rng))

        moves = {
            lambda: trial.write(rng.choice([1, 1, 3])): 45,
            lambda: trial.advance(rng.choice([1, 1, 2])): 12,
            lambda: trial.pull(rng.choice(list(trial.skills))): 25,
            lambda: trial.acknowledge(rng.choice(list(trial.skills)), rng.choice([0.2, 0.6])): 8,
            lambda: trial.drain(writes=3): rng.choice([1, 5]),
            install: 3,
            trial.lose_index: 1,
        }
        for _ in range(5):
            install()
        for move in rng.choices(list(moves), list(moves.values()), k=120):
            move()
        assert_promises(trial, filter)
        trial.advance(6)
        trial.lose_index()
        deliver_all(trial)


@pytest.mark.parametrize("seed", range(1 + SEEDS // 10))
def test_a_catch_up_of_several_pages_gives_the_same(ws, store_url, seed):  # noqa: F811
    with Trial(ws, store_url, seed, entities=60) as trial:
        filter = trial.random.choice(FILTERS)
        trial.install("where", [Subscription(BOTH, where=filter)])
        trial.install("split", [Subscription((event,), where=filter) for event in BOTH])
        trial.install("when", [Subscription(BOTH, when=filter, own=True)])
        trial.install("delay", [Subscription(BOTH, where=filter, delay=1.5)])
        trial.install("at", [Subscription(at="due", where=filter, handler="first")])
        trial.write(60, by="at")
        trial.write(60, by="where")
        trial.install("late", [Subscription(at="due", from_install=True)])
        trial.advance(1)
        for name in trial.skills:
            trial.acknowledge(name, share=0.5)
        looked_at = len(trial.model.changes)
        while len(trial.model.changes) < looked_at + 2 * feeds.PAGE + 50:
            trial.write(60)
            trial.advance(trial.random.choice([0, 1]))
        for name in trial.skills:
            trial.pull(name)
        trial.lose_index()
        assert_promises(trial, filter)
