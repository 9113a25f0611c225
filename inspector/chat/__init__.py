"""Talks to models behind OpenAI-compatible endpoints."""
