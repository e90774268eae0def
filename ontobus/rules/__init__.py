"""The condition language: parse and evaluate. Imports nothing of ours."""

from ontobus.rules.contradictions import contradicts
from ontobus.rules.grammar import parse
from ontobus.rules.tree import Rule, Subject

__all__ = ["Rule", "Subject", "contradicts", "parse"]
