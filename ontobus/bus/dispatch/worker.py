"""The processes in which one skill's handlers run.

Start it with `python -m`, the control socket's descriptor, and any modules to import before the first fork.
"""

import gc
import importlib
import os
import socket
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from ontobus.bus.api.verdicts import GiveUp, Retry
from ontobus.bus.dispatch.background import has_background_work
from ontobus.bus.dispatch.forking import fork_on_request
from ontobus.bus.dispatch.handlers import Handlers
from ontobus.bus.dispatch.jobs import Unloadable, failure_of
from ontobus.bus.dispatch.programs import HandlerExited
from ontobus.bus.inbox.inbox import EventData
from ontobus.bus.session.channel import Channel, ChannelBroken
from ontobus.bus.session.remote import Remote
from ontobus.support.errors import InvalidInput, OntobusError
from ontobus.support.jsontext import Json
from ontobus.support.secrets import redact

_BATCH_SECONDS = 0.05
"""After this long the rest of a batch is handed back, so that it can't grow stale or hold up a stop."""


def main() -> None:
    for shared in sys.argv[2:]:
        importlib.import_module(shared)
    # A worker's first collection would otherwise copy every page that it shares with its parent.
    gc.freeze()
    descriptor = fork_on_request(socket.socket(fileno=int(sys.argv[1])))
    channel = Channel(socket.socket(fileno=descriptor), limit=None)
    # In a handler's forked child, it could answer for the next event, or hide the worker's death.
    os.register_at_fork(after_in_child=channel.close)
    with suppress(ChannelBroken):
        try:
            order = channel.receive() or {}
            if "folder" in order:
                _move(order["folder"], order["environment"])
            handlers = Handlers(Path.cwd(), Remote(channel))
            for command in order["load"]:
                handlers.load(command)
            _work(channel, handlers)
            # It is killed once the channel closes, and Python has yet to write out the handlers' open files.
            os.dup(descriptor)
        except Unloadable as error:
            channel.send({"unloadable": [error.message, error.path, error.line, error.fix]})


def _move(folder: str, environment: dict[str, str]) -> None:
    """Take on a skill's folder and variables, since the parent may serve several."""
    try:
        os.chdir(folder)
    except OSError as error:
        raise Unloadable(f"can't enter {folder}: {error.strerror}", fix="check the skill's folder") from None
    os.environ.clear()
    os.environ.update(environment)


def _work(channel: Channel, handlers: Handlers) -> None:
    """Handle events, until it is told that it may leave and has nothing running."""
    while True:
        channel.send({"idle": True})
        while "leave" in (order := channel.receive() or {}):
            if not has_background_work():
                return
            channel.send({"background": True})
        # Time spent waiting for the dispatcher to take a result does not count: it is busy committing.
        spent = 0.0
        for command, event in order["deliver"]:
            started = time.monotonic()
            result = _handle(handlers, command, event)
            spent += time.monotonic() - started
            _send(channel, result)
            if spent > _BATCH_SECONDS:
                break


def _handle(handlers: Handlers, command: str | list[str], event: EventData) -> Json:
    os.environ["ONTOBUS_EVENT"] = event["id"]
    worker = os.getpid()
    try:
        return {"staged": handlers.call(command, event)}
    except BaseException as error:
        if os.getpid() != worker or isinstance(error, Unloadable):
            raise
        if not isinstance(error, OntobusError | HandlerExited | Retry | GiveUp):
            with suppress(OSError, ValueError):
                print(redact(traceback.format_exc()), end="", file=sys.stderr)
        return {"failed": failure_of(error)}
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()


def _send(channel: Channel, result: Json) -> None:
    try:
        channel.send(result)
    except TypeError:
        misuse = InvalidInput(
            "the handler gave an object where an id or a name belongs", fix="pass entity.id"
        )
        channel.send({"failed": failure_of(misuse)})


if __name__ == "__main__":
    main()
