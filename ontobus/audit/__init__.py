"""Declared against observed: usage, provenance, health, and the report's data. Only reads."""
