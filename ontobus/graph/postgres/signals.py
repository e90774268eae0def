"""What processes tell each other through the server: that a commit came, and who dispatches a skill."""

import selectors
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from ontobus.graph.postgres.address import Address
from ontobus.graph.postgres.link import Link
from ontobus.support.errors import StoreUnavailable

_RECONNECT_SECONDS = 0.25
_IS_HELD = """SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND (classid::bigint << 32 | objid::bigint) = $1"""


@contextmanager
def listening(address: Address, wake: Callable[[], None]) -> Iterator[bool]:
    """Call `wake` after each commit, from a thread with a connection of its own."""
    link = Link(address, lambda link: link.send(f'LISTEN "{address.schema}"'))
    stopping = threading.Event()
    bell, button = socket.socketpair()

    def listen() -> None:
        # Notifications are not kept for a listener that is away, so each connection starts with a look.
        wake()
        server = link.cursor.connection.pgconn
        with selectors.DefaultSelector() as selector:
            selector.register(server.socket, selectors.EVENT_READ)
            selector.register(bell, selectors.EVENT_READ)
            while selector.select() and not stopping.is_set():
                server.consume_input()
                if list(iter(server.notifies, None)):
                    wake()

    def keep_listening() -> None:
        with bell, closing(link):
            while not stopping.is_set():
                with suppress(StoreUnavailable):
                    link.using(listen, wait=0)
                stopping.wait(_RECONNECT_SECONDS)

    thread = threading.Thread(target=keep_listening, name="ontobus-listener", daemon=True)
    thread.start()
    try:
        yield True
    finally:
        stopping.set()
        # After a fork the thread is the parent's, and so is the other end of the bell.
        with button, suppress(OSError):
            if thread.is_alive():
                button.send(b"!")
        # It may be in the middle of connecting to a server that does not answer.
        thread.join(1)


class DispatcherLocks:
    """A store's dispatcher locks. They share one connection, and the server frees them when it ends."""

    def __init__(self, address: Address) -> None:
        self._holders: dict[int, SkillLock] = {}
        self._link = Link(address, lambda link: self._holders.clear())

    def lock(self, skill: str) -> "SkillLock":
        return SkillLock(self._link, self._holders, self._key(skill))

    def is_held(self, skill: str, link: Link) -> bool:
        return link.using(lambda: bool(link.cursor.execute(_IS_HELD, [self._key(skill)]).fetchall()))

    def close(self) -> None:
        self._link.close()

    def _key(self, skill: str) -> int:
        return self._link.address.lock_key(f"dispatcher {skill}")


class SkillLock:
    """One skill's dispatcher lock."""

    def __init__(self, link: Link, holders: dict[int, "SkillLock"], key: int) -> None:
        self._link = link
        self._holders = holders
        self._key = key

    def try_acquire(self) -> bool:
        def take() -> bool:
            # The server would grant one connection the same lock twice.
            is_taken = self._key in self._holders
            if self._ask("SELECT false" if is_taken else f"SELECT pg_try_advisory_lock({self._key})"):
                self._holders[self._key] = self
            return self._holders.get(self._key) is self

        return self._link.using(take, wait=0)

    def is_intact(self) -> bool:
        """False once the connection that took the lock is lost, even if another has been made since."""
        return self._while_held("SELECT true")

    def close(self) -> None:
        with self._link.turn:
            if self._while_held(f"SELECT pg_advisory_unlock({self._key})"):
                del self._holders[self._key]

    def _while_held(self, sql: str) -> bool:
        def is_ours() -> bool:
            return self._link.connection is not None and self._holders.get(self._key) is self

        with self._link.turn, suppress(StoreUnavailable):
            return is_ours() and self._link.using(lambda: is_ours() and self._ask(sql), wait=0)
        return False

    def _ask(self, sql: str) -> bool:
        return bool(self._link.cursor.execute(sql, prepare=False).fetchall()[0][0])
