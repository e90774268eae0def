"""The schema: reading it in every form that people write, and holding changes and stored data to it."""

from ontobus.graph.schema.checks import check_changes, check_graph
from ontobus.graph.schema.effective import Schema
from ontobus.graph.schema.loading import STARTER_SCHEMA, load_schema, schema_from_text
from ontobus.graph.schema.violation import Violation

__all__ = [
    "STARTER_SCHEMA",
    "Schema",
    "Violation",
    "check_changes",
    "check_graph",
    "load_schema",
    "schema_from_text",
]
