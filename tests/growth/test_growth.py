"""The growth check of the benchmarks, at a small size and on counts alone."""

import pytest

from benchmarks.growth.cases import CASES
from benchmarks.growth.check import growths, require_every_command
from benchmarks.growth.shapes import HUB, UPDATED, WIDE
from ontobus.cli.main import COMMANDS
from ontobus.graph.stored_view import StoredView
from ontobus.rules.tree import Linked

CHOSEN = {
    WIDE: ("query", "create", "ensure", "validate", "history --limit 5 --as reader"),
    HUB: (
        "get --id subject --as owner",
        "history --as reader",
        "history --limit 5 --as reader",
        "inbox --limit 1 --as filtered",
        "update --as linker",
        "relate --as",
    ),
    UPDATED: ("get --id subject --as owner", "history --id subject --as filtered", "update --as owner"),
}


def flagged(folder, shape, beginnings, store=lambda: "file"):
    cases = [case for case in CASES if case.line.startswith(beginnings)]
    assert len(cases) >= len(beginnings)
    found = growths(folder, shape, 40, cases, store, store)
    return {(one.case.words[0], one.measure) for one in found if one.is_flagged and one.measure != "seconds"}


def test_every_command_and_tool_has_a_case():
    require_every_command(CASES)


def test_one_without_a_case_is_named(monkeypatch):
    monkeypatch.setitem(COMMANDS, "prune", "a new command")
    with pytest.raises(LookupError, match="mcp open_nodes, prune"):
        require_every_command(case for case in CASES if case.line != "mcp open_nodes")


@pytest.mark.parametrize("shape", CHOSEN)
def test_no_cost_grows_faster_than_its_result(tmp_path, shape):
    assert flagged(tmp_path, shape, CHOSEN[shape]) == set()


def test_a_condition_that_counts_every_link_is_flagged(tmp_path, monkeypatch):
    monkeypatch.setattr(Linked, "holds", lambda self, subject: subject.links("Task", None, 10**9) > 0)
    assert flagged(tmp_path, HUB, ("update --as linker",)) == {("update", "calls"), ("update", "steps")}


def test_a_query_for_each_row_is_flagged(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr(StoredView, "ahead", lambda self, items, needs, **options: iter(items))
    related = ("related --id subject --dir both --as reader",)
    assert flagged(tmp_path, HUB, related, postgres.url) == {("related", "round_trips")}
