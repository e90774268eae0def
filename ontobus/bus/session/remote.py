"""A session served through a channel: answering its calls at one end, and making them at the other."""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, cast

from ontobus.bus.session.channel import Channel, ChannelBroken
from ontobus.bus.session.protocol import Session
from ontobus.support.errors import (
    InvalidInput,
    OntobusError,
    StoreUnavailable,
    error_from_json,
    error_to_json,
)
from ontobus.support.jsontext import Json, plain_copy

SESSION_CALLS = frozenset(name for name in vars(Session) if not name.startswith("_")) - {"close"}


_ENVELOPE_DEPTH = 4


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
    except Exception as error:
        # No request may end the serving, and the error's text may hold what the caller must not see.
        return error_to_json(OntobusError(f"{name} failed with {type(error).__name__}"))


class Remote:
    """Calls what the far end serves with `answer`. Safe to share between threads."""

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
        """After a call that was cut short, whose reply the next call would take for its own."""
        raise StoreUnavailable("an earlier call to the ontobus process was cut short")


def remote_session(channel: Channel) -> Session:
    """The session that the far end serves with `answer`. Its identity is the far end's to choose."""
    return cast(Session, Remote(channel))
