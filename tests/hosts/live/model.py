"""A stand-in for the model: the Anthropic Messages API on loopback, answered by the test itself.

A test opens an `Exchange` and puts its tag in a prompt. Each request whose user messages hold that tag
then waits until the test replies, so a test reads as the model's side of the conversation.
"""

import itertools
import json
import queue
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.hosts.live.waiting import wait_until

DONE = [{"type": "text", "text": "Done."}]


class Call(NamedTuple):
    tool: str
    arguments: dict


class Result(NamedTuple):
    """What the host told the model about one call."""

    text: str
    is_error: bool


class Request:
    """One request from a host, which is waiting for its reply."""

    def __init__(self, body):
        self.body = body
        self.reply = queue.SimpleQueue()

    def user_text(self):
        return "\n".join(text_of(m["content"]) for m in self.body["messages"] if m["role"] == "user")

    def new_text(self):
        """The system prompt and all that follows the model's last message: not what earlier turns said."""
        latest = itertools.takewhile(lambda m: m["role"] != "assistant", reversed(self.body["messages"]))
        return "\n".join([text_of(self.body.get("system", "")), *(text_of(m["content"]) for m in latest)])

    def result_of(self, call_id):
        for message in self.body["messages"]:
            for block in blocks_of(message["content"]):
                if block.get("tool_use_id") == call_id:
                    return Result(text_of(block.get("content", "")), block.get("is_error", False))
        raise AssertionError(f"the host sent no result for {call_id}")


class Exchange:
    """The model's side of one turn, or of one subagent's."""

    def __init__(self, tag):
        self.tag = tag
        self.prompt = f"Go on with {tag}."
        self.is_open = True
        self.requests = queue.SimpleQueue()
        self.check_host = lambda: None
        """Raises if the host has given up, so that nobody waits for it."""
        self._waiting = None
        self._call_ids = []

    def request(self):
        """The request that is waiting for a reply."""
        if self._waiting is None:
            wait_until(self._has_request, f"a request tagged {self.tag}")
            self._waiting = self.requests.get()
        return self._waiting

    def send(self, *calls):
        """Reply with these tool calls, which the host may run in parallel."""
        # OpenClaw strips an id of all but letters and digits.
        self._call_ids = [f"toolu{uuid.uuid4().hex}" for _ in calls]
        self.request().reply.put(
            [
                {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.arguments}
                for call_id, call in zip(self._call_ids, calls, strict=True)
            ]
        )
        self._waiting = None

    def results(self):
        return [self.request().result_of(call_id) for call_id in self._call_ids]

    def close(self):
        self.is_open = False
        if self._waiting is not None:
            self._waiting.reply.put(DONE)
        while not self.requests.empty():
            self.requests.get().reply.put(DONE)

    def _has_request(self):
        if self.requests.empty():
            self.check_host()
        return not self.requests.empty()


class Model(ThreadingHTTPServer):
    def __init__(self, log):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.log = log
        self._exchanges = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def open_exchange(self, tag=None):
        """With the tag of an earlier exchange, this one gets the next turn that the host starts by itself."""
        exchange = Exchange(tag or f"exchange-{len(self._exchanges)}")
        self._exchanges[exchange.tag] = exchange
        return exchange

    def answer(self, request):
        """The content of the reply. Titles, summaries and turns that no test plays get a word."""
        tags = re.findall(r"exchange-\d+", request.user_text())
        playing = [self._exchanges[tag] for tag in tags if self._exchanges[tag].is_open]
        content = DONE
        if playing and request.body.get("tools"):
            playing[-1].requests.put(request)
            content = request.reply.get()
        with open(self.log, "a") as log:
            log.write(json.dumps({"request": request.body, "reply": content}) + "\n")
        return content


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path or "messages" not in body:
            self._send("application/json", json.dumps({"input_tokens": 1}))
            return
        message = message_of(self.server.answer(Request(body)), body["model"])
        if body.get("stream"):
            events = (
                f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events_of(message)
            )
            self._send("text/event-stream", "".join(events))
        else:
            self._send("application/json", json.dumps(message))

    def log_message(self, *_):
        pass

    def _send(self, content_type, text):
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    return "\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")


def message_of(content, model):
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if content[0]["type"] == "tool_use" else "end_turn",
        "usage": {"input_tokens": 10, "output_tokens": 1},
    }


def events_of(message):
    """The message as a stream, with one delta for each block."""
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": message["usage"],
    }
    yield {"type": "message_stop"}
