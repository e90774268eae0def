"""One project for each host. pytest runs all of a host's tests together, so one host runs at a time."""

import os
import socket

import pytest

from tests.hosts.live.claude_code import ClaudeCode
from tests.hosts.live.openclaw import OpenClaw
from tests.hosts.live.opencode import OpenCode
from tests.hosts.live.wiring import wired


@pytest.fixture(scope="session", autouse=True)
def jail():
    interfaces = [name for _, name in socket.if_nameindex()]
    if "HOSTS_UNDER_TEST" not in os.environ or interfaces != ["lo"]:
        pytest.exit("the hosts run only in a jail with no network but loopback: use `make test-hosts`", 2)


@pytest.fixture(scope="session", params=[ClaudeCode, OpenCode, OpenClaw], ids=lambda kind: kind.name)
def host(request, tmp_path_factory):
    with wired(request.param, tmp_path_factory.mktemp(request.param.name)) as host, host.running():
        yield host


@pytest.fixture(scope="session")
def project(host):
    return host.project
