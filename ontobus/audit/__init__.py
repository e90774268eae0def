"""Declared against observed: usage, provenance and the HTML report. Only reads."""
