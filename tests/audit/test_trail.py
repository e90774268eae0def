"""The bound is made small here, so that a short flood passes it many times."""

import pytest

import ontobus
from ontobus.graph.log import trail

MOST_BYTES = 16 << 10
FLOOD = 600


@pytest.fixture(autouse=True)
def small_bound(monkeypatch):
    monkeypatch.setattr(trail, "_MOST_BYTES", MOST_BYTES)


def flood(ws, attempt):
    file = ws.log.parent / "audit.jsonl"
    for number in range(FLOOD):
        with pytest.raises(ontobus.ContractViolation):
            attempt(number)
        assert file.stat().st_size <= MOST_BYTES


@pytest.mark.parametrize("kind", ["one type", "new types", "huge types", "new identities"])
def test_a_flood_of_refusals_is_bounded_and_pushes_out_nobody_elses_entries(story, ws, cli, kind):
    ws.skill("noisy", reads=["Goal"])
    with ws.connect("noisy") as noisy:
        noisy.query("Goal")
        before = cli("audit", "--json")
        attempts = {
            "one type": lambda number: noisy.query("Credential"),
            "new types": lambda number: noisy.query(f"Type{number}"),
            "huge types": lambda number: noisy.query(f"{number}" + "\U0001f4a5" * 200),
            "new identities": lambda number: ws.connect(f"ghost-{number}"),
        }
        flood(ws, attempts[kind])
    after = cli("audit", "--json")
    assert after["skills"] == before["skills"]
    assert before["refusals"][0] in after["refusals"]
    assert "email-reader (cooperative)" in cli("audit")
    if kind == "one type":
        assert sorted(one["times"] for one in after["refusals"]) == [3, FLOOD]


def test_mangled_lines_are_skipped_and_the_next_entry_is_whole(story, ws, cli):
    before = cli("audit", "--json")
    with open(ws.log.parent / "audit.jsonl", "ab") as file:
        file.write(
            b'<<<<<<< HEAD\n\xff\xfe\n[1]\n{"outcome":"refused","time":"2024","count":1e999}\n{"v":1,"ti'
        )
    assert cli("audit", "--json") == before
    cli("--as", "email-reader", "list", "--type", "Credential", code=3)
    assert cli("audit", "--json")["refusals"][0]["times"] == 4


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_a_trail_saved_by_an_editor_reads_the_same(story, ws, cli, line_end):
    before = cli("audit", "--json")
    file = ws.log.parent / "audit.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", line_end))
    assert cli("audit", "--json") == before
