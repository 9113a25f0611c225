"""The commands that run models, judges and MCP servers."""
