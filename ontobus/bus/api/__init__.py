"""The Python API, and opening the session that every front end works through."""
