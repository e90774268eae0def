"""One connection to the server, made when it is needed and made again when it is lost."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import psycopg
from psycopg.pq import TransactionStatus

from ontobus.graph.postgres.address import Address
from ontobus.graph.store import T
from ontobus.graph.tables.database import Row
from ontobus.support.errors import OntobusError, StoreUnavailable
from ontobus.support.locks import lock_patience

_RESTART_SECONDS = 10.0
_LONGEST_TIMEOUT_MS = (1 << 31) - 1
_LOST = ("08", "57P")
"""How the SQLSTATEs of a broken connection and of a server that is going down begin."""

# The keepalives free the locks of a host that has vanished. Every query of ours is a look-up by index,
# and the planner must not take a table for tiny because nobody has analysed it since it was.
_SETTINGS = """SET search_path = "{schema}"; SET lock_timeout = {timeout};
    SET default_transaction_isolation = 'read committed';
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 25000;
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET enable_material = off; SET enable_sort = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'"""


class Link:
    """A connection that comes back by itself. `prepare` is called on each new one."""

    def __init__(self, address: Address, prepare: Callable[["Link"], None] | None = None) -> None:
        self.address = address
        self.turn = threading.RLock()
        self.connection: psycopg.Connection[Row] | None = None
        self._cursor: psycopg.Cursor[Row] | None = None
        self._prepare = prepare
        self._has_connected = False
        self._lost_at: float | None = None
        self._is_in_use = False
        _LINKS.add(self)

    @property
    def cursor(self) -> psycopg.Cursor[Row]:
        """The connection's cursor, whose parameters are written `$1`."""
        assert self._cursor is not None
        return self._cursor

    @property
    def is_in_transaction(self) -> bool:
        return self._status() == TransactionStatus.INTRANS

    def send(self, script: str) -> None:
        """Run any number of statements in one round trip."""
        self.cursor.execute(script, prepare=False)

    def using(self, work: Callable[[], T], *, wait: float | None = None) -> T:
        """Call `work` while connected, and again if the connection is lost.

        `wait` counts from the start of an outage, so that threads do not each sit it out in turn.
        """
        with self.turn:
            if self._is_in_use:
                return work()
            while True:
                was_connected = self.connection is not None
                try:
                    return self._attempt(work)
                except _Lost as lost:
                    # A connection that died while idle says nothing about the server as it is now.
                    if not was_connected:
                        self._wait_for_server(str(lost), wait)

    def close(self) -> None:
        with self.turn:
            if self.connection is not None:
                self.connection.close()
            self.connection = self._cursor = None

    def _wait_for_server(self, reason: str, wait: float | None) -> None:
        self._lost_at = self._lost_at or time.monotonic()
        patience = min(_RESTART_SECONDS, lock_patience()) if wait is None else wait
        # A server that never answered is more likely a wrong address than a restart.
        may_return = self._has_connected or "the database system is" in reason
        if not may_return or time.monotonic() - self._lost_at >= patience:
            raise StoreUnavailable(
                f"can't reach {self.address}: {reason}", fix="check the URL, and that the server is running"
            ) from None
        time.sleep(0.05)

    def _attempt(self, work: Callable[[], T]) -> T:
        self._is_in_use = True
        try:
            if self.connection is None:
                self._connect()
            return work()
        except psycopg.Error as error:
            is_lost = self.connection is None or self.connection.closed
            self.close()
            if is_lost or (error.sqlstate or "").startswith(_LOST):
                raise _Lost(_reason(error)) from None
            raise self._refusal(error) from None
        except OntobusError:
            raise
        except BaseException:
            # Ctrl-C can leave the driver halfway through a step, or the session holding a lock.
            self.close()
            raise
        finally:
            self._is_in_use = False
            if self._status() == TransactionStatus.IDLE:
                self._lost_at = None
            else:
                self.close()

    def _connect(self) -> None:
        self.connection = psycopg.connect(
            self.address.conninfo, autocommit=True, prepare_threshold=2, cursor_factory=psycopg.RawCursor
        )
        self._cursor = self.connection.cursor()
        self._has_connected = True
        try:
            # To PostgreSQL, a timeout of 0 is none at all.
            timeout = int(max(1, min(_LONGEST_TIMEOUT_MS, lock_patience() * 1000)))
            self.send(_SETTINGS.format(schema=self.address.schema, timeout=timeout))
            if self._prepare:
                self._prepare(self)
        except BaseException as error:
            if not isinstance(error, psycopg.Error):
                self.close()
            raise

    def _status(self) -> int | None:
        return self.connection.pgconn.transaction_status if self.connection else None

    def _refusal(self, error: psycopg.Error) -> StoreUnavailable:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return StoreUnavailable(
                f"another process has held the lock of {self.address} for over {lock_patience():g} s",
                fix="try again, end that process, or raise ONTOBUS_LOCK_TIMEOUT",
            )
        fix = "see the server's log"
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            fix = f"make the role the owner of the database, or of the schema {self.address.schema}"
        return StoreUnavailable(f"can't use {self.address}: {_reason(error)}", fix=fix)

    def _disown(self) -> None:
        """In a forked child, drop the socket, which would keep the parent's locks alive after a crash."""
        self.turn = threading.RLock()
        self._is_in_use = False
        if self.connection is not None:
            # Closing says goodbye to the server, which must not hear it.
            with suppress(psycopg.Error), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.connection.fileno(), inheritable=False)
            self.close()


class _Lost(Exception):
    """The connection broke, or could not be made."""


def _reason(error: Any) -> str:
    """An error's message without the server's details, which may quote a row."""
    reason: str = error.diag.message_primary or str(error).partition("\n")[0]
    return " ".join(reason.removeprefix("connection failed: ").split())


def _disown_all() -> None:
    for link in list(_LINKS):
        link._disown()


_LINKS: WeakSet[Link] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
