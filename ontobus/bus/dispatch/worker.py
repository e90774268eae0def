"""The process in which one skill's handlers run: `python -m` this, with the channel's descriptor."""

import os
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from ontobus.bus.dispatch.handlers import HandlerExited, Handlers
from ontobus.bus.inbox.inbox import EventData
from ontobus.bus.session.channel import Channel, ChannelBroken
from ontobus.bus.session.remote import Remote
from ontobus.support.errors import Conflict, InvalidInput, OntobusError
from ontobus.support.jsontext import Json
from ontobus.support.secrets import redact

_BATCH_SECONDS = 0.05
"""After this long the rest of a batch is handed back, so that it can't grow stale or hold up a stop."""


def main() -> None:
    descriptor = int(sys.argv[1])
    _die_with_the_watcher(descriptor)
    os.set_inheritable(descriptor, False)
    channel = Channel(socket.socket(fileno=descriptor), limit=None)
    # In a handler's forked child, it could answer for the next event, or hide the worker's death.
    os.register_at_fork(after_in_child=channel.close)
    handlers = Handlers(Path.cwd(), Remote(channel))
    with suppress(ChannelBroken):
        while True:
            channel.send({"idle": True})
            batch = (channel.receive() or {})["deliver"]
            deadline = time.monotonic() + _BATCH_SECONDS
            for command, event in batch:
                _send(channel, _handle(handlers, command, event))
                if time.monotonic() > deadline:
                    break


def _handle(handlers: Handlers, command: str | list[str], event: EventData) -> Json:
    os.environ["ONTOBUS_EVENT"] = event["id"]
    worker = os.getpid()
    try:
        return {"staged": handlers.call(command, event)}
    except BaseException as error:
        if os.getpid() != worker:
            raise
        if not isinstance(error, OntobusError | HandlerExited):
            with suppress(OSError, ValueError):
                print(redact(traceback.format_exc()), end="", file=sys.stderr)
        return _failure(error)
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()


def _failure(error: BaseException) -> Json:
    return {
        "failed": type(error).__name__,
        "text": str(error)[:2000],
        "conflict": isinstance(error, Conflict),
    }


def _send(channel: Channel, result: Json) -> None:
    try:
        channel.send(result)
    except TypeError:
        misuse = InvalidInput(
            "the handler gave an object where an id or a name belongs", fix="pass entity.id"
        )
        channel.send(_failure(misuse))


def _die_with_the_watcher(channel_descriptor: int) -> None:
    """Standard input ends when the watcher does, however it dies; then the whole process group is killed.

    A process waits for that, not a thread, because a stuck handler may never let another thread run.
    """
    if os.fork() == 0:
        os.close(channel_descriptor)
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)


if __name__ == "__main__":
    main()
