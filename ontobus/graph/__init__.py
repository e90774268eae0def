"""Entities, operations, the schema and the stores. Knows no rights."""
