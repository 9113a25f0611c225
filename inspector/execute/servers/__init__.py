"""MCP servers: their entries in a config file, consent to them, and a session with each."""
