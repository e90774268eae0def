"""Tells an MCP client why its calls wait for a lock."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from itertools import count

from ontobus.support.waiting import LOGGER

Report = Callable[[float, None, str], Coroutine[None, None, None]]
"""Sends a progress notification for one call, if its client asked for them."""


class Waits(logging.Handler):
    """Prints each reason, and gives it to the open calls as progress, which may put off their timeouts."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: list[tuple[Report, asyncio.AbstractEventLoop]] = []
        self._numbers = count(1)
        logging.getLogger(LOGGER).addHandler(self)

    @contextmanager
    def reported_by(self, report: Report) -> Iterator[None]:
        call = report, asyncio.get_running_loop()
        self._calls.append(call)
        try:
            yield
        finally:
            self._calls.remove(call)

    def emit(self, record: logging.LogRecord) -> None:
        reason, number = record.getMessage(), next(self._numbers)
        print(reason, file=sys.stderr)
        for report, loop in list(self._calls):
            asyncio.run_coroutine_threadsafe(report(number, None, reason), loop)

    def close(self) -> None:
        logging.getLogger(LOGGER).removeHandler(self)
        super().close()
