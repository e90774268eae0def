"""A bare MCP client over stdio, so that tests see exactly what a server sends."""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.forked import start_command
from tests.helpers import require

HERE = Path(__file__).parent
GRAPH_URI = "memory://knowledge-graph"
_CLIENT = {"name": "test", "version": "1"}
_FIRST_WITHOUT_HANDSHAKE = "2026-07-28"


def npm_package(name):
    folder = HERE / "node_modules/@modelcontextprotocol" / name
    require(shutil.which("node"), "Node is not installed")
    require(folder.exists(), "run `npm install --prefix tests/mcp --no-package-lock`")
    return folder


def entity(name, type="person", *observations):
    return {"name": name, "entityType": type, "observations": list(observations)}


def relation(source, rel, target):
    return {"from": source, "to": target, "relationType": rel}


class Client:
    """Of a forked `ontobus mcp`, or of the server that `command` starts."""

    def __init__(self, *args, cwd, env=None, command=None, revision="2025-06-18"):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the client)
        self.process = start_command(
            [*([] if command else ["mcp"]), *map(str, args)],
            cwd,
            {name: str(value) for name, value in (env or {}).items()},
            program=command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
        )
        self.notifications = []
        self._ids = itertools.count(1)
        self._replies = {}
        self._envelope = {}
        if revision < _FIRST_WITHOUT_HANDSHAKE:
            self.send("initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": _CLIENT})
            self._write({"method": "notifications/initialized"})
        else:
            meta = {"protocolVersion": revision, "clientCapabilities": {}, "clientInfo": _CLIENT}
            self._envelope["_meta"] = {f"io.modelcontextprotocol/{key}": meta[key] for key in meta}

    def send(self, method, params):
        request_id = next(self._ids)
        self._write({"id": request_id, "method": method, "params": params | self._envelope})
        return request_id

    def receive(self, request_id):
        while request_id not in self._replies:
            line = self.process.stdout.readline()
            assert line, self.stderr()
            message = json.loads(line)
            if "id" in message:
                self._replies[message["id"]] = message
            else:
                self.notifications.append(message)
        message = self._replies.pop(request_id)
        return message.get("result", message)

    def request(self, method, **params):
        return self.receive(self.send(method, params))

    def start(self, tool, /, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def result(self, tool, /, **arguments):
        return self.receive(self.start(tool, **arguments))

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert "structuredContent" in result and not result.get("isError"), (result, self.stderr())
        return result["structuredContent"]

    def refusal(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.get("isError"), result
        return result["content"][0]["text"]

    def names(self, tool="read_graph", /, **arguments):
        return [found["name"] for found in self.call(tool, **arguments)["entities"]]

    def tools(self):
        return {tool["name"]: tool for tool in self.request("tools/list")["tools"]}

    def stderr(self):
        return os.pread(self._stderr.fileno(), 1 << 20, 0).decode()

    def close(self):
        self.process.stdin.close()
        code = self.process.wait(60)
        assert "Traceback" not in self.stderr(), self.stderr()
        return code

    def _write(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
