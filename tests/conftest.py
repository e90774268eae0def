import os

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import Folder

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("ONTOBUS_") or name == "MEMORY_FILE_PATH"]:
        monkeypatch.delenv(name)


@pytest.fixture
def ws(tmp_path):
    """An empty workspace with no schema file, so the built-in vocabulary only warns."""
    return Folder(tmp_path / "workspace")
