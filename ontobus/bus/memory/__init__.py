"""The graph in the MCP memory server's terms: entities with a unique name, a type and observations."""
