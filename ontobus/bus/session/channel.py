"""JSON messages over a local socket. The far end is never trusted."""

import json
import re
import socket
import time
from itertools import islice

from ontobus.support import limits
from ontobus.support.errors import InvalidInput
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import Json, compact

SEALED_MESSAGE_BYTES = 32 * 1024 * 1024
_SEALED_MESSAGE_VALUES = 2_000_000
_HEADER = 8
_CHUNK = 1 << 18
_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)


class ChannelBroken(Exception):
    """The far end has gone, or sent what is not a message. Nothing more can be read."""


class Channel:
    """One end of a socket that carries messages: each is its length in eight bytes, then a JSON object.

    `limit` bounds those received. `far_limit` is the far end's, so that a larger one is never begun.
    """

    def __init__(
        self,
        connection: socket.socket,
        *,
        limit: int | None = limits.PLAN_BYTES,
        far_limit: int | None = None,
    ) -> None:
        self._socket = connection
        self._limit = limit
        self._far_limit = far_limit
        self._buffer = bytearray()

    def send(self, message: Json, *, timeout: float | None = None) -> None:
        body = compact(message).encode()
        if self._far_limit is not None and len(body) > self._far_limit:
            raise InvalidInput(
                f"the request is over the channel's size limit of {size_in_words(self._far_limit)}",
                fix="split it into smaller transactions",
            )
        try:
            self._socket.settimeout(timeout)
            self._socket.sendall(len(body).to_bytes(_HEADER) + body, _NO_SIGPIPE)
        except OSError:
            raise ChannelBroken("it stopped reading") from None

    def next_size(self) -> int:
        """Wait for a message to begin, and tell its length without taking it in."""
        while (size := self._announced_size()) is None:
            self._read(None)
        return size

    def receive(self, timeout: float | None = None) -> Json | None:
        """The next message, or None if no whole one comes in time."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while (size := self._announced_size()) is None or len(self._buffer) < _HEADER + size:
            if not self._read(deadline):
                return None
        body = self._buffer[_HEADER : _HEADER + size]
        del self._buffer[: _HEADER + size]
        return self._parse(body)

    def close(self) -> None:
        self._socket.close()
        self._buffer.clear()

    def _parse(self, body: bytearray) -> Json:
        try:
            message = json.loads(body.decode())
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ChannelBroken("it sent something other than a JSON object")
        return message

    def _read(self, deadline: float | None) -> bool:
        """Add to the buffer. False if nothing comes in time."""
        try:
            self._socket.settimeout(None if deadline is None else max(deadline - time.monotonic(), 0))
            chunk = self._socket.recv(_CHUNK)
        except (TimeoutError, BlockingIOError):
            return False
        except OSError:
            chunk = b""
        if not chunk:
            raise ChannelBroken("it closed the channel")
        self._buffer += chunk
        return True

    def _announced_size(self) -> int | None:
        if len(self._buffer) < _HEADER:
            return None
        size = int.from_bytes(self._buffer[:_HEADER])
        if self._limit is not None and size > self._limit:
            raise ChannelBroken(f"it sent a message over the size limit of {size_in_words(self._limit)}")
        return size


class SealedChannel(Channel):
    """Our end of a channel to a sealed skill. Tiny values take 25 times their size once they are parsed."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection, limit=SEALED_MESSAGE_BYTES)

    def _parse(self, body: bytearray) -> Json:
        if _has_too_many_values(body):
            raise ChannelBroken(f"it sent a message over the limit of {_SEALED_MESSAGE_VALUES:,} values")
        return super()._parse(body)


def _has_too_many_values(body: bytearray) -> bool:
    """Whether a message is over the limit, counted by the bracket or comma before each value."""
    if len(body) <= _SEALED_MESSAGE_VALUES or sum(map(body.count, b"[{,")) <= _SEALED_MESSAGE_VALUES:
        return False
    # Each match runs up to the next mark that is outside a string, or to the end.
    pieces = re.finditer(rb'(?s)(?:[^"\[{,]++|"(?:[^"\\]++|\\.?)*+"?)*+.?', body)
    return next(islice(pieces, _SEALED_MESSAGE_VALUES, None), None) is not None
