"""A contract registry and typed message bus for agent skills."""
