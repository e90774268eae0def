import pytest

from tests.reliability.soak import soak, verify


def test_nothing_is_lost_or_repeated_whatever_is_killed(ws):
    figures = soak(ws, count=150, kills=15, seed=1)
    assert sum(figures.get(f"kills of {whom}", 0) for whom in ("writers", "watchers", "workers")) == 15
    assert figures["tasks"] == 150
    assert figures["commitments by the foreign appender"] > 0

    # The check itself must be able to fail.
    with ws.connect() as operator:
        names = [entity.id for entity in operator.query("Commitment")]
        operator.create("Task", {"title": names[0], "status": "open"})
    with pytest.raises(AssertionError, match="exactly one Task"):
        verify(ws, names)
