import time

PATIENCE = 180
"""Seconds after which a wait counts as hung. It measures nothing: a busy machine starts OpenClaw slowly."""


def wait_until(condition, what):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value
