"""The nine MCP tools answer alike on each store."""

import random
from contextlib import closing

import pytest

from ontobus.mcp.service import Service, Setup
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace
from tests.helpers import Folder
from tests.mcp.test_reference import random_call


def answers(folder, url):
    folder.policy(store=url)
    folder.schema("types: {Commitment: {}}")
    folder.skill("crm", reads=["person"])
    rng, found = random.Random(6), []
    with closing(Service(Setup(Workspace(folder.root), None, None, None, False), pytest.fail)) as service:
        for turn in range(150):
            try:
                found.append(service.call(*random_call(rng)).data)
            except OntobusError as error:
                found.append(error.message)
            found.append(service.has_changed())
            if turn % 10 == 0:
                found.append(service.call("read_graph", {"skill": "crm", "limit": 3}).data)
        return found, service.call("read_graph", {}).data


def test_random_calls_give_the_same_results(postgres, tmp_path):
    on_file = answers(Folder(tmp_path / "a"), "file")
    assert all(on_file[1].values())
    assert answers(Folder(tmp_path / "b"), postgres.url()) == on_file
