"""One connection to the server, made when it is needed and made again when it is lost.

Behind a pooler, each transaction may run in another session, which other workspaces and programs use too.
So every transaction brings its own settings, and leaves nothing behind.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from weakref import WeakSet

import psycopg
from psycopg.pq import TransactionStatus

from ontobus.graph.postgres.address import Address
from ontobus.graph.postgres.connection import Connection, server_patience
from ontobus.graph.postgres.failures import Loss, refusal
from ontobus.graph.store import T
from ontobus.graph.tables.database import Row
from ontobus.support import shutdown
from ontobus.support.errors import OntobusError, StoreUnavailable
from ontobus.support.waiting import Wait, lock_patience

_RESTART_SECONDS = 10.0
_LONGEST_TIMEOUT_MS = (1 << 31) - 1
_LOST = ("08", "57P")
"""How the SQLSTATEs of a broken connection and of a server that is going down begin."""

KEEPALIVES = (
    "tcp_keepalives_idle = 10",
    "tcp_keepalives_interval = 5",
    "tcp_keepalives_count = 3",
    "tcp_user_timeout = 25000",
)
"""They free the locks of a host that has vanished."""
# Every query of ours is a look-up by index, and the planner must not take a table for tiny because nobody
# has analysed it since it was.
_PLANNING = (
    "enable_seqscan = off",
    "enable_hashjoin = off",
    "enable_mergejoin = off",
    "enable_material = off",
    "enable_sort = off",
    "jit = off",
)
_SETTINGS = "; ".join(f"SET LOCAL {setting}" for setting in KEEPALIVES + _PLANNING)
_DURABLE = """SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'"""

_SIGN_START = "ontobus: "
_HOLDERS_NAME = """SELECT a.application_name FROM pg_locks l JOIN pg_stat_activity a USING (pid)
    WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 1 AND a.datname = current_database()
    AND (l.classid::bigint << 32 | l.objid::bigint) = $1 AND starts_with(a.application_name, $2)"""


class Link:
    """A connection that comes back by itself. `prepare` is called on each new one."""

    def __init__(self, address: Address, prepare: Callable[["Link"], None] | None = None) -> None:
        self.address = address
        self.turn = threading.RLock()
        self.connection: Connection | None = None
        self.is_direct = False
        """Whether the connection is to the server itself, with no pooler between."""
        self._cursor: psycopg.Cursor[Row] | None = None
        self._prepare = prepare
        self._has_connected = False
        self._lost_at: float | None = None
        self._loss: Loss | None = None
        """Why the latest new connection failed, for as long as the outage lasts."""
        self._lock_waited = 0.0
        self._wait = Wait(f"the lock of {address}")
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

    def ask(self, script: str) -> Row:
        """As `send`, and return the row that the last statement gives."""
        self.send(script)
        while self.cursor.nextset():
            pass
        return self.cursor.fetchall()[0]

    def session_id(self) -> int:
        """The number of the server's process that answers now."""
        return int(self.using(lambda: self.ask("SELECT pg_backend_pid()")[0], wait=0))

    def post(self, sign: str) -> None:
        """Leave a sign of progress, as the session's name: others see that before the transaction ends."""
        self.cursor.execute("SELECT set_config('application_name', $1, true)", [_SIGN_START + sign])

    def begin_snapshot(self) -> str:
        """The statements that begin a transaction for reading. Its first query takes its snapshot."""
        return self._begin("REPEATABLE READ")

    def begin_write(self) -> str:
        """The statements that begin a transaction whose commit is synced."""
        return f"{self._begin('READ COMMITTED')}; {_DURABLE}"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A transaction in the workspace's schema that does not take the writer lock."""
        self.send(self.begin_write())
        try:
            yield
        except psycopg.Error:
            if self._status() == TransactionStatus.INERROR:
                self.send("ROLLBACK")
            raise
        self.send("COMMIT")

    def using(self, work: Callable[[], T], *, wait: float | None = None) -> T:
        """Call `work` while connected, and again if the connection is lost or a lock is slow to come.

        `wait` counts from the start of an outage, so that threads do not each sit it out in turn.
        """
        earlier_loss = self._loss
        with self.turn:
            if self._is_in_use:
                return work()
            # What another thread found while this one waited for its turn is as good as an attempt.
            if self._loss and (self._loss is not earlier_loss or shutdown.requested.is_set()):
                self._wait_for_server(self._loss, wait)
            if self._lock_waited:
                self._lock_waited, self._wait = 0.0, Wait(f"the lock of {self.address}")
            while True:
                was_connected = self.connection is not None
                try:
                    return self._attempt(work)
                except _LockBusy:
                    self._count_lock_wait()
                except _Lost as lost:
                    # A connection that died while idle says nothing about the server as it is now.
                    if not was_connected:
                        self._loss = lost.loss
                        self._wait_for_server(lost.loss, wait)

    def if_connected(self, work: Callable[[], T]) -> T | None:
        """Call `work` on the connection that there is. None if there is none, or it fails."""
        with self.turn, suppress(_Lost, StoreUnavailable):
            if self.connection is not None:
                return self._attempt(work)
        return None

    def close(self) -> None:
        with self.turn:
            if self.connection is not None:
                self.connection.close()
            self.connection = self._cursor = None

    def _begin(self, isolation: str) -> str:
        # To PostgreSQL, a timeout of 0 is none at all.
        timeout = int(max(1, min(_LONGEST_TIMEOUT_MS, self._lock_wait() * 1000)))
        # Unless they are named, another client's temporary tables would come first.
        return f"""BEGIN ISOLATION LEVEL {isolation}; SET LOCAL lock_timeout = {timeout};
            SET LOCAL search_path = "{self.address.schema}", pg_temp; {_SETTINGS}"""

    def _lock_wait(self) -> float:
        """How many seconds to wait for a lock at a time: few enough that it isn't taken for silence."""
        return min(server_patience() / 2, self._wait.seconds_left(self._lock_waited))

    def _count_lock_wait(self) -> None:
        self._lock_waited += self._lock_wait()
        with suppress(_Lost, _LockBusy):
            self._wait.see(self._attempt(self._holders_sign), self._lock_waited)
        if self._lock_wait() < 0.001:
            raise self._wait.failure() from None

    def _holders_sign(self) -> str:
        rows = self.cursor.execute(_HOLDERS_NAME, [self.address.lock_key("writer"), _SIGN_START]).fetchall()
        return str(rows[0][0]).removeprefix(_SIGN_START) if rows else ""

    def _wait_for_server(self, loss: Loss, wait: float | None) -> None:
        patience = min(_RESTART_SECONDS, lock_patience()) if wait is None else wait
        # A server that never answered is more likely a wrong address than a restart.
        may_return = (self._has_connected or loss.is_start_up) and not loss.is_lasting
        is_late = time.monotonic() - (self._lost_at or 0) >= patience
        if not may_return or is_late or shutdown.requested.is_set():
            raise loss.error(self.address) from None
        time.sleep(0.05)

    def _attempt(self, work: Callable[[], T]) -> T:
        self._is_in_use = True
        try:
            if self.connection is None:
                self._connect()
            return work()
        except psycopg.Error as error:
            failure = self._failure(error)
            self.close()
            raise failure from None
        except OntobusError:
            raise
        except BaseException:
            # Ctrl-C can leave the driver halfway through a step, or the session holding a lock.
            self.close()
            raise
        finally:
            self._is_in_use = False
            if self._status() == TransactionStatus.IDLE:
                self._lost_at = self._loss = None
            else:
                self.close()

    def _connect(self) -> None:
        self.connection = Connection.to(self.address)
        self._cursor = self.connection.cursor()
        self._has_connected = True
        try:
            # A pooler greets its clients with process numbers of its own making.
            self.is_direct = self.session_id() == self.connection.info.backend_pid
            if self.is_direct:
                self.connection.prepare_threshold = 2
            if self._prepare:
                self._prepare(self)
        except BaseException as error:
            if not isinstance(error, psycopg.Error):
                self.close()
            raise

    def _status(self) -> int | None:
        return self.connection.pgconn.transaction_status if self.connection else None

    def _failure(self, error: psycopg.Error) -> Exception:
        """What a driver's error means. A lost connection starts an outage, unless one is going on."""
        if self.connection and self.connection.silent_for:
            self._lost_at = self._lost_at or time.monotonic() - self.connection.silent_for
            return _Lost(Loss.by_silence(self.connection.silent_for))
        if self.connection is None or self.connection.closed or (error.sqlstate or "").startswith(_LOST):
            self._lost_at = self._lost_at or time.monotonic()
            return _Lost(Loss.by_error(error))
        self._lost_at = self._loss = None
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return _LockBusy()
        return refusal(self.address, error)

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

    def __init__(self, loss: Loss) -> None:
        self.loss = loss


class _LockBusy(Exception):
    """One wait for a lock ran out."""


def _disown_all() -> None:
    for link in list(_LINKS):
        link._disown()


_LINKS: WeakSet[Link] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
