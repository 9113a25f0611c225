"""Anthropic's Messages API and Claude Code."""
