import sys
from pathlib import Path

import pytest

import ontobus.testing

SKILL = Path(__file__).parents[1]
sys.path[:0] = [str(SKILL / "scripts"), str(SKILL / "tests")]


@pytest.fixture
def ws():
    with ontobus.testing.workspace(SKILL) as ws:
        yield ws
