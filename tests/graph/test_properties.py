import io
import json
import shutil
from contextlib import closing, suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus import Conflict, NotFound
from ontobus.bus.session.local import LocalSession
from ontobus.graph.log.reader import Reading
from ontobus.graph.where import parse_where
from ontobus.support.workspace import Workspace
from tests.helpers import SAMPLES, Folder, plain_replay

ids = st.sampled_from(["a", "b", "c", "梨"])
names = st.sampled_from(["x", "y", "op"])
scalars = st.sampled_from(
    [
        None,
        True,
        0,
        1,
        1.0,
        -2.5,
        10**30,
        "",
        "a",
        "ñ",
        "a" * 70,
        "a" * 71,
        "2030-01-01",
        "2030-01-01T01:00+02:00",
    ]
)
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(names, scalars, max_size=1)
properties = st.dictionaries(names, values, max_size=3)
link = {"from": ids, "rel": st.sampled_from(["r", "s"]), "to": ids}
entity = {"id": ids, "type": st.sampled_from(["T", "t", "U"]), "properties": properties}


def shaped(op, **fields):
    return st.fixed_dictionaries({"op": st.just(op), **fields})


shared = (
    shaped("update", id=ids, properties=properties)
    | shaped("delete", id=ids)
    | shaped("relate", **link, properties=properties)
    | shaped("unrelate", **link)
)
plans = st.lists(
    shaped("create", **entity) | shaped("update", id=ids, unset=st.lists(names, max_size=2)) | shared,
    min_size=1,
    max_size=3,
)
times = {"created": st.just("2030-01-01"), "updated": st.just("2030-01-01")}
foreign = shaped("create", entity=st.fixed_dictionaries(entity | times)) | shared
bounds = scalars.filter(lambda value: value is not None and value is not True)
tests = (
    values
    | st.dictionaries(
        st.sampled_from(["$gt", "$gte", "$lt", "$lte", "$ne", "$contains"]), bounds, min_size=1, max_size=2
    )
    | st.fixed_dictionaries({"$in": st.lists(scalars, max_size=3)})
)
filters = st.dictionaries(names, tests, max_size=2).map(lambda where: ("query", where))


def session_in(ws):
    return closing(LocalSession(Workspace(ws.root), None))


@settings(max_examples=80)
@given(st.lists(plans | foreign | filters, min_size=8, max_size=40))
def test_the_index_a_rebuilt_index_and_a_plain_replay_agree(tmp_path_factory, moves):
    ws = Folder(tmp_path_factory.mktemp("agree"))
    ws.log.touch()
    with session_in(ws) as session:
        for move in moves:
            if isinstance(move, dict):
                ws.append(move)
            elif isinstance(move, list):
                with suppress(NotFound, Conflict):
                    session.commit(move)
            else:
                entities, where = plain_replay(ws.log.read_text())[0], parse_where(move[1])
                assert session.query(None, move[1]) == [
                    one for one in entities if where.matches(one["properties"])
                ]
                assert session.search("ñ") == [one for one in entities if "\\u00f1" in json.dumps(one)]
        kept = session.export(), session.store.read(lambda view: list(view.changes()))
    shutil.rmtree(ws.root / "memory/ontology/.ontobus", ignore_errors=True)
    with session_in(ws) as session:
        assert (session.export(), session.store.read(lambda view: list(view.changes()))) == kept
    assert kept[0] == plain_replay(ws.log.read_text())


@settings(max_examples=20)
@given(st.lists(plans | st.none(), min_size=8, max_size=30))
def test_a_writer_decides_the_same_however_far_the_index_trails_it(tmp_path_factory, moves):
    def outcome(session, plan):
        try:
            receipt = session.commit(plan)
        except (NotFound, Conflict) as error:
            return error.message
        return receipt["changed"], [result.get("properties") for result in receipt["results"]]

    ahead, level = (Folder(tmp_path_factory.mktemp("trailing")) for _ in range(2))
    with session_in(ahead) as writer, session_in(ahead) as reader, session_in(level) as reference:
        for plan in moves:
            if plan is None:
                reader.export()
            else:
                assert outcome(writer, plan) == outcome(reference, plan)
                reference.export()


KEYS = """op id type entity relation edge properties from to rel name entityType observations entities
relations ontobus v txn consumer event attempts timestamp created"""
WORDS = "create update upsert delete relate unrelate commit ack entity relation a b"
keys, words = st.sampled_from(KEYS.split()), st.sampled_from(WORDS.split())
rows = st.recursive(
    words | scalars, lambda inner: st.dictionaries(keys, inner, max_size=6) | st.lists(inner, max_size=2)
)
sample_lines = sorted(
    {line for file in (SAMPLES / "graphs").glob("*.jsonl") for line in file.read_bytes().splitlines(True)}
)
mangled = st.builds(
    lambda line, start, length, junk: line[:start] + junk + line[start + length :],
    st.sampled_from(sample_lines),
    st.integers(0, 130),
    st.integers(0, 40),
    st.sampled_from([b"", b"{", b"}", b"[", b'"', b"\\", b"\n", b"\0", b"\xff", b'{"ontobus"', b"9" * 5000]),
)
lines = (
    mangled
    | st.dictionaries(keys, rows, max_size=7).map(lambda row: json.dumps(row).encode() + b"\n")
    | st.binary()
)


@settings(max_examples=150)
@given(st.lists(lines, max_size=12))
def test_no_rubbish_stops_the_log_or_costs_the_record_after_it(tmp_path_factory, rubbish):
    ws = Folder(tmp_path_factory.mktemp("rubbish"))
    last = {"op": "create", "entity": {"id": "last", "type": "T", "properties": {}}}
    ws.log.write_bytes(b"# start\n" + b"".join(rubbish) + b"\n" + json.dumps(last).encode() + b"\n")
    with session_in(ws) as session:
        assert session.export()[0][-1]["id"] == "last"
        session.store.read(lambda view: list(view.records()))


@given(st.lists(st.sampled_from(sample_lines), max_size=6), st.data())
def test_reading_can_resume_after_any_byte(some_lines, data):
    content = b"".join(line.rstrip() + b"\n" for line in some_lines)
    cut = data.draw(st.integers(0, len(content)))
    first = Reading(io.BytesIO(content), 0, cut, 1)
    records = [logged.record for logged in first]
    records += [
        logged.record
        for logged in Reading(io.BytesIO(content), first.resume[0], len(content), first.resume[1])
    ]
    assert records == [logged.record for logged in Reading(io.BytesIO(content), 0, len(content), 1)]
