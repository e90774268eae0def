"""The pass that a first query, search or inbox makes lets writers in, and its answers stay exact."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

from ontobus.graph.events import Feed
from ontobus.graph.log.store import LogStore
from ontobus.graph.revision import erasure
from ontobus.graph.tables import database as tables
from ontobus.graph.text import indexed_text
from ontobus.graph.where import Where
from ontobus.support import locks
from ontobus.support.errors import OntobusError, StoreUnavailable
from tests.graph.stores.server import PASSWORD
from tests.graph.stores.writing import commit, creation, logged
from tests.helpers import wait_until

RED = Where.equal_to({"colour": "red"})
SECRET = "AKIA" + "Q7" * 8
REDS = Feed("reader", "Note", ("created",), RED, None, False)
QUESTIONS = {
    "query": lambda view: [entity["id"] for entity in view.candidates("Note", RED)],
    "search": lambda view: [entity["id"] for entity in view.with_words(["red"])],
    "secrets": lambda view: [entity["id"] for entity in view.with_secrets().values()],
    "inbox": lambda view: [change.entity_key for change, _ in view.pending(REDS)],
}
each_question = pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)


class Killed(BaseException):
    pass


def values(colour):
    return {"colour": colour, "text": SECRET if colour == "red" else "plain"}


def reds(view):
    return [entity["id"] for entity in view.entities() if entity["properties"]["colour"] == "red"]


@pytest.fixture
def reader(store_url, opened, monkeypatch):
    """A store with enough entities for ten slices."""
    monkeypatch.setattr(tables, "_SLICE", 4)
    store = opened(store_url)
    commit(store, *(creation(f"e{number}", **values(["red", "blue"][number % 2])) for number in range(40)))
    return store


def between_slices(monkeypatch, store, action):
    """Call `action` whenever a pass of the store is about to give way. Returns the list of its results."""
    database = store.index if isinstance(store, LogStore) else store.database
    give_way, results = database.give_way, []

    def giving_way():
        results.append(action())
        give_way()

    monkeypatch.setattr(database, "give_way", giving_way)
    return results


@pytest.fixture
def queued(store_url, reader, request, monkeypatch):
    """Starts some work in a thread, and returns its future once that waits for the writer lock."""
    monkeypatch.setattr(locks, "_LONGEST_TURN", 30)

    def is_queued():
        if store_url == "file":
            return not locks._Queue(reader.index.lock).is_empty()
        return request.getfixturevalue("postgres").sql("SELECT 1 FROM pg_locks WHERE NOT granted")

    def start(work):
        future = thread.submit(work)
        wait_until(is_queued)
        return future

    with ThreadPoolExecutor(1) as thread:
        yield start


@each_question
def test_a_writer_has_its_turn_after_each_slice(reader, store_url, opened, queued, monkeypatch, ask):
    writer, chance, numbers = opened(store_url), random.Random(1), count(40)
    living = writer.read(lambda view: [entity["id"] for entity in view.entities()])

    def changes():
        gone, painted = living.pop(chance.randrange(len(living))), chance.sample(living, 2)
        new = chance.choice([gone, f"e{next(numbers)}"])
        living.append(new)
        return [
            {"op": "delete", "id": gone},
            creation(new, **values("red")),
            {"op": "update", "id": painted[0], "properties": values("red")},
            {"op": "update", "id": painted[1], "properties": values("blue")},
        ]

    def look(view):
        return view.head(), ask(view), reds(view), view.head()

    writes = between_slices(monkeypatch, reader, lambda: queued(lambda: commit(writer, *changes())))
    first, answer, expected, last = reader.read(look)
    assert len(writes) > 3 and [write.result() for write in writes]
    assert answer == expected and first == last == 41 + 5 * len(writes)

    commit(writer, *changes())
    assert writer.read(ask) == writer.read(reds)


@each_question
def test_a_pass_that_was_cut_short_is_finished_by_the_next(reader, store_url, opened, monkeypatch, ask):
    def die_in_the_sixth():
        if len(survived) == 5:
            raise Killed

    survived = between_slices(monkeypatch, reader, die_in_the_sixth)
    with pytest.raises(Killed):
        reader.read(ask)
    successor = opened(store_url)
    commit(
        successor,
        {"op": "delete", "id": "e0"},
        {"op": "update", "id": "e1", "properties": values("red")},
        {"op": "update", "id": "e2", "properties": values("blue")},
    )
    turns = between_slices(monkeypatch, successor, lambda: None)
    assert successor.read(ask) == ["e1", *(f"e{number}" for number in range(4, 40, 2))]
    assert len(turns) < 9


@each_question
def test_racing_first_uses_share_one_pass(reader, store_url, opened, ask):
    stores, start = [opened(store_url) for _ in range(3)], threading.Barrier(3)
    expected = reader.read(reds)

    def race(store):
        store.read(reds)
        start.wait()
        return store.read(ask)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(race, stores)) == [expected] * 3


def test_a_pass_starts_again_if_the_log_is_rewritten(reader, store_url, opened, queued, monkeypatch):
    other = opened(store_url)
    commit(other, {"op": "delete", "id": "e0"})
    purges = between_slices(
        monkeypatch, reader, lambda: len(purges) == 2 and queued(lambda: other.rewrite(erasure("e0")))
    )
    assert reader.read(QUESTIONS["search"]) == [f"e{number}" for number in range(2, 40, 2)]
    assert purges[2].result().records == 2


def test_a_write_is_decided_anew_after_others_had_their_turn(reader, store_url, opened, queued, monkeypatch):
    rival, green = opened(store_url), Where.equal_to({"colour": "green"})
    rival.read(reds)
    writes = between_slices(
        monkeypatch,
        reader,
        lambda: writes or queued(lambda: commit(rival, creation("theirs", colour="green"))),
    )

    def ensure(view):
        is_free = view.get("theirs") is None
        found = [entity["id"] for entity in view.find("Note", green)]
        return ([] if found else logged(creation("ours", colour="green"))), (is_free, found)

    assert reader.write(ensure) == (False, ["theirs"])


def test_a_restored_entity_keeps_its_events_whoever_takes_which_slice(
    ws, store_url, opened, command, monkeypatch
):
    monkeypatch.setattr(tables, "_SLICE", 1)
    ws.skill("tidy", reads=["Note"], writes=["Note"])
    with ws.connect("operator") as graph, ws.connect("tidy") as tidy:
        graph.create("Note", {"content": "Kept", "colour": "red"}, id="kept")
        graph.update("kept", {"content": "Still kept"})
        tidy.delete("kept")
    command("--as", "operator", "revert", "--by", "tidy", "--since", "2020-01-01")
    feed = REDS._replace(events=("created", "updated"), where=Where())

    def events(store, skill):
        return store.read(lambda view: [change.seq for change, _ in view.pending(feed._replace(skill=skill))])

    def die_in_every_second():
        if next(numbers) % 2:
            raise Killed

    store, sliced, numbers = opened(store_url), None, count()
    between_slices(monkeypatch, store, die_in_every_second)
    for _ in range(6):
        with suppress(Killed):
            sliced = events(store, "one")
    monkeypatch.setattr(tables, "_SLICE", 1000)
    assert sliced == events(store, "another") == [1, 2]


@pytest.mark.parametrize("store_url", ["file"], indirect=True)
def test_a_write_that_gave_way_and_cannot_get_the_lock_back_stores_nothing(
    reader, store_url, opened, queued, monkeypatch
):
    rival, is_over = opened(store_url), threading.Event()
    rival.read(reds)

    def keep_the_lock(view):
        monkeypatch.setenv("ONTOBUS_LOCK_TIMEOUT", "0.01")
        is_over.wait(30)
        return [], None

    def decide(view):
        # As for a batch of transactions, of which each stands or falls alone.
        with suppress(OntobusError):
            QUESTIONS["query"](view)
        return logged(creation("ours")), None

    between_slices(monkeypatch, reader, lambda: queued(lambda: rival.write(keep_the_lock)))
    try:
        with pytest.raises(StoreUnavailable, match="has held"):
            reader.write(decide)
    finally:
        is_over.set()
    monkeypatch.delenv("ONTOBUS_LOCK_TIMEOUT")
    assert rival.read(lambda view: view.get("ours")) is None


@pytest.mark.parametrize("store_url", ["postgresql"], indirect=True)
def test_a_role_that_owns_no_table_never_leaves_the_text_index_unfinished(
    reader, store_url, opened, postgres, monkeypatch
):
    postgres.sql(f"CREATE ROLE clerk LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data, pg_write_all_data")
    clerk, workspace = opened(store_url.replace("admin", "clerk")), store_url.rpartition("=")[2]
    stored = between_slices(monkeypatch, clerk, lambda: postgres.sql(f"TABLE ontobus_{workspace}.texts"))
    assert clerk.read(QUESTIONS["search"]) == reader.read(reds)
    assert len(stored) > 3 and not any(stored)


@pytest.mark.parametrize("store_url", ["postgresql"], indirect=True)
def test_the_first_release_can_build_the_text_index_over_an_unfinished_one(
    reader, store_url, opened, monkeypatch
):
    def die_in_the_third():
        if len(survived) == 2:
            raise Killed

    def build_as_released(view):
        texts = [(seq, indexed_text(entity)) for seq, entity in enumerate(view.entities(), 1)]
        older.database.run("INSERT INTO fields VALUES (?, ?)", ("\x02texts", 2))
        older.database.run_many("INSERT INTO texts (rowid, text) VALUES (?, ?)", texts)
        return [], None

    survived, older = between_slices(monkeypatch, reader, die_in_the_third), opened(store_url)
    with pytest.raises(Killed):
        reader.read(QUESTIONS["search"])
    older.write(build_as_released)
    commit(older, {"op": "update", "id": "e0", "properties": values("blue")})
    assert reader.read(QUESTIONS["search"]) == [f"e{number}" for number in range(2, 40, 2)]
