"""A Service over the Model Context Protocol, on standard input and output."""

import asyncio
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import mcp.types as types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourceUpdated
from mcp.shared.exceptions import MCPError
from mcp.types.version import is_version_at_least

from ontobus.bus.inbox.wakeups import POLL_SECONDS
from ontobus.mcp.draining import draining
from ontobus.mcp.service import Service
from ontobus.mcp.tools.reply_size import fitted_error
from ontobus.mcp.tools.tool import Tool
from ontobus.mcp.waits import Waits
from ontobus.support.errors import OntobusError
from ontobus.support.secrets import redact
from ontobus.support.version import __version__

T = TypeVar("T")
Context = ServerRequestContext[Any]

GRAPH_URI = "memory://knowledge-graph"
_JSON = "application/json"
_NO_SUCH_RESOURCE = -32002
_NO_SUCH_RESOURCE_RETIRED_IN = "2026-07-28"
_SURROGATE = re.compile("[\ud800-\udfff]")


def serve(service: Service) -> None:
    """Until the client closes the input, or a signal ends the process. Closes the service either way."""
    connection = _Connection(service)
    try:
        asyncio.run(connection.run())
    except* BrokenPipeError:
        pass
    finally:
        connection.close()


class _Connection:
    """One client's requests, each answered by the service."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waits = Waits()
        # One thread keeps calls in the order they came in, and leaves the loop free to answer pings.
        self._worker = ThreadPoolExecutor(1)
        self._starting = self._worker.submit(_explained, service.start)
        self._bus = InMemorySubscriptionBus()
        self._listen = ListenHandler(self._bus)
        self._listeners = 0
        self._subscriber: Context | None = None

    async def run(self) -> None:
        server = Server(
            "ontobus",
            version=__version__,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
            on_subscribe_resource=self._subscribe,
            on_unsubscribe_resource=self._unsubscribe,
            on_subscriptions_listen=self._listen_for_changes,
        )
        with suppress(NotImplementedError):
            for name in ("SIGTERM", "SIGINT", "SIGHUP"):
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self._stop)
        async with (
            stdio_server() as streams,
            draining(*streams) as (requests, replies),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(self._poll)
            await server.run(requests, replies, server.create_initialization_options())
            tasks.cancel_scope.cancel()

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        self._service.close()
        self._waits.close()

    def _stop(self) -> None:
        self.close()
        os._exit(0)  # The thread that reads the input can't be interrupted, and would hold up a normal exit.

    async def _work(self, job: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, _explained, job, *arguments)

    async def _list_tools(self, context: Context, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, self._service.tools.values())))

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = self._service.tool(params.name)
        except OntobusError as error:
            raise MCPError(types.INVALID_PARAMS, _error_text(error)) from None
        try:
            with self._waits.reported_by(context.session.report_progress):
                data, texts = await self._work(self._service.call, params.name, params.arguments or {})
        except OntobusError as error:
            return types.CallToolResult(content=[_text(_error_text(error))], is_error=True)
        if tool.effect != "reads":
            await self._announce_changes()
        if any(not text.isascii() and _SURROGATE.search(text) for text in texts):
            data = _sendable(data)
        return types.CallToolResult(content=[*map(_text, texts)], structured_content=data)

    async def _list_resources(self, context: Context, params: Any) -> types.ListResourcesResult:
        description = "Every entity and relation that this connection may read"
        graph = types.Resource(
            uri=GRAPH_URI, name="knowledge-graph", description=description, mime_type=_JSON
        )
        return types.ListResourcesResult(resources=[graph])

    async def _list_templates(self, context: Context, params: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        _require_graph(context, params.uri)
        try:
            text = _sendable(await self._work(self._service.graph_text))
        except OntobusError as error:
            raise MCPError(types.INVALID_REQUEST, _error_text(error)) from None
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=GRAPH_URI, mime_type=_JSON, text=text)]
        )

    async def _subscribe(self, context: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        _require_graph(context, params.uri)
        await self._settle_news()
        self._subscriber = context
        return types.EmptyResult()

    async def _unsubscribe(
        self, context: Context, params: types.UnsubscribeRequestParams
    ) -> types.EmptyResult:
        if params.uri == GRAPH_URI:
            self._subscriber = None
        return types.EmptyResult()

    async def _listen_for_changes(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        """What newer clients send in place of a subscription."""
        await self._settle_news()
        self._listeners += 1
        try:
            return await self._listen(context, params)
        finally:
            self._listeners -= 1

    async def _poll(self) -> None:
        """For the changes that other processes make."""
        while True:
            await anyio.sleep(POLL_SECONDS)
            await self._announce_changes()

    async def _settle_news(self) -> None:
        """Only what changes from here on is news to a new subscriber."""
        # Hosts subscribe as they connect, and must not wait for a long load. Its end is the first mark.
        if self._starting.done():
            await self._announce_changes(always_look=True)

    async def _announce_changes(self, *, always_look: bool = False) -> None:
        if (always_look or self._subscriber or self._listeners) and await self._has_changed():
            await self._bus.publish(ResourceUpdated(uri=GRAPH_URI))
            if self._subscriber:
                await self._subscriber.session.send_resource_updated(GRAPH_URI)

    async def _has_changed(self) -> bool:
        """A failure here must neither end the server nor pass for that of the write before it."""
        try:
            return await self._work(self._service.has_changed)
        except OntobusError:
            return False


def _explained(job: Callable[..., T], *arguments: Any) -> T:
    """Of an unforeseen exception, the SDK would tell the client only that there was one."""
    try:
        return job(*arguments)
    except OntobusError:
        raise
    except Exception as error:
        print(redact(traceback.format_exc()), file=sys.stderr)
        # Its message is left out, since it may quote what the caller may not read.
        raise OntobusError(
            f"the server failed unexpectedly, with {type(error).__name__}; its stderr has the details",
            fix="if this was a write, check whether it was stored; restart the server if this repeats",
        ) from None


def _require_graph(context: Context, uri: str) -> None:
    """Refuse any other resource, with the code that the request's revision of the protocol gives that."""
    if uri == GRAPH_URI:
        return
    code = _NO_SUCH_RESOURCE
    if is_version_at_least(context.protocol_version, _NO_SUCH_RESOURCE_RETIRED_IN):
        code = types.INVALID_PARAMS
    raise MCPError(code, f"the only resource is {GRAPH_URI}", {"uri": fitted_error(redact(uri))})


def _error_text(error: OntobusError) -> str:
    return str(_sendable(fitted_error(redact(str(error)))))


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.name.replace("_", " ").capitalize(),
        description=tool.description,
        input_schema=tool.arguments,
        output_schema=tool.result,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "destroys",
            idempotent_hint=tool.is_idempotent,
            open_world_hint=False,
        ),
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=_sendable(text))


def _sendable(value: Any) -> Any:
    """A stored text may hold half of a surrogate pair, on which the SDK's writer would end the connection."""
    if isinstance(value, dict):
        return {_sendable(key): _sendable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_sendable, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value
