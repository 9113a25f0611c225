"""OpenAI's chat and Responses APIs, and Codex."""
