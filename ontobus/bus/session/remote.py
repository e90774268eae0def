"""A session served through a channel: answering its calls at one end, and making them at the other."""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from ontobus.bus.session.channel import Channel, ChannelBroken
from ontobus.bus.session.protocol import SESSION_CALLS
from ontobus.support.errors import (
    InvalidInput,
    OntobusError,
    StoreUnavailable,
    error_from_json,
    error_to_json,
)
from ontobus.support.jsontext import Json, plain_copy

_ENVELOPE_DEPTH = 4


def answer(served: object, request: Json, allowed: Collection[str]) -> Json:
    """Make the call that `request` names on `served`, if it is `allowed`, and give its result or error."""
    name, args, options = request.get("call"), request.get("args", []), request.get("options", {})
    try:
        is_well_formed = isinstance(args, list) and isinstance(options, dict)
        if not isinstance(name, str) or name not in allowed or not is_well_formed:
            raise InvalidInput("the channel has no such call")
        try:
            return {"result": getattr(served, name)(*args, **options)}
        except (TypeError, ValueError, OverflowError, RecursionError):
            raise InvalidInput(f"the arguments do not fit {name}") from None
    except OntobusError as error:
        return error_to_json(error)
    except Exception as error:
        # No request may end the serving, and the error's text may hold what the caller must not see.
        return error_to_json(OntobusError(f"{name} failed with {type(error).__name__}"))


class Remote:
    """A session that the far end of a channel serves with `answer`, and whose identity that end chooses.

    Safe to share between threads.
    """

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()
        self._is_in_step = True

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in SESSION_CALLS:
            raise AttributeError(name)
        return lambda *args, **options: self.call(name, *args, **options)

    def close(self) -> None:
        self._channel.close()

    def call(self, name: str, /, *args: Any, **options: Any) -> Any:
        with self._turn:
            if not self._is_in_step:
                self._channel = self._reconnect()
            self._is_in_step = False
            try:
                reply = self._exchange({"call": name, "args": args, "options": options})
            except ChannelBroken as why:
                raise StoreUnavailable(f"lost the ontobus process that started this one: {why}") from None
            except InvalidInput:
                self._is_in_step = True  # Nothing was sent.
                raise
            self._is_in_step = True
        if "error" in reply:
            raise error_from_json(reply)
        return reply["result"]

    def _exchange(self, request: Json) -> Json:
        # A far end that has hung up may have said why.
        with suppress(ChannelBroken):
            try:
                self._channel.send(request)
            except (TypeError, ValueError, RecursionError):
                # A local session takes dates and the like, and names what it can't take.
                self._channel.send(plain_copy(request, "the request", depth=-_ENVELOPE_DEPTH))
        reply = self._channel.receive()
        assert reply is not None
        return reply

    def _reconnect(self) -> Channel:
        """A new channel, after a call that was cut short: the next call would take its reply for its own."""
        raise StoreUnavailable("an earlier call to the ontobus process was cut short")
