"""The shortcuts of a pass that fills empty tables change no row."""

import io
import json
import random

import pytest

from ontobus.graph.log.reader import Reading
from ontobus.graph.log.sqlite import SqliteFile
from ontobus.graph.tables import known_keys
from ontobus.graph.tables.projection import project


def creation(entity_id, **properties):
    return {"op": "create", "entity": {"id": entity_id, "type": "Task", "properties": properties}}


def link(op, source, target):
    return {"op": op, "from": source, "rel": "follows", "to": target, "properties": {}}


def read(records):
    content = "".join(json.dumps(record) + "\n" for record in records).encode()
    return list(Reading(io.BytesIO(content), 0, len(content), 1))


def built(folder, passes):
    """The tables' rows after each list of records has had a pass, and the statements that this took."""
    tables, statements = SqliteFile(folder / "index", folder / "log"), []
    with tables.building(private=True):
        tables.connection.set_trace_callback(statements.append)
        for records in passes:
            project(tables, records)
        tables.connection.set_trace_callback(None)
    rows = [
        tables.rows(f"SELECT * FROM {name} ORDER BY seq") for name in ("records", "entities", "relations")
    ]
    tables.close()
    return rows, statements


@pytest.mark.parametrize("most_keys", [50, 1_000_000])
def test_one_pass_gives_the_rows_of_one_record_at_a_time(tmp_path, monkeypatch, most_keys):
    monkeypatch.setattr(known_keys, "_MOST_KEYS", most_keys)
    chance, records = random.Random(1), []
    for number in range(900):
        one, other = (f"t{chance.randrange(150)}" for _ in range(2))
        choices = [
            creation(one, rank=number % 2),
            {"op": "update", "id": one, "properties": {"rank": number % 3}},
            {"op": "delete", "id": one},
            link("relate", one, "t0"),
            link("unrelate", one, "t0"),
            link("relate", one, other) | {"timestamp": "2030-01-01T00:00:00.5"},
        ]
        records.append(chance.choice(choices + records[:1] + chance.sample(records, min(number, 2))))
    logged = read(records)
    assert built(tmp_path, [logged])[0] == built(tmp_path, [[one] for one in logged])[0]


def test_a_first_build_looks_up_nothing_that_it_has_not_written(tmp_path):
    records = [one for n in range(500) for one in (creation(f"t{n}"), link("relate", f"t{n}", "t0"))]
    rows, statements = built(tmp_path, [read(records)])
    assert list(map(len, rows)) == [1000, 500, 500]
    assert {one for one in statements if one.startswith("SELECT")} == {
        "SELECT max(seq) FROM records",
        "SELECT name, id FROM fields",
    }
