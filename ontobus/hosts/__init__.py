"""Agent hosts: what wires a workspace into one, and the adapters that translate its hooks."""
