"""The MCP server: a thin front end with no rules of its own."""
