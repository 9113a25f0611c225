"""The commands that guard an agent against getting worse."""
