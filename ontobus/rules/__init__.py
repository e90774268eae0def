"""The condition language: parse and evaluate. Imports nothing of ours."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontobus.rules.contradictions import contradicts
    from ontobus.rules.grammar import parse
    from ontobus.rules.tree import Rule, Subject

__all__ = ["Rule", "Subject", "contradicts", "parse"]
_MODULES = {"Rule": "tree", "Subject": "tree", "contradicts": "contradictions", "parse": "grammar"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Every command imports `values` from here, and most have no sentence to parse."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
