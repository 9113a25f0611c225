"""Stands in for an MCP server: passes an agent's calls on and records them, or answers from a record."""
