"""Calls a skill's handlers: Python functions in this process, and `run:` programs as its children."""

import importlib.util
import inspect
import os
import selectors
import subprocess
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import IO, TYPE_CHECKING, Any

from ontobus.bus.api.objects import event_from
from ontobus.bus.api.transaction import Staged, Transaction
from ontobus.bus.inbox.inbox import EventData
from ontobus.bus.session.protocol import Session
from ontobus.graph.operations import parse_plan_text
from ontobus.support import limits
from ontobus.support.decoding import file_text
from ontobus.support.errors import InvalidInput
from ontobus.support.files import size_in_words
from ontobus.support.jsontext import compact

if TYPE_CHECKING:
    from asyncio import Runner


class HandlerExited(Exception):
    """A `run:` program ended with a failure."""


class Handlers:
    """The handlers in one skill's folder. `session` answers their reads, and their writes are only staged."""

    def __init__(self, folder: Path, session: Session) -> None:
        self._folder = folder
        self._session = session
        self._modules: dict[str, ModuleType] = {}
        self._runner: Runner | None = None

    def call(self, command: str | Sequence[str], event: EventData) -> Staged:
        """Run a function named as `file:name`, or a program, and return what it wants written."""
        if not isinstance(command, str):
            return Staged(plan=self._run(command, event), expect={}, claims=[])
        handed_over: list[Staged] = []
        with Transaction(self._session, handed_over.append) as transaction:
            outcome = self._function(command)(event_from(event), transaction)
            if inspect.iscoroutine(outcome):
                outcome = self._awaited(outcome)
            _refuse_lost_work(command, outcome)
        return handed_over[-1]

    def close(self) -> None:
        if self._runner:
            self._runner.close()

    def _awaited(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """Run an async handler, always on one loop: a client that a module keeps is tied to its first."""
        import asyncio

        self._runner = self._runner or asyncio.Runner()
        return self._runner.run(coroutine)

    def _function(self, handler: str) -> Callable[..., Any]:
        file, _, name = handler.rpartition(":")
        if file not in self._modules:
            self._modules[file] = _load(self._folder / file)
        function = getattr(self._modules[file], name, None)
        if not callable(function):
            raise InvalidInput(f"{file} has no function {name}", fix="correct `handler` in the contract")
        return function  # type: ignore[no-any-return]

    def _run(self, command: Sequence[str], event: EventData) -> Any:
        environment = {**os.environ, "ONTOBUS_EVENT": event["id"]}
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self._folder, env=environment, stdin=pipe, stdout=pipe) as program:
            # From a thread, since a program may print before it reads, or never read at all.
            threading.Thread(target=_feed, args=(program.stdin, event), daemon=True).start()
            printed = _output(program)
            if len(printed) > limits.PLAN_BYTES:
                program.kill()
                raise InvalidInput(
                    f"the handler printed over the limit of {size_in_words(limits.PLAN_BYTES)}"
                )
            program.stdin = None
        if program.returncode:
            raise HandlerExited(f"{command[0]} ended with status {program.returncode}")
        text = file_text(printed, "the handler's output")
        return parse_plan_text(text, "the handler's output") if text.strip() else []


def _refuse_lost_work(handler: str, outcome: Any) -> None:
    """Refuse a generator or a returned plan. Either slip would acknowledge the event and write nothing."""
    if inspect.isgenerator(outcome) or inspect.isasyncgen(outcome):
        raise InvalidInput(f"the handler {handler} is a generator, so its body never ran")
    if isinstance(outcome, list) and any(isinstance(step, dict) and "op" in step for step in outcome):
        raise InvalidInput(
            f"the handler {handler} returned a plan, which only a `run:` program can give",
            fix="stage the writes on tx",
        )


def _feed(stdin: IO[bytes], event: EventData) -> None:
    with suppress(OSError), stdin:
        stdin.write(compact(event).encode() + b"\n")


def _output(program: "subprocess.Popen[bytes]") -> bytes:
    """What it has printed when it ends. A child that it leaves running may hold the pipe open for ever."""
    assert program.stdout is not None
    printed = bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(program.stdout, selectors.EVENT_READ)
        while len(printed) <= limits.PLAN_BYTES:
            has_ended = program.poll() is not None
            if selector.select(0 if has_ended else 0.05):
                if not (chunk := os.read(program.stdout.fileno(), 1 << 16)):
                    break
                printed += chunk
            elif has_ended:
                break
    return bytes(printed)


def _load(file: Path) -> ModuleType:
    """Import a handler's file. As when Python runs a script, its neighbours can be imported."""
    # Under its own name where that is free, since `multiprocessing` and its neighbours import it by that.
    name = f"_handler_{file.stem}" if file.stem in sys.modules else file.stem
    specification = importlib.util.spec_from_file_location(name, file)
    if specification is None or specification.loader is None or not file.is_file():
        raise InvalidInput(f"the handler's file {file} is missing", fix="correct `handler` in the contract")
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    try:
        # Not through cached bytecode, which misses an edit of the same size within the same second.
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module
