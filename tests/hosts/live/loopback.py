"""Talking to a host's own server."""

import json
import socket
import urllib.request

from tests.hosts.live.waiting import PATIENCE, wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def fetch(url, body=None, headers=None):
    """GET, or POST if there is a body. Returns the JSON of the answer."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json", **(headers or {})})
    with urllib.request.urlopen(request, timeout=PATIENCE) as response:
        return json.load(response)


def wait_until_ready(process, url):
    def is_ready():
        assert process.poll() is None, f"{process.args} exited {process.returncode}"
        try:
            with urllib.request.urlopen(url, timeout=5):
                return True
        except OSError:
            return False

    wait_until(is_ready, url)
