"""JSON messages over a local socket, and sessions served through them. The far end is never trusted."""

import json
import socket
import threading
import time
from collections.abc import Callable, Collection
from typing import Any, cast

from ontobus.bus.session import Session
from ontobus.support import limits
from ontobus.support.errors import (
    InvalidInput,
    OntobusError,
    StoreUnavailable,
    error_from_json,
    error_to_json,
)
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import Json, compact

SESSION_CALLS = frozenset(name for name in vars(Session) if not name.startswith("_")) - {"close"}
_HEADER = 8
_CHUNK = 1 << 18


class ChannelBroken(Exception):
    """The far end has gone, or sent what is not a message. Nothing more can be read."""


class Channel:
    """Each message is its length in eight bytes, then a JSON object. `limit` bounds those received."""

    def __init__(self, connection: socket.socket, *, limit: int | None = limits.PLAN_BYTES) -> None:
        self._socket = connection
        self._limit = limit
        self._buffer = bytearray()

    def send(self, message: Json, *, timeout: float | None = None) -> None:
        body = compact(message).encode()
        try:
            self._socket.settimeout(timeout)
            self._socket.sendall(len(body).to_bytes(_HEADER) + body)
        except OSError:
            raise ChannelBroken("it stopped reading") from None

    def receive(self, timeout: float | None = None) -> Json | None:
        """None if no whole message comes in time."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while (size := self._whole_size()) is None:
            try:
                self._socket.settimeout(None if deadline is None else max(deadline - time.monotonic(), 0))
                chunk = self._socket.recv(_CHUNK)
            except (TimeoutError, BlockingIOError):
                return None
            except OSError:
                chunk = b""
            if not chunk:
                raise ChannelBroken("it closed the channel")
            self._buffer += chunk
        body = self._buffer[_HEADER:size]
        del self._buffer[:size]
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ChannelBroken("it sent something other than a JSON object")
        return message

    def close(self) -> None:
        self._socket.close()

    def _whole_size(self) -> int | None:
        if len(self._buffer) < _HEADER:
            return None
        size = int.from_bytes(self._buffer[:_HEADER])
        if self._limit is not None and size > self._limit:
            raise ChannelBroken(f"it sent a message over the size limit of {size_in_words(self._limit)}")
        return _HEADER + size if len(self._buffer) >= _HEADER + size else None


def answer(session: Session, request: Json, allowed: Collection[str] = SESSION_CALLS) -> Json:
    name, args, options = request.get("call"), request.get("args", []), request.get("options", {})
    try:
        if not (
            isinstance(name, str) and name in allowed and isinstance(args, list) and isinstance(options, dict)
        ):
            raise InvalidInput("the channel has no such call")
        try:
            return {"result": getattr(session, name)(*args, **options)}
        except (TypeError, ValueError, OverflowError, RecursionError):
            raise InvalidInput(f"the arguments do not fit {name}") from None
    except OntobusError as error:
        return error_to_json(error)


class _Remote:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in SESSION_CALLS:
            raise AttributeError(name)
        return lambda *args, **options: self._call(name, args, options)

    def close(self) -> None:
        self._channel.close()

    def _call(self, name: str, args: tuple[Any, ...], options: Json) -> Any:
        with self._turn:
            try:
                self._channel.send({"call": name, "args": args, "options": options})
                reply = self._channel.receive()
            except ChannelBroken as why:
                raise StoreUnavailable(f"lost the ontobus process that started this one: {why}") from None
        assert reply is not None
        if "error" in reply:
            raise error_from_json(reply)
        return reply["result"]


def remote_session(channel: Channel) -> Session:
    """The session that the far end serves with `answer`. Its identity is the far end's to choose."""
    return cast(Session, _Remote(channel))
