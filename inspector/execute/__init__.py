"""Runs calls on real MCP servers: the host, the agent loop, batches and replay."""
