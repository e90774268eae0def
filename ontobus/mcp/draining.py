"""Holds back the end of the input until every request is answered. The SDK would cancel them unanswered."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import mcp.types as types
from mcp.shared.message import SessionMessage

_ENDLESS = "subscriptions/listen"
_CANCELLED = "notifications/cancelled"


@asynccontextmanager
async def draining(incoming: Any, outgoing: Any) -> AsyncIterator[tuple[Any, Any]]:
    """Wrap a transport's two streams, and yield the two that the server should use."""
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[str] = set()

    async def pass_requests() -> None:
        async with incoming, to_server:
            async for item in incoming:
                message = item.message if isinstance(item, SessionMessage) else None
                if isinstance(message, types.JSONRPCRequest) and message.method != _ENDLESS:
                    unanswered.add(str(message.id))
                elif isinstance(message, types.JSONRPCNotification) and message.method == _CANCELLED:
                    unanswered.discard(str((message.params or {}).get("requestId")))
                await to_server.send(item)
            while unanswered:
                await anyio.sleep(0.01)

    async def pass_replies() -> None:
        async with outgoing, from_server:
            async for item in from_server:
                await outgoing.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    unanswered.discard(str(item.message.id))

    async with anyio.create_task_group() as tasks, replies:
        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_replies)
        yield requests, replies
