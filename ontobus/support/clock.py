"""The time that records, filters and timers go by, and lengths of time as people write them."""

import os
import re
import time
from datetime import UTC, datetime

AHEAD_VARIABLE = "ONTOBUS_TEST_CLOCK"
"""The seconds by which `ontobus.testing` has advanced the clock. A variable reaches child processes."""

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = r"([0-9]{1,9}(?:\.[0-9]{1,6})?) ?([smhdw]) ?"


def seconds_now() -> float:
    """Seconds since 1970."""
    return time.time() + float(os.environ.get(AHEAD_VARIABLE) or 0)


def moment_now() -> datetime:
    return datetime.fromtimestamp(seconds_now(), UTC)


def time_text(seconds: float) -> str:
    """A time as the log spells it."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds")


def duration(text: str) -> float | None:
    """The seconds in `30s`, `10m`, `1h30m`, `3d` or `2w`. None for any other text."""
    if not text[:1].isdigit() or not re.fullmatch(f"(?:{_PART})+", text):
        return None
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(_PART, text))
