"""Wiring a workspace into an agent host, taking that out again, and telling whether it is current."""
