import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import Folder

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


AMBIENT = (
    "MEMORY_FILE_PATH",
    "CLAUDE_CONFIG_DIR",
    "OPENCLAW_STATE_DIR",
    "XDG_CONFIG_HOME",
    "OPENCLAW_CONFIG_PATH",
)


def pytest_configure():
    # With the default, which suits a small program, the collector takes much of the time that tests run.
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since many tests wait for a timer, a server or the disk."""
    cores = yield
    return cores + min(cores, 2)


def pytest_collection_finish():
    gc.freeze()


def isolate(monkeypatch, home):
    for name in [name for name in os.environ if name.startswith("ONTOBUS_") or name in AMBIENT]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))


@pytest.fixture(scope="session")
def scratch_homes(tmp_path_factory):
    """Apart from the tests' folders, since pytest lists all of those to name each new one."""
    return tmp_path_factory.mktemp("scratch_homes")


@pytest.fixture(scope="session", autouse=True)
def no_ambient_settings(scratch_homes):
    """For the fixtures that outlive a test, which are set up before its `scratch_home`."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch, tempfile.mkdtemp(dir=scratch_homes))
        yield


@pytest.fixture(autouse=True)
def scratch_home(monkeypatch, scratch_homes):
    """An empty HOME, so that no test sees this machine's skills or changes its hosts' settings."""
    home = Path(tempfile.mkdtemp(dir=scratch_homes))
    isolate(monkeypatch, home)
    return home


@pytest.fixture
def ws(tmp_path):
    """An empty workspace with no schema file, so the built-in vocabulary only warns."""
    return Folder(tmp_path / "workspace")
