"""Ctrl-C in a notebook, or a caller's alarm, ends a call at any point while its process lives on."""

import sys
from contextlib import suppress
from itertools import count

import pytest


def interrupted(work, at, error):
    """Raise at the `at`-th place where Python would look for a signal. False if `work` ends before it."""
    places = count(1)

    def profile(frame, event, argument):
        is_ours = frame.f_globals.get("__name__", "").startswith("ontobus")
        if is_ours and event in ("call", "c_return") and next(places) == at:
            raise error

    with suppress(error):
        sys.setprofile(profile)
        try:
            work()
        finally:
            sys.setprofile(None)
    return next(places) > at


# Python drops an error that strikes while it finalises a generator, and pytest would warn of each.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(("error", "first"), [(KeyboardInterrupt, 1), (TimeoutError, 4)])
def test_an_interrupted_write_holds_up_nobody_and_misleads_no_later_one(
    ws, store_url, monkeypatch, error, first
):
    monkeypatch.setenv("ONTOBUS_LOCK_TIMEOUT", "5")
    with ws.connect() as graph, ws.connect() as other:
        graph.create("Counter", {"value": 0}, id="c")

        def visit():
            with graph.transaction() as tx:
                tx.update("c", {"value": tx.get("c").properties["value"] + 1})
                tx.create("Visit", {})

        for at in count(first, 11):
            visit()
            if not interrupted(visit, at, error):
                break
            if at % 2:
                other.update("c", {"seen": at})
            visits = graph.update("c", {"checked": at}).properties["value"]
            assert visits == len(other.query("Visit"))
    assert at > 200
