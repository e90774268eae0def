import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from ontobus.bus.sealing.bubblewrap import try_bubblewrap
from ontobus.graph.schema import load_schema
from ontobus.registry.access import resolve
from ontobus.support.errors import OntobusError
from ontobus.support.workspace import Workspace
from tests.graph.stores.fixtures import postgres  # noqa: F401
from tests.helpers import require

NOBODY = 65534
_NEEDED = """ontobus pydantic pydantic_core annotated_types typing_extensions typing_inspection yaml
    frontmatter watchdog"""


class User(NamedTuple):
    python: str
    switch: dict

    def take(self, folder):
        if self.switch:
            for path in (folder, *folder.rglob("*")):
                os.lchown(path, NOBODY, NOBODY)


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        try_bubblewrap()
    except OntobusError as error:
        require(False, error.message)


@pytest.fixture(scope="module", params=["root", "ordinary"])
def user(request, bubblewrap):
    is_root = os.getuid() == 0
    if is_root == (request.param == "root"):
        yield User(sys.executable, {})
        return
    if not is_root:
        pytest.skip("these tests are not running as root")
    # Root's Python and this checkout may lie where nobody else can read.
    switch = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    name = "python{}.{}".format(*sys.version_info)
    system_python = shutil.which(name, path="/usr/local/bin:/usr/bin")
    require(system_python, f"the system has no {name} for an ordinary user to run")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([system_python, "-m", "venv", "--without-pip", folder], check=True)
        packages = Path(folder, "lib", name, "site-packages")
        for package in _NEEDED.split():
            origin = Path(find_spec(package).origin)
            if origin.name == "__init__.py":
                shutil.copytree(origin.parent, packages / package)
            else:
                shutil.copy(origin, packages)
        ordinary = User(f"{folder}/bin/python", switch)
        ordinary.take(Path(folder))
        yield ordinary


@pytest.fixture
def crm(ws, bubblewrap):
    """A workspace whose skill `crm` is sealed, and may not read the one Note."""
    ws.skill("crm", reads=["Person"], writes=["Person"])
    ws.skill("other", reads=["Note"])
    ws.policy(sealed=["crm"])
    ws.append(
        {"op": "create", "entity": {"id": "p1", "type": "Person", "properties": {"name": "Ada"}}},
        {"op": "create", "entity": {"id": "n1", "type": "Note", "properties": {"content": "classified"}}},
    )
    # With the caches warm, a command that the test starts needs neither YAML nor pydantic.
    load_schema(Workspace(ws.root))
    resolve(Workspace(ws.root), "crm")
    return ws
