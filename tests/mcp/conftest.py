import pytest

from ontobus.mcp.service import Service, Setup
from ontobus.support.workspace import Workspace
from tests.mcp.wire import Client


@pytest.fixture
def start(tmp_path):
    """Starts real servers, and ends those that the test leaves running."""
    clients = []

    def start(*args, cwd=tmp_path, **options):
        clients.append(Client(*args, cwd=cwd, **options))
        return clients[-1]

    yield start
    for client in clients:
        client.process.kill()
        client.process.wait()


class Caller:
    """The tools without the protocol, which spares a test the SDK's start-up."""

    def __init__(self, service):
        self.service = service

    def call(self, tool, /, **arguments):
        return self.service.call(tool, arguments).data

    def names(self, tool="read_graph", /, **arguments):
        return [found["name"] for found in self.call(tool, **arguments)["entities"]]


@pytest.fixture
def tools(ws):
    services = []

    def tools(identity=None, *, project=None, read_only=False):
        services.append(Service(Setup(Workspace(ws.root), identity, None, project, read_only), pytest.fail))
        return Caller(services[-1])

    yield tools
    for service in services:
        service.close()
