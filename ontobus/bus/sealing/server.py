"""Answers a sandbox's connections, with bounds on what they can make this process hold."""

import socket
import threading
import time
from contextlib import nullcontext, suppress

from ontobus.bus.sealing.served import CALLS, ServedSession
from ontobus.bus.session.channel import Channel, ChannelBroken, SealedChannel
from ontobus.bus.session.local import LocalSession
from ontobus.bus.session.remote import answer
from ontobus.support.errors import InvalidInput, OntobusError, StoreUnavailable, error_to_json

MOST_CONNECTIONS = 128
_MOST_REPLIES = 4
_SMALL_MESSAGE_BYTES = 64 * 1024
"""Larger ones are taken one at a time."""
_TRANSFER_SECONDS = 30.0


class Server:
    """Serves a sandbox from the moment it is made. A connection that misbehaves is dropped, and no other."""

    def __init__(self, listener: socket.socket, session: LocalSession) -> None:
        self._listener = listener
        self._session = session
        self._clients: dict[socket.socket, threading.Thread] = {}
        self._large_message = threading.Lock()
        self._replying = threading.Semaphore(_MOST_REPLIES)
        self._is_closing = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        """Stop serving. A commit in hand is finished first."""
        self._is_closing = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        clients = self._clients.copy()
        for connection in clients:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        for thread in clients.values():
            thread.join()

    def _accept(self) -> None:
        while not self._is_closing:
            try:
                connection, _ = self._listener.accept()
            except OSError:
                if not self._is_closing:
                    time.sleep(0.05)  # Out of descriptors, until a connection ends.
                continue
            if len(self._clients) < MOST_CONNECTIONS:
                thread = threading.Thread(target=self._serve, args=(connection,), daemon=True)
                self._clients[connection] = thread
                thread.start()
                continue
            with connection:
                message = f"a sealed skill may have {MOST_CONNECTIONS} connections open at once"
                _part_with(Channel(connection), StoreUnavailable(message, fix="close some, and try again"))

    def _serve(self, connection: socket.socket) -> None:
        channel = SealedChannel(connection)
        session = ServedSession(self._session)
        try:
            while not self._is_closing:
                self._answer_next(channel, session)
        except ChannelBroken as why:
            _part_with(channel, InvalidInput(f"the connection was dropped: {why}"))
        finally:
            del self._clients[connection]
            session.close()
            channel.close()

    def _answer_next(self, channel: Channel, session: ServedSession) -> None:
        with self._large_message if channel.next_size() > _SMALL_MESSAGE_BYTES else nullcontext():
            request = channel.receive(_TRANSFER_SECONDS)
            if request is None:
                raise ChannelBroken("it left a message unfinished")
            with nullcontext() if request.get("call") == "wait" else self._replying:
                channel.send(answer(session, request, CALLS), timeout=_TRANSFER_SECONDS)


def _part_with(channel: Channel, error: OntobusError) -> None:
    with suppress(ChannelBroken):
        channel.send(error_to_json(error), timeout=0)
