"""Reads that are answered from a new memory file, while another process loads it."""

import json
import random
from contextlib import ExitStack, closing

import pytest

from ontobus.mcp import first_load, memory_file
from ontobus.mcp.memory_file import MemoryFile
from ontobus.mcp.mirror import Mirror
from ontobus.mcp.plain_file import plain_items
from ontobus.mcp.service import Service, Setup
from ontobus.support.locks import FileLock
from ontobus.support.workspace import Workspace
from tests.mcp.conftest import Caller
from tests.mcp.test_mirror import ADA, BOB, CLEAN, KNOWS, lines
from tests.mcp.wire import entity, relation

TOKEN = "ghp_" + "q7Rk2mXw9LpZ4vTn8BcY"
WORDS = ["Café", "C#", "pear", "tree (old)", "ÉTÉ", 'say "hi"', "a,b", "[x]", "two\nlines", "A-"]
TYPES = ["person", "Person", "Commitment", "orchard"]


def random_graph():
    chance = random.Random(5)
    names = [f"{chance.choice(WORDS)} {number}" for number in range(40)] + ["pear", "pear (pear)"]
    entities = [entity(name, chance.choice(TYPES), *chance.choices(WORDS, k=3)) for name in names]
    ends = [*names, "nobody"]
    items = entities + [relation(chance.choice(ends), "knows", chance.choice(ends)) for _ in range(80)]
    chance.shuffle(items)
    return names, items


class Loading:
    """A server whose loader waits for the lock that this holds."""

    def __init__(self, stack, folder, content, read_only=False):
        self.file, self.warnings = folder / "memory.jsonl", []
        self.file.write_text(content)
        self.mirror = Mirror(self.file, self.warnings.append)
        self.mirror.make_store()
        setup = Setup(Workspace(folder), None, self.mirror, None, read_only)
        self.lock = FileLock(self.mirror.workspace.root / "mirror/lock")
        self.lock.acquire()
        self.service = stack.enter_context(closing(Service(setup, self.warnings.append)))
        stack.callback(self.lock.close)
        self.service.start()
        self.tools = Caller(self.service)

    def finish(self):
        self.lock.release()
        self.service._first_load._loader.join()


@pytest.fixture
def loading(tmp_path, monkeypatch):
    monkeypatch.setattr(first_load, "_WORTH_A_PROCESS_BYTES", 0)
    with ExitStack() as stack:
        yield lambda content, **options: Loading(stack, tmp_path, content, **options)


def test_the_file_answers_as_its_store_will(loading):
    names, items = random_graph()
    server = loading(f"{lines(*items, entity('leak', 'person', 'pear', TOKEN))}\nnot JSON\n")
    queries = [*WORDS, "cafe ete", "PERSON 1", "", "(", "name", "observations", "ghp_"]
    calls = [("read_graph", {}), *(("search_nodes", {"query": query}) for query in queries)]
    calls += [
        ("open_nodes", {"names": some}) for some in (names[::-3], ["nobody", "leak", "x (pear)"], names[-2:])
    ]
    narrowings = [
        {},
        {"limit": 3, "offset": 2},
        {"entityTypes": ["orchard", "PERSON", "orchad"], "namesOnly": True},
    ]

    def answers():
        replies = [server.service.call(tool, given | more) for tool, given in calls for more in narrowings]
        return [*replies, server.service.graph_text()]

    from_file = answers()
    assert server.mirror.is_new()
    server.finish()
    assert answers() == from_file
    assert "did you mean" in str(from_file) and TOKEN not in str(from_file)
    assert len(server.warnings) == 2 and "stays in the file" in server.warnings[0]


def test_a_write_waits_for_the_load_and_only_it_is_news(loading):
    server = loading(CLEAN)
    assert not server.service.has_changed()
    server.lock.release()
    assert server.tools.call("create_entities", entities=[ADA]) == {"entities": []}
    assert not server.service.has_changed()
    server.tools.call("create_entities", entities=[entity("Cy")])
    assert server.service.has_changed()
    assert server.tools.names() == ["Ada", "Bob", "Cy"]


def test_an_edit_of_the_file_during_the_load_is_seen_and_is_news(loading):
    server = loading(CLEAN, read_only=True)
    assert server.tools.names() == ["Ada", "Bob"]
    server.file.write_text(lines(BOB))
    server.lock.release()
    assert server.tools.names() == ["Bob"]
    assert server.service.has_changed()


def test_the_server_loads_the_file_itself_if_its_loader_cannot_run(tmp_path, monkeypatch):
    monkeypatch.setattr(first_load, "_WORTH_A_PROCESS_BYTES", 0)
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    (tmp_path / "memory.jsonl").write_text(CLEAN)
    mirror = Mirror(tmp_path / "memory.jsonl", pytest.fail)
    with closing(Service(Setup(Workspace(tmp_path), None, mirror, None, False), pytest.fail)) as service:
        assert Caller(service).call("create_entities", entities=[ADA]) == {"entities": []}


ROWS = [{"type": "entity", **ADA}, {"type": "entity", **BOB}, {"type": "relation", **KNOWS}]
ODD_VALUES = ["", " ", " x ", "*", 1, None, [], ["a", 1], {}, TOKEN, [TOKEN], "Bob", "\ud800", "\u2028\ufeff"]


def test_the_quick_reader_takes_only_what_the_careful_one_reads_alike(monkeypatch):
    monkeypatch.setattr(memory_file, "plain_items", lambda content, longest_line: None)
    changed = (
        [*ROWS[:place], row | {key: value}, *ROWS[place + 1 :]]
        for place, row in enumerate(ROWS)
        for key in (*row, "extra")
        for value in ODD_VALUES
    )
    taken = 0
    for rows in (ROWS, [*ROWS, ROWS[0]], [*ROWS, 7], *changed):
        for end in ("\n", "\r\n\n", "", " x\n"):
            text = end.join(json.dumps(row, ensure_ascii=False) for row in rows)
            content = text.encode(errors="backslashreplace")
            items, careful = plain_items(content, 1000), MemoryFile(content)
            if items is not None:
                taken += 1
                assert json.dumps(list(items.items())) == json.dumps(list(careful.items.items()))
                assert careful.is_plain and not careful.problems
    assert taken > 50
