"""What the fork server of `forked.py` does once, so that no command has to."""

import gc
import importlib
import pkgutil
from contextlib import suppress

from pydantic import BaseModel

import ontobus
from ontobus.cli.main import parse

_NEVER_IMPORTED = ("ontobus.__main__", "ontobus.testing")


def _build_models(base):
    """Ours are built on first use."""
    for model in base.__subclasses__():
        if model.__module__.startswith("ontobus."):
            model.model_rebuild()
        _build_models(model)


gc.disable()
for module in pkgutil.walk_packages(ontobus.__path__, "ontobus."):
    if module.name not in _NEVER_IMPORTED:
        with suppress(ImportError):  # It needs an optional package.
            importlib.import_module(module.name)
_build_models(BaseModel)
parse(["list"])  # This compiles argparse's patterns.
# A child's first collection would otherwise copy every page that it shares with the server.
gc.freeze()
gc.enable()
